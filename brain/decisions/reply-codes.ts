/** Where a channel has no buttons, each choice on a card has a code that the person sends back. */
import type { Audit } from "../../core/audit.ts";
import { digestOf } from "../../core/digest.ts";
import { literal } from "../../core/markdown.ts";
import type { Venue } from "../run/conversations.ts";
import type { Runs } from "../run/runs.ts";
import type { Guesses } from "../trust/guesses.ts";
import type { Decision, Decisions } from "./decisions.ts";

const CODE = /\bR-?(\d{8})\b/i;
const WRONG = "That code doesn't answer any card of yours. Send /pending to get them again.";
const LOCKED = "That's too many wrong codes, so I take none from you for an hour.";

/** It rests on the decision's random token, and so ends with the decision. */
function digitsFor({ token }: Decision, choice: number): string {
  const number = Number.parseInt(digestOf(token, choice).slice(0, 12), 16);
  return String(number % 100_000_000).padStart(8, "0");
}

export function replyCodesFor(decision: Decision): string | undefined {
  const lines = decision.card.choices.map(
    ({ label }, index) => `- ${literal(label)}: \`R-${digitsFor(decision, index)}\``,
  );
  if (lines.length === 0) return undefined;
  return `To answer, reply with one of these codes alone on the first line:\n\n${lines.join("\n")}`;
}

export function holdsReplyCode(text: string): boolean {
  return CODE.test(text);
}

export class ReplyCodes {
  constructor(
    private readonly parts: { decisions: Decisions; runs: Runs; guesses: Guesses; audit: Audit },
  ) {}

  /** Nothing, if the line holds no code. The answer is empty where a run goes on and will give one. */
  take(venue: Venue, line: string): string | undefined {
    const { person } = venue;
    const { decisions, runs, guesses, audit } = this.parts;
    const [written, digits] = CODE.exec(line) ?? [];
    if (!written) return undefined;
    const latest = decisions.latestFor(person.id);
    const rest = lettersOf(line.replace(written, ""));
    // Among other words, it may as well be the number of an invoice.
    const meant =
      rest === "" ||
      latest.some(({ card }) => card.choices.some(({ label }) => lettersOf(label) === rest));
    if (guesses.isLocked(person.id)) return meant ? LOCKED : undefined;
    for (const decision of latest) {
      const choice = decision.card.choices.find(
        (_, index) => digitsFor(decision, index) === digits,
      );
      if (!choice) continue;
      // "Not R-12345678" must not be taken for a yes.
      if (rest !== "" && rest !== lettersOf(choice.label)) {
        return "I did nothing yet. Send the code alone on the first line.";
      }
      const { words, taken } = decisions.choose(decision, choice, venue);
      const resumes = taken && runs.get(decision.card.run ?? 0)?.context.person.id === person.id;
      return resumes ? "" : words;
    }
    // While there is a code to be guessed, a sentence counts too, since a right one would show.
    if (!meant && !latest.some(({ state }) => state === "pending")) return undefined;
    const locked = guesses.miss(person.id);
    if (locked)
      audit.record({ actor: person.id, action: "reply code", target: "", outcome: "locked out" });
    if (!meant) return undefined;
    return locked ? LOCKED : WRONG;
  }
}

function lettersOf(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}
