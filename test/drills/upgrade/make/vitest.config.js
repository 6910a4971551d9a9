import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/drills/upgrade/make/homes.ts"],
    testTimeout: 600_000,
    expect: { poll: { timeout: 30_000, interval: 10 } },
    // The audit log keeps paths, so they must not be the maker's own.
    env: { TMPDIR: "/tmp" },
  },
});
