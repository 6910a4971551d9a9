/** The `reeve` command. Exit codes: 0 fine, 1 a problem, 2 wrong usage, 3 already running. */
import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { findHome } from "../../core/home.ts";
import { Problem } from "../../core/problem.ts";
import { explainStorage } from "../../core/storage-fault.ts";
import { printLines } from "./lines.ts";
import type { Open } from "./reeve.ts";
import { accessVerbs } from "./verbs/access.ts";
import { apiVerbs } from "./verbs/api.ts";
import { backupVerbs } from "./verbs/backup.ts";
import { evalVerbs } from "./verbs/eval.ts";
import { mcpVerbs } from "./verbs/mcp.ts";
import { memoryVerbs } from "./verbs/memory.ts";
import { peopleVerbs } from "./verbs/people.ts";
import { runningVerbs } from "./verbs/running.ts";
import type { Cli } from "./verbs/topic.ts";
import { upkeepVerbs } from "./verbs/upkeep.ts";
import { webModelVerbs } from "./verbs/web-model.ts";

const TOPICS = [
  runningVerbs,
  accessVerbs,
  peopleVerbs,
  memoryVerbs,
  mcpVerbs,
  apiVerbs,
  evalVerbs,
  webModelVerbs,
  upkeepVerbs,
  backupVerbs,
];

export async function runCli(
  argv: readonly string[],
  open: Open,
  migrations: Cli["migrations"],
  checkChannel: Cli["checkChannel"],
): Promise<number> {
  const io = { input: process.stdin, output: process.stdout, error: process.stderr };
  // A closed pipe must not take the assistant down.
  for (const stream of [io.output, io.error]) stream.on("error", () => {});
  let exitCode = 0;

  const { version } = createRequire(import.meta.url)("reeve-assistant/package.json") as {
    version: string;
  };
  const program = new Command("reeve")
    .description("A personal assistant that asks before it acts")
    .version(version)
    .exitOverride();
  const cli: Cli = {
    program,
    open,
    io,
    migrations,
    checkChannel,
    print({ json }, data, lines, fine = true) {
      if (json) io.output.write(`${JSON.stringify(data)}\n`);
      else printLines(io.output, lines);
      exitCode = fine ? 0 : 1;
    },
    exit(code) {
      exitCode = code;
    },
  };
  for (const addVerbs of TOPICS) addVerbs(cli);

  try {
    await program.parseAsync(argv);
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    const known = error instanceof Problem ? error : undefined;
    const words = known?.message ?? explainStorage(error, findHome(process.env));
    if (words === undefined) throw error;
    io.error.write(`${words}\n`);
    return known?.exitCode ?? 1;
  }
}
