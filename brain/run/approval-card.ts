/** The words on an approval card. Code writes them from the real call, and the model has no say. */
import type { Label, Source } from "../../core/label.ts";
import { code, literal } from "../../core/markdown.ts";
import type { Person } from "../../core/person.ts";
import type { Errand, Proposal } from "../../core/tool.ts";
import { count, shorten, span } from "../../core/words.ts";
import type { CallStep } from "./steps.ts";

const SOURCES_NAMED = 3;

export interface Approval {
  readonly action: Proposal;
  readonly grantable: boolean;
  /** The outside content in which the target stands, if the requester did not give it. */
  readonly targetFrom?: Source;
  /** The target is an address that stands in nothing that was typed or read. */
  readonly composed?: boolean;
  /** An earlier yes was for something that has changed since. */
  readonly changed: boolean;
}

/** `ward` is the requester, when someone else reads the card. */
export function approvalCard(call: CallStep, approval: Approval, ward: Person | undefined): string {
  const { action, targetFrom, composed, changed } = approval;
  const requester = ward ? literal(ward.name) : "you";
  return [
    ward && `**${requester} needs your approval.**`,
    call.inDoubt &&
      "**Outcome unknown.** I was cut off while doing this, so it may or may not have happened.",
    changed && "**This has changed since you allowed it, so I'm asking again.**",
    action.card,
    action.errand && !call.inDoubt && termsOf(action.errand),
    targetFrom && `⚠️ This comes from ${name(targetFrom)}, not from ${requester}.`,
    composed &&
      (targetFrom
        ? "⚠️ A model may have written this address there, so it may carry your data."
        : "⚠️ The model put this address together itself, so it may carry your data."),
    !targetFrom && whatWasRead(call.label, requester),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function termsOf({ destinations, life }: Errand): string {
  const places = destinations.map(({ name }) => code(name)).join(", ");
  return `**This allows the whole task.** For up to ${span(life)} I go on acting in ${places} without asking, so whatever I read may end up there. /stop ends it.`;
}

function whatWasRead({ sources }: Label, requester: string): string {
  if (sources.length === 0) return "";
  const named = sources.slice(-SOURCES_NAMED).map(name).join(", ");
  const others = sources.length - SOURCES_NAMED;
  const rest = others > 0 ? ` and ${count(others, "other source")}` : "";
  return `I'm asking because I've read ${named}${rest}, which ${requester} didn't write.`;
}

function name(source: Source): string {
  return `the ${source.kind} ${code(shorten(source.name, 200))}`;
}
