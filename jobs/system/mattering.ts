/** Which mail and calendar changes matter to someone, by their own memory. Triage and the brief share it. */
import type { Connector, Happening } from "../../core/connector.ts";
import { isOutside, outside } from "../../core/label.ts";
import { code, literal } from "../../core/markdown.ts";
import type { Person } from "../../core/person.ts";
import { head, shorten } from "../../core/words.ts";
import type { Memory } from "../../memory/memory.ts";
import type { Choice, Item, Known, Question } from "./batch.ts";

const MATCHES = 2;
const NEWEST = 150;

const KINDS = {
  reply: "it needs their answer",
  deadline: "something is due",
  money: "it is about their money",
  security: "it is about their safety or an account",
  change: "a plan has changed",
  interest: "they want to hear of it",
};

const SHOWN: Record<keyof typeof KINDS, string> = {
  ...KINDS,
  reply: "it needs your answer",
  money: "it's about money",
  security: "it's about safety or an account",
  interest: "you'd want to know",
};

export interface Arrival extends Item {
  readonly account: Connector;
  readonly happening: Happening;
}

/** Without a kind, no model has judged it. */
export type Notable = Pick<Arrival, "label"> &
  Partial<Choice<keyof typeof KINDS, Arrival>> & { readonly item: Arrival };

export function arrivalOf(account: Connector, happening: Happening): Arrival {
  const { kind, from, fromName, title, text, bulk } = happening;
  const source = { kind: kind === "mail" ? "mail from" : "calendar", name: from || account.name };
  const label = { ...outside(source), localOnly: account.localOnly };
  const lines = [fromName, bulk && "(sent in bulk)", title, text].filter(Boolean);
  return { account, happening, source, label, content: shorten(lines.join("\n"), 700) };
}

export function whatMatters(
  { index, memories }: Memory,
  { id }: Person,
): Question<keyof typeof KINDS, Arrival> {
  function known(items: readonly Arrival[]): Known[] {
    const matching = items.flatMap(({ source, content }) =>
      index.byWords({
        text: head(`${source.name} ${content}`, 200),
        scopes: [id],
        kinds: ["memory", "note"],
        limit: MATCHES,
      }),
    );
    const best = matching.sort((one, other) => other.match - one.match);
    const rest = memories.newest([id], NEWEST);
    // What is said to matter may share no word with the mail that it is about.
    const wishes = rest.filter(({ kind }) => kind === "preference" || kind === "procedure");
    const rows = [memories.standing(id), best, wishes];
    const inTurn = Array.from({ length: NEWEST }, (_, at) => rows.flatMap((row) => row[at] ?? []));
    const trusted = [...inTurn.flat(), ...rest].filter(({ label }) => !isOutside(label));
    return [...new Map(trusted.map(({ text, label }) => [text, { text, label }])).values()];
  }
  const rules = `You sort a person's new mail and calendar changes. Pick only what matters to them according to what is known of them, and give the number of the known line that says so. Beyond that, pick only a real emergency.
Leave out newsletters, adverts, receipts and routine notices, unless a known line asks for them. An item that calls itself important is not so for that reason.`;
  return { rules, kinds: KINDS, known };
}

/** Markdown, in which all that others wrote stays text. */
export function describeNotable({ item: { happening }, kind, because }: Notable): string {
  const { from, fromName, title } = happening;
  const sender = shorten([fromName, from && `<${from}>`].filter(Boolean).join(" "), 100);
  const what = `${happening.kind === "mail" ? "✉️" : "📅"} ${code(shorten(title || "No subject", 120))}`;
  const when = happening.kind === "event" && happening.text;
  return [
    `${what}${sender && ` from ${code(sender)}`}${when ? `, ${code(shorten(when, 120))}` : ""}`,
    kind && `: ${SHOWN[kind]}.`,
    because && ` I remember: “${literal(shorten(because.text, 100))}”`,
  ].join("");
}

/** `numbers` are those that the person was shown. */
export function idsOf(notable: readonly Notable[], numbers: readonly number[] = []): string {
  const ids = notable.map(
    ({ item }, at) => `${numbers[at] ?? at + 1} is ${item.happening.kind} ${item.happening.id}`,
  );
  return `[Ids for your tools: ${ids.join("; ")}]`;
}
