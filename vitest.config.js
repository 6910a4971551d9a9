import { randomInt } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { defineConfig } from "vitest/config";

const script = process.env.npm_lifecycle_event;
// `npm run drill` runs the drills alone, at full size and on a new seed unless `SEED` is set.
const full = script === "drill";
// This file is read again for each project, and they must agree.
process.env.SEED ??= String(full ? randomInt(2 ** 31) : 1);
const seed = Number(process.env.SEED);

// A property test that stands beside the other tests of its part belongs to the drills too.
const isDrill = (file) =>
  file.startsWith("test/drills/") || readFileSync(file, "utf8").includes("/parsers/property.ts");

const files = readdirSync("test", { recursive: true })
  .filter((name) => name.endsWith(".test.ts"))
  .map((name) => `test/${name.replaceAll("\\", "/")}`)
  .filter((file) => !full || isDrill(file));

// Loading Reeve takes longer than most files' tests, so files share a process, unless they patch it.
const PATCHES = /vi\.(mock|doMock|spyOn\((fs|tls|process)|stub|useFake)|from "nock"/;
const apart = files.filter((file) => PATCHES.test(readFileSync(file, "utf8")));
const together = files.filter((file) => !apart.includes(file));

// Only these scripts are sure to have just built the program.
const built = {
  find: /^[./]+\/core\/modules\.ts$/,
  replacement: resolve("fixtures/built-modules.ts"),
};

export default defineConfig({
  resolve: { alias: full || script === "test" ? [built] : [] },
  test: {
    // Deadlines only catch a hang. Speed is measured by `npm run bench`.
    testTimeout: full ? 3_600_000 : 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 10 } },
    maxWorkers: 3,
    restoreMocks: true,
    provide: { drill: { full, seed } },
    projects: [
      { extends: true, test: { name: "apart", include: apart } },
      { extends: true, test: { name: "together", include: together, isolate: false } },
    ],
  },
});
