/** What the person and the model are told of a command, before it runs and after. */
import { block, code } from "../../core/markdown.ts";
import type { RunContext } from "../../core/person.ts";
import { failure, type Result } from "../../core/tool.ts";
import { count, head, shorten, tail } from "../../core/words.ts";
import type { Difference } from "./changes.ts";
import type { Ending } from "./limits.ts";

/** Characters of each end of the output that go into a chat. */
const SHOWN = 1500;

export interface Order {
  /** The whole command, as a person would write it. */
  readonly line: string;
  /** The name of what runs it. */
  readonly program: string;
  readonly network?: boolean | undefined;
  readonly onHost?: boolean;
  /** A granted folder that it may change. */
  readonly folder?: string | undefined;
}

interface Aftermath {
  /** Absent where they are not known. */
  readonly changes?: readonly Difference[];
  readonly undo?: string;
  /** Follows "because". */
  readonly noUndo?: string;
  readonly notes?: readonly string[];
}

export function cardFor({ line, network, onHost, folder }: Order): string {
  const heading = onHost
    ? "**Run this with no sandbox?**"
    : `Run this in the sandbox, ${network ? "**with the internet**" : "with no network"}?`;
  const reach = onHost
    ? "It can do all that Reeve's own account can on this machine and the network, with no Undo."
    : `It can change your workspace${folder ? ` and ${code(folder)}` : ""}, and read the folders granted to you.`;
  const leak = network && !onHost ? " It can send any of that out." : "";
  return `${heading}\n\n${block(line)}\n\n${reach}${leak}`;
}

export function resultOf(
  order: Order,
  { scripted }: RunContext,
  ending: Ending,
  after: Aftermath,
): Result {
  const { changes, undo, noUndo, notes = [] } = after;
  const { fault, unstarted } = ending;
  const name = shorten(order.line.replace(/\s+/g, " "), 60);
  const source = { kind: "command", name };
  // Only where they may explain a failure, or no job would ever be silent.
  const hints = fault ? notes.map((note) => `[${note}]`) : [];
  const printed = [ending.output, unstarted, ...hints].filter(Boolean).join("\n");
  const whole = [printed, fault && `[Failed: ${fault}]`].filter(Boolean).join("\n");
  // Only a command that is known to have had no effect may be reported as not done.
  if (fault && changes?.length === 0 && !order.network) {
    return failure({ source, content: scripted ? bothEnds(whole) : whole });
  }
  const receipt = [
    `Ran ${code(name)}`,
    order.onHost ? " with no sandbox" : order.network && " with the internet",
    fault && ` (${fault})`,
    changes?.length && `, changing ${filesIn(changes)}`,
    noUndo && `. No Undo, because ${noUndo}`,
  ];
  return {
    ok: true,
    output: whole ? { source, content: whole } : "It ran, and printed nothing.",
    receipt: receipt.filter(Boolean).join(""),
    shown: whole ? block(bothEnds(whole)) : undefined,
    deeds: changes?.length ? ["ran", "saved", "deleted"] : undefined,
    undo,
    fault,
  };
}

export function filesIn(changes: readonly Difference[]): string {
  const files = changes.filter(({ before, after }) => (after ?? before)?.kind !== "folder");
  return files.length > 0 ? count(files.length, "file") : count(changes.length, "folder");
}

function bothEnds(text: string): string {
  if (text.length <= 2 * SHOWN) return text;
  const end = tail(text, SHOWN);
  return `${head(text, SHOWN)}\n[Cut here. To see all of it, send it to a file.]\n${end}`;
}
