import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { loadConfig } from "../../core/config.ts";
import { signIn } from "../../fixtures/admin.ts";
import { scratchFolder } from "../../fixtures/scratch.ts";
import { scratchHome } from "../../fixtures/scratch-home.ts";
import { createWorld } from "../../fixtures/world.ts";

test("the image's first start opens the port that is published, and later ones change nothing", () => {
  const [home, bin] = [scratchHome(), scratchFolder()];
  writeFileSync(join(bin, "reeve"), '#!/bin/sh\nprintf "%s|" "$@"', { mode: 0o755 });
  const env = { REEVE_HOME: home.root, PATH: `${bin}:${process.env.PATH}` };
  const enter = (...words) => `${execFileSync("sh", ["scripts/container.sh", ...words], { env })}`;

  expect(enter("start")).toBe("start|");
  const { host, port } = loadConfig(home).admin;
  expect(host).toBe("0.0.0.0");
  const { services } = parse(readFileSync("compose.yaml", "utf8"));
  const published = Object.values(services).flatMap(({ ports = [] }) => ports);
  expect(published).toEqual([`127.0.0.1:${port}:${port}`]);

  writeFileSync(home.config, "# Mine\n");
  expect(enter("restore", "my backup")).toBe("restore|my backup|");
  expect(readFileSync(home.config, "utf8")).toBe("# Mine\n");
});

/** What the Dockerfile's last stage copies, of what `.dockerignore` lets in or the build makes. */
function layOutImage() {
  const root = scratchFolder();
  const rules = readFileSync(".dockerignore", "utf8").split("\n");
  const isIgnored = (path) => rules.includes(path.split("/")[0]) && !rules.includes(`!${path}`);
  for (const [, paths] of readFileSync("Dockerfile", "utf8").matchAll(
    /^COPY --from=build (.+)/gm,
  )) {
    const sources = paths.split(" ");
    const target = sources.pop();
    for (const source of sources.map((path) => relative("/app", path))) {
      const to = join(root, target, target.endsWith("/") ? basename(source) : "");
      if (source === "node_modules") symlinkSync(resolve(source), to);
      else if (source === "dist" || !isIgnored(source)) cpSync(source, to, { recursive: true });
      else throw new Error(`.dockerignore keeps ${source} from the build.`);
    }
  }
  return join(root, "app");
}

test("the image holds the files that the set-up page reads", async () => {
  const { openReeve } = await import(join(layOutImage(), "dist", "main.js"));
  const world = await createWorld();
  const { operations, close } = await openReeve({ env: world.env, mode: "all" });
  onTestFinished(() => close().finally(world.close));
  const owner = await signIn({ operations: () => operations });
  const { words } = await owner.get("/setup?step=channel&channel=slack");
  expect(words).toContain("socket_mode_enabled");
});
