#!/usr/bin/env node
import { runCli } from "./admin/cli/cli.ts";

// Reeve is loaded only by the verbs that need it, so talking to a running one stays quick. An
// `await` at the top level would keep the build from joining what loads together.
runCli(
  process.argv,
  async (mode) => (await import("./main.ts")).openReeve({ env: process.env, mode }),
  async () => (await import("./migrations.ts")).MIGRATIONS,
  async (...given) => (await import("./adapters/adapters.ts")).checkChannel(...given),
).then(exit, (error: unknown) => {
  console.error(error);
  exit(1);
});

/** Once a pipe has taken everything, and without waiting for idle connections. */
function exit(code: number): void {
  process.stdout.write("", () => process.stderr.write("", () => process.exit(code)));
}
