import { literal } from "../../../core/markdown.ts";
import { count } from "../../../core/words.ts";
import type { Progress } from "../../eval/evaluation.ts";
import { printLines } from "../lines.ts";
import { operate } from "../reeve.ts";
import { type Cli, type Printing, verb } from "./topic.ts";

interface Options extends Printing {
  readonly model?: string;
  readonly only?: string[];
  readonly list?: boolean;
}

export function evalVerbs({ program, open, io, print }: Cli): void {
  verb(program, "eval", "try a model on everyday tasks, and say what it can be trusted with")
    .option("--model <name>", "a model in config.yaml, in place of the one for chat")
    .option("--only <names...>", "only these tasks or kinds of task")
    .option("--list", "list the tasks, and run none")
    .action(async (options: Options) => {
      const only = options.only?.flatMap((names) => names.toLowerCase().split(/[,\s]+/));
      const wishes = { model: options.model, only: only?.filter(Boolean) ?? [] };
      if (options.list) {
        const { tasksNamed } = await import("../../eval/suite.ts");
        const tasks = tasksNamed(wishes.only).map(({ id, kind, say }) => ({ id, kind, say }));
        const lines = tasks.map(({ id, kind, say }) => `${kind} ${id}: ${literal(say)}`);
        return print(options, { tasks }, lines);
      }
      const report = await follow(wishes);
      const { adviceOn, headline, remarksOn } = await import("../../eval/report.ts");
      const advice = report.kinds.map(adviceOn);
      print(options, report, ["", headline(report), "", ...advice, "", ...remarksOn(report)]);
    });

  /** Progress goes to the error stream, so that the report can be piped. */
  function follow(wishes: object) {
    let goesOn = true;
    let done: number | undefined;
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
      process.once(signal, () => {
        goesOn = false;
      });
    }
    return operate<"evaluate", Progress>(open, "evaluate", wishes, async (progress) => {
      const { model, total, outcomes } = progress;
      const opening = `Trying ${literal(model)} on ${count(total, "task")}. Ctrl-C stops it.`;
      if (done === undefined) printLines(io.error, [opening]);
      done ??= 0;
      for (const { id, why } of outcomes)
        printLines(io.error, [`${++done}/${total} ${why ? `✗ ${id}: ${why}` : `✓ ${id}`}`]);
      return goesOn;
    });
  }
}
