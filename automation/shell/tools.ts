/** A command line, from the model or from `/shell`. */
import { z } from "zod";
import type { Command, Shortcut } from "../../core/command.ts";
import { Problem } from "../../core/problem.ts";
import { type Call, defineTool, type Tool } from "../../core/tool.ts";
import { count } from "../../core/words.ts";
import { inShell } from "./launching.ts";
import type { Runner } from "./runner.ts";

const MAX_COMMAND = 10_000;
/** A phone turns two hyphens into a dash. */
const FLAG = /^(?:--|[—–])(?:(network)|write[\s=]+(?:["“]([^"”]+)["”]|(\S+)))(?:\s+|$)/;
const USAGE =
  "Write a command, as in `/shell ls -l`. It runs in a sandbox, in your workspace. Before it, " +
  "`--network` gives it the internet, and `--write FOLDER` lets it change a granted folder.";

const shape = {
  command: z
    .string()
    .trim()
    .min(1)
    .max(MAX_COMMAND, `at most ${count(MAX_COMMAND, "character")}; save a script instead`),
  network: z.boolean().optional(),
};

export function shellTools(runner: Runner): Tool[] {
  const prepare = (
    { command, ...rest }: { command: string; network?: boolean; folder?: string },
    call: Call,
  ) => {
    const argv = inShell(command);
    return runner.prepare({ ...rest, line: command, program: argv[0], argv }, call);
  };
  const common = { ...running(runner), set: "shell", prepare };
  return [
    defineTool({
      ...common,
      name: "shell_run",
      description:
        "Run a shell command in a sandbox, in the workspace. Granted folders are read-only.",
      arguments: z.object(shape),
    }),
    defineTool({
      ...common,
      name: "shell_write",
      description: "Like shell_run, and it may also change one granted folder.",
      arguments: z.object({ folder: z.string(), ...shape }),
      effect: "send",
      destination: (named, context) =>
        /^[~/]/.test(named) ? runner.writable(named, context) : undefined,
    }),
  ];
}

/** What all tools that run something have in common. */
export function running(runner: Runner) {
  return {
    effect: "write",
    needs: "shell",
    deeds: ["ran"],
    activity: "Running a command",
    destination: (named, context) => (named ? undefined : runner.workspace(context)),
    undo: (token, context) => runner.undo(token, context),
  } as const satisfies Partial<Tool>;
}

export const shellCommand: Command = {
  name: "shell",
  summary: "Run a command in the sandbox",
  needs: "shell",
  asCall: callIn,
  run: ({ argument }) => callIn(argument),
};

function callIn(words: string, flags: { network?: true; folder?: string } = {}): Shortcut {
  const [flag, network, quoted, bare] = FLAG.exec(words) ?? [];
  if (flag) {
    return callIn(words.slice(flag.length), {
      ...flags,
      ...(network ? { network: true } : { folder: quoted ?? bare }),
    });
  }
  if (!words || /^[-—–]/.test(words)) throw new Problem(USAGE);
  return {
    tool: flags.folder ? "shell_write" : "shell_run",
    arguments: { command: words, ...flags },
  };
}
