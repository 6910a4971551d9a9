/** `/workflow`, which needs no model: each of its verbs is one call. */
import type { Command, Shortcut } from "../../core/command.ts";
import { Problem } from "../../core/problem.ts";
import { pairsIn } from "../../core/variables.ts";
import { CONTROL, RUN } from "./workflow.ts";

export const USAGE =
  "Send `/workflow run NAME`, and add `from STEP` or `name=value` if you want. There are also `show`, `approve`, `pause`, `resume`, `skip`, `stop` and `remove`.";
const PLAIN: Readonly<Record<string, string>> = {
  show: "workflow_show",
  approve: "workflow_save",
  remove: "workflow_remove",
};

function callIn(argument: string): Shortcut {
  if (/^(list)?$/i.test(argument)) return { tool: "workflow_show", arguments: {} };
  const [, word = "", name, from, rest = ""] =
    /^(run|resume|skip|pause|stop|show|approve|remove)\s+(\S+)(?:\s+from\s+(?:step\s+)?(\w+))?\s*(.*)$/is.exec(
      argument,
    ) ?? [];
  const action = word.toLowerCase();
  if (!name || ((from || rest) && !["run", "resume", "skip"].includes(action)))
    throw new Problem(USAGE);
  const choices = { name, ...(from && { from }), ...(rest && { values: pairsIn(rest) }) };
  const tool = action === "run" ? RUN : PLAIN[action];
  return tool ? { tool, arguments: choices } : { tool: CONTROL, arguments: { ...choices, action } };
}

export const workflowCommand: Command = {
  name: "workflow",
  summary: "List, run, pause or stop your workflows",
  needs: "jobs",
  asCall: (argument) => (/^run\s/i.test(argument) ? callIn(argument) : undefined),
  run: ({ argument }) => callIn(argument),
};
