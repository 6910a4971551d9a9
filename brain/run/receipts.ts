/** What a run did, in lines that code writes from its steps. The model has no say in them. */
import type { Button } from "../../core/channel.ts";
import { code, unmarked } from "../../core/markdown.ts";
import { head, shorten } from "../../core/words.ts";
import { type CallState, type CallStep, isCall, type Step } from "./steps.ts";

export const UNDO = "undo";

const MAX_BUTTONS = 20;
const TARGET_END = 40;
const FENCE = /^( {0,3})(`{3,}(?!.*`)|~{3,})(.*)/;
/** All that stands before a line's first word. An entity counts as the sign that it is shown as. */
const LEAD = /^(?:&#?\w+;|[^\p{L}\p{N}])+/u;
const TICK = /[✓✔]\ufe0f?|&(?:check|checkmark|#0*1000[34]|#x0*271[34]);/giu;
const CROSS = /✗|&(?:cross|#0*10007|#x0*2717);/gi;

const NOT_DONE: Partial<Record<CallState, string>> = {
  denied: "denied",
  expired: "the card expired",
  failed: "it failed",
  rehearsed: "as this is a dry run",
};

export function receiptsFor(steps: readonly Step[]): { lines: string[]; buttons: Button[] } {
  const calls = steps.filter(isCall);
  const undoable = calls.filter((call) => call.state === "done" && call.undo !== undefined);
  const lines = calls.flatMap((call) => {
    const line = lineFor(call);
    // A second try at the same refused thing, or a second look at a page, is not news.
    return line ? { line, repeatable: call.state !== "done" || !call.acts } : [];
  });
  return {
    lines: lines
      .filter(
        ({ line, repeatable }, index) =>
          !repeatable || lines.findIndex((each) => each.line === line) === index,
      )
      .map(({ line }) => line),
    buttons: undoable.slice(-MAX_BUTTONS).map((call) => ({
      label: undoable.length > 1 ? shorten(`Undo: ${unmarked(call.receipt ?? "")}`, 50) : "Undo",
      data: `${UNDO}:${call.id}:${call.digest?.slice(0, 8)}`,
    })),
  };
}

function lineFor(call: CallStep): string | undefined {
  if (call.state === "done" && call.receipt) return `✓ ${call.receipt}`;
  if (call.state === "failed" && call.receipt) return `✗ ${call.receipt}`;
  if (!call.acts) return undefined;
  const what = call.gist ?? code(`${call.tool} ${bothEnds(call.target ?? "")}`.trim());
  if (call.state === "done") return `✓ ${what}`;
  if (call.state === "started" || call.inDoubt) return `? Outcome unknown: ${what}`;
  return NOT_DONE[call.state] && `✗ Not done, ${NOT_DONE[call.state]}: ${what}`;
}

/** An address is known by its start, and a path by its end. */
function bothEnds(target: string): string {
  if (target.length <= 2 * TARGET_END) return target;
  return `${head(target, TARGET_END)}…${[...target].slice(-TARGET_END).join("")}`;
}

/** Keeps a model's text from posing as a receipt, or from swallowing the real ones in open code. */
export function aboveReceipts(text: string): string {
  let closing: string | undefined;
  const lines = text.split(/\r\n?|\n/).map((line) => {
    const [, indent = "", fence, rest = ""] = FENCE.exec(line) ?? [];
    if (closing === undefined) {
      if (fence) closing = indent + fence;
      return withoutReceiptMark(line);
    }
    if (fence?.startsWith(closing.trim()) && rest.trim() === "") closing = undefined;
    return line;
  });
  return [...lines, ...(closing ? [closing] : [])].join("\n");
}

/** A checklist keeps its meaning, in marks that code never uses. */
function withoutReceiptMark(line: string): string {
  return line.replace(LEAD, (lead) => lead.replace(TICK, "☑").replace(CROSS, "☒"));
}
