import { existsSync } from "node:fs";
import { Problem } from "./problem.ts";
import { programOn } from "./program-path.ts";

const USUAL = [
  ...["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"],
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
];

/** The one that is named and no other, or else the first of the usual ones. */
export function findBrowser(named: string | undefined, env: NodeJS.ProcessEnv): string {
  const found = programOn(named ? [named] : USUAL, env);
  if (found) return found;
  throw new Problem(
    named
      ? `There is no program at ${named}. Correct browser.program in config.yaml, or remove it.`
      : "No browser is installed. Install Chrome or Chromium (`sudo apt install chromium`), or name one as browser.program in config.yaml.",
  );
}

/** Chromium refuses its own sandbox as root, and a container refuses it the namespaces for one. */
export function canSandbox(): boolean {
  return process.getuid?.() !== 0 && !["/.dockerenv", "/run/.containerenv"].some(existsSync);
}
