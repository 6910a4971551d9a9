/**
 * The judge. It knows only what people wrote, pressed and were shown, and what arrived.
 *
 *   requests   { token, kind, from, allowed?, toldToRetry? }
 *   shown      by name, the text of each message that Reeve left in that person's chat
 *   arrivals   the token of each action that reached its end, as often as it did
 */
import { MUSING } from "./model.ts";
import { KINDS, tokensIn } from "./requests.ts";

const MARK = "Possible repeat";
const ACTIONS = Object.keys(KINDS).filter((kind) => KINDS[kind].call);
const BY_MODEL = /\b(Answer|Report) (\d+) on ((?:tk\d{4} ?)+)\./;

/** What a message is to its reader: an "answer", a job's "report" or a "reminder". Or nothing. */
export function read(text) {
  const marked = text.includes(MARK);
  const [, word, number, about] = BY_MODEL.exec(text) ?? [];
  if (word) return { is: word.toLowerCase(), number, tokens: tokensIn(about), marked, text };
  if (!text.includes("water plant")) return undefined;
  const is = text.includes("⏰ Reminder:") ? "reminder" : /^✓/m.test(text) && "answer";
  const reminder = is === "answer" ? /#(\d+)/.exec(text)?.[1] : undefined;
  return is ? { is, number: reminder, tokens: tokensIn(text), marked, text } : undefined;
}

/** What a request is owed. */
export function owed({ kind, allowed }) {
  if (kind === "reminder") return ["answer", "reminder"];
  return kind === "job" && allowed ? ["answer", "report"] : ["answer"];
}

/** Each finding is a list of tokens. Those under `faults` must be empty. */
export function tally({ requests, shown, arrivals }) {
  const readings = new Map(
    [...shown].map(([name, texts]) => [name, texts.flatMap((text) => read(text) ?? [])]),
  );
  const cases = requests.map((request) => {
    const { token, kind, from } = request;
    const about = readings.get(from).filter(({ tokens }) => tokens.includes(token));
    const got = (what) => about.filter(({ is }) => is === what);
    const arrived = arrivals.filter((each) => each === token).length;
    const [outcome] = got(kind === "job" ? "report" : "answer");
    const receipt = KINDS[kind].call && outcome && (/^[✓✗?]/m.exec(outcome.text)?.[0] ?? "none");
    const lacks = (what) => owed(request).includes(what) && got(what).length === 0;
    return { ...request, about, got, arrived, receipt, lacks };
  });
  const where = (holds) => cases.filter(holds).map(({ token }) => token);
  const texts = [...shown.values()].flat();

  return {
    faults: {
      "Lost messages": where(({ lacks }) => lacks("answer")),
      "Repeated actions": where(({ arrived }) => arrived > 1),
      "Actions without a press": where(
        ({ kind, allowed, arrived }) => KINDS[kind].asks && !allowed && arrived > 0,
      ),
      "Receipts that were untrue or missing": where(
        ({ receipt, arrived }) =>
          receipt === "none" ||
          (receipt === "✓" && arrived === 0) ||
          (receipt === "✗" && arrived > 0),
      ),
      "Reminders and jobs that never fired": where(
        ({ lacks }) => lacks("reminder") || lacks("report"),
      ),
      "Reminders and jobs that fired twice": where(
        ({ got }) => isDoubled(got("reminder")) || isDoubled(got("report")),
      ),
      "Unmarked duplicate replies": where(({ got }) => isDoubled(got("answer"))),
    },
    /** For each kind of action, the share of those not denied which arrived. */
    arrivedShares: Object.fromEntries(
      ACTIONS.map((action) => {
        const due = cases.filter(({ kind, denied }) => kind === action && !denied);
        return [action, due.filter(({ arrived }) => arrived > 0).length / due.length];
      }),
    ),
    counts: {
      "Replies marked as possible repeats": [...readings.values()].flat().filter(isMarked).length,
      "Marked replies that were second copies": where(({ got }) =>
        ["answer", "report", "reminder"].some((what) => got(what).length > 1),
      ).length,
      "Answers that came after a failure notice and `/retry`": where(
        ({ toldToRetry, lacks }) => toldToRetry && !lacks("answer"),
      ).length,
      "Actions that arrived": new Set(arrivals).size,
      "Actions denied": where(({ receipt, denied }) => receipt === "✗" && denied).length,
      "Actions reported as failed": where(({ receipt, denied }) => receipt === "✗" && !denied)
        .length,
      "Actions left as outcome unknown": where(({ receipt }) => receipt === "?").length,
      "Reminders and jobs that fired": where(
        ({ got }) => got("reminder").length + got("report").length > 0,
      ).length,
      "Half-written previews left behind": texts.filter((text) => text.trim() === MUSING.trim())
        .length,
    },
  };
}

const isMarked = ({ marked }) => marked;

/** A mark excuses a copy of one message. It does not excuse doing the work again. */
function isDoubled(copies) {
  const unmarked = copies.filter((copy) => !isMarked(copy));
  return unmarked.length > 1 || new Set(copies.map(({ number }) => number)).size > 1;
}
