/** Memories as a person reads them, in Markdown. */
import type { Services } from "../../core/feature.ts";
import { isOutside, type Label } from "../../core/label.ts";
import { block, code, literal, paragraphs } from "../../core/markdown.ts";
import type { Person } from "../../core/person.ts";
import { count, moment, shorten } from "../../core/words.ts";
import type { History } from "../history/line.ts";
import { SHARED } from "../scope.ts";
import type { Unwanted } from "./forgetting.ts";
import { ESSENTIAL, type Kept, type Memories, type Traits } from "./memories.ts";
import { scopesAt } from "./rights.ts";
import type { Wording, Wordings } from "./wordings.ts";

const PAGE = 20;
const BRIEF = 160;
const SOURCE_LENGTH = 500;
const SHOWN = 3;

const WHAT_REMAINS =
  "What remains: the transcript, until you delete that conversation; any notes; the copy in your " +
  "chat app; and backups and exports made before now.";

export interface View {
  readonly markdown: string;
  /** Of all that it quotes. */
  readonly labels: readonly Label[];
}

export class Views {
  constructor(
    private readonly parts: {
      people: Services["people"];
      history: History;
      memories: Memories;
      wordings: Wordings;
    },
  ) {}

  /** Pages count from 1. */
  page(person: Person, page: number): View & { more: boolean } {
    const { memories } = this.parts;
    const total = memories.count(scopesAt(person));
    const listed = memories.newest(scopesAt(person), PAGE, (page - 1) * PAGE);
    const pages = Math.ceil(total / PAGE);
    const all = count(total, "memory", "memories");
    const heading = pages > 1 ? `${all}, newest first. Page ${page} of ${pages}:` : `${all}:`;
    const empty = total > 0 ? `The last page is ${pages}.` : "I have no memories yet.";
    return {
      markdown: listed.length > 0 ? `${heading}\n\n${this.list(listed)}` : empty,
      labels: listed.map(({ label }) => label),
      more: page < pages,
    };
  }

  list(memories: readonly Kept[]): string {
    const lines = memories.map((memory) => {
      const marks = [
        memory.scope === SHARED && `shared by ${this.#nameOf(memory)}`,
        memory.kind === "system" && "pinned",
        memory.origin === "inferred" && "inferred",
        memory.origin === "outside" && "from outside",
      ].filter(Boolean);
      const aside = marks.length > 0 ? ` _(${marks.join(", ")})_` : "";
      return `**${memory.number}** ${brief(memory)}${aside}`;
    });
    return lines.join("\n");
  }

  /** Of a shared memory, the sources and the earlier wordings stay with whoever wrote them. */
  whole(person: Person, memory: Kept): View {
    const { history, memories, wordings } = this.parts;
    const when = ({ at }: { at: number }) => moment(at, person.timezone);
    const own = wordings.of(memory.number).filter(({ label }) => label.author === person.id);
    const sources = own
      .filter(({ gist }) => gist === memory.gist)
      .flatMap(({ id }) => wordings.lines(id, "taught"))
      .flatMap((key) => history.get(key) ?? [])
      .filter(({ scope, barred }) => scope === person.id && !barred)
      .slice(-SHOWN);
    const earlier = own.filter(({ gist }) => gist !== memory.gist).toReversed();
    const related = memories.related(memory, person);
    return {
      markdown: paragraphs(
        `**Memory ${memory.number}** (${describe(memory)})`,
        block(memory.text),
        `${this.#originOf(person, memory)}, ${when(memory)}.`,
        ...sources.map(
          (line) =>
            `From your message of ${when(line)}:\n${block(shorten(line.text, SOURCE_LENGTH))}`,
        ),
        earlier.length > 0 &&
          `Earlier wordings:\n${earlier.map((each) => `${when(each)}: ${brief(each)}`).join("\n")}`,
        related.length > 0 && `Related:\n${this.list(related)}`,
      ),
      labels: [memory, ...sources, ...earlier, ...related].map(({ label }) => label),
    };
  }

  /** For the card that asks before forgetting. */
  unwanted(person: Person, { memories, lines }: Unwanted): string {
    const said = lines
      .slice(0, SHOWN)
      .map(({ at, text }) => `${moment(at, person.timezone)}: ${code(shorten(text, BRIEF))}`);
    const rest = lines.length > SHOWN ? [`and ${lines.length - SHOWN} more`] : [];
    return memories.length > 0
      ? `**Forget for good?**\n\n${this.list(memories)}`
      : `**Keep ${count(lines.length, "message")} out of search and learning for good?** No memory holds that, but it was said:\n\n${[...said, ...rest].join("\n")}`;
  }

  #originOf(person: Person, memory: Kept): string {
    const own = memory.label.author === person.id;
    const who = own ? "you" : this.#nameOf(memory);
    if (memory.origin === "stated") return `Stated by ${who}`;
    if (memory.origin === "inferred") return `Inferred from what ${who} said`;
    return `Kept by ${who} from ${own ? nameSources(memory.label) : "outside content"}`;
  }

  #nameOf({ label }: Wording): string {
    return literal(this.parts.people.get(label.author)?.name ?? "a former member");
  }
}

export function brief({ text, label }: Pick<Wording, "text" | "label">): string {
  return (isOutside(label) ? code : literal)(shorten(text, BRIEF));
}

export function titleOf({ scope, number }: Kept): string {
  return `${scope === SHARED ? "shared memory" : "memory"} ${number}`;
}

export function triggersOf({ triggers }: Pick<Traits, "triggers">): string {
  return triggers.map((trigger) => ` (trigger ${code(trigger)})`).join("");
}

export function describe({ scope, kind, importance, triggers }: Traits): string {
  const standing = importance === ESSENTIAL || kind === "system";
  return [
    scope === SHARED ? "shared" : "private",
    kind === "system" ? "pinned" : kind,
    `importance ${importance} of ${ESSENTIAL}`,
    ...(standing && scope !== SHARED ? ["in your profile"] : []),
    ...triggers.map((trigger) => `trigger ${code(trigger)}`),
  ].join(", ");
}

export function nameSources({ sources }: Pick<Label, "sources">): string {
  const named = sources
    .slice(-SHOWN)
    .map(({ kind, name }) => `the ${kind} ${code(shorten(name, 200))}`);
  const rest = sources.length > SHOWN ? ` and ${sources.length - SHOWN} more` : "";
  return named.join(", ") + rest;
}

/** It quotes nothing, so it may go into any prompt. */
export function forgotten({ memories }: Unwanted, barred: number): string {
  const numbers = memories.map(({ number }) => number).join(", ");
  return [
    numbers && `Forgot ${memories.length > 1 ? "memories" : "memory"} ${numbers}.`,
    barred > 0 &&
      `${count(barred, "message")} will stay out of search and learning, and any summary of them is removed.`,
    WHAT_REMAINS,
  ]
    .filter(Boolean)
    .join(" ");
}
