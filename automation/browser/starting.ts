/** Starts the browser of one profile, with its proxy. If that one can't be had, no other is. */
import { join } from "node:path";
import { canSandbox, findBrowser } from "../../core/browser-program.ts";
import type { Config } from "../../core/config-schema.ts";
import { makeFolder } from "../../core/disk.ts";
import type { Services } from "../../core/feature.ts";
import { Problem } from "../../core/problem.ts";
import type { Guard } from "../net/guard.ts";
import { NetworkProblem } from "../net/network-problem.ts";
import type { ProxyParts } from "../net/proxy.ts";
import type { Profile } from "./driver.ts";
import type { BrowserThread } from "./thread.ts";

/** The browser sees no other variable, so none of Reeve's tokens. */
const PASSED_ON = /^(PATH|HOME|TMPDIR|TZ|LANG|LANGUAGE|LC_\w+)$/;
/** What Chromium asks for by itself, whatever its flags: among it, the shape of every form it sees. */
const CALLS_HOME =
  /^(update|content-autofill|safebrowsing|(passwordsleakcheck|optimizationguide)-pa)\.googleapis\.com$|^(android\.clients|clients2|mtalk)\.google\.com$|\.gvt1\.com$|^accounts\.invalid$/;

export interface StartingParts extends Pick<Services, "home" | "clock" | "log"> {
  readonly settings: () => Config["browser"];
  readonly guard: Pick<Guard, "addresses">;
  readonly env: NodeJS.ProcessEnv;
}

interface Purpose extends Pick<ProxyParts, "onFailure"> {
  readonly folder: string | undefined;
  readonly chatOrigin?: string;
}

/** Throws a `Problem` that says what is missing. It starts nothing. */
export function whereIs(profile: Profile, { settings, env }: StartingParts): string {
  const { program, chromeUrl } = settings();
  if (profile !== "chrome") return findBrowser(program, env);
  if (chromeUrl) return chromeUrl;
  throw new Problem(
    "Your own Chrome isn't set up, and no other browser was used. The owner can set browser.chromeUrl in config.yaml.",
  );
}

export async function startBrowser(
  profile: Profile,
  parts: StartingParts,
  onLost: (why: string) => void,
): Promise<BrowserThread> {
  if (profile === "chrome") {
    const chromeUrl = whereIs(profile, parts);
    return (await import("./thread.ts")).startThread({ chromeUrl }, parts, onLost);
  }
  const folder = profile === "signed-in" ? join(parts.home.root, "browser") : undefined;
  return startGuarded({ folder }, parts, onLost);
}

/** A browser of Reeve's own, whose only way out is the guard. */
export async function startGuarded(
  { folder, chatOrigin, onFailure }: Purpose,
  parts: StartingParts,
  onLost: (why: string) => void,
): Promise<BrowserThread> {
  const program = findBrowser(parts.settings().program, parts.env);
  const [{ startThread }, { startProxy }] = await Promise.all([
    import("./thread.ts"),
    import("../net/proxy.ts"),
  ]);
  if (folder) makeFolder(folder, 0o700);
  const env = Object.fromEntries(
    Object.entries(parts.env).filter(([name]) => PASSED_ON.test(name)),
  );
  let failures: Map<string, string> | undefined;
  const proxy = await startProxy({
    guard: {
      addresses: (url) =>
        CALLS_HOME.test(url.hostname)
          ? Promise.reject(new NetworkProblem("The browser doesn't call home."))
          : parts.guard.addresses(url),
    },
    onFailure(url, reason) {
      if (!CALLS_HOME.test(url.hostname)) failures?.set(url.host, reason);
      onFailure?.(url, reason);
    },
  });
  const sandbox = parts.settings().sandbox && canSandbox();
  const launch = { program, sandbox, proxy: proxy.address, env, folder, chatOrigin };
  const { driver, chat, close } = startThread(launch, parts, onLost);

  /** The browser only learns that the proxy said no. The proxy knows why. */
  async function open(url: string, newTab?: boolean): Promise<void> {
    const heard = new Map<string, string>();
    failures = heard;
    try {
      await driver.open(url, newTab);
    } catch (error) {
      const isTunnel = error instanceof Problem && error.message.includes("TUNNEL");
      const reason = heard.get(new URL(url).host) ?? [...heard.values()].at(-1);
      throw isTunnel && reason ? new Problem(reason) : error;
    } finally {
      failures = undefined;
    }
  }

  return {
    driver: { ...driver, open },
    chat,
    close: (why) => Promise.all([close(why), proxy.close()]).then(() => {}),
  };
}
