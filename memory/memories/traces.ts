/**
 * A memory leaves traces in the history: the message that taught it, the reply that confirmed it,
 * each later answer that quoted it. Left alone, they would bring back what was corrected or forgotten.
 */
import { MODEL } from "../../core/label.ts";
import type { Person } from "../../core/person.ts";
import type { History, StoredLine } from "../history/line.ts";
import type { Index } from "../search/item.ts";
import { foundIn, shareIn, topicsOf } from "./likeness.ts";
import type { Memories } from "./memories.ts";
import { sentencesOf } from "./own-words.ts";
import type { Wording, Wordings } from "./wordings.ts";

const SEARCHED = 500;
/** The share of a text's topics with which a line repeats it. */
const REPEATS = 0.75;

/** Tells whether something says the text again. */
export function repeatsOf(text: string, person: Person, share = REPEATS) {
  const topics = topicsOf(text, person);
  const numbers = topics.filter((topic) => /\d/.test(topic));
  return (said: string) =>
    shareIn(said, topics) >= share && foundIn(said, numbers).length === numbers.length;
}

export class Traces {
  constructor(
    private readonly parts: {
      index: Index;
      history: History;
      memories: Memories;
      wordings: Wordings;
    },
  ) {}

  of(wording: Wording, person: Person): string[] {
    const { wordings } = this.parts;
    const lines = [
      ...this.withReplies(wordings.lines(wording.id, "taught")),
      ...wordings.lines(wording.id, "repeats"),
      ...this.repeating(wording.text, person),
    ];
    return [...new Set(lines)];
  }

  /** Only in the person's own history, so that a shared memory is no handle on anyone else's. */
  repeating(text: string, person: Person, share = REPEATS): string[] {
    const { index, history } = this.parts;
    const repeats = repeatsOf(text, person, share);
    const hits = index.byWords({ text, scopes: [person.id], kinds: ["message"], limit: SEARCHED });
    const lines = hits.flatMap(({ key }) => {
      const line = history.get(key);
      if (!line) return [];
      if (repeats(line.text)) return this.withReplies([key]);
      // "What is my locker code?" "4711."
      const reply = this.#replyTo(line);
      return reply && repeats(`${line.text}\n${reply.text}`) ? reply.key : [];
    });
    return [...new Set(lines)];
  }

  withReplies(keys: readonly string[]): string[] {
    return keys.flatMap((key) => {
      const line = this.parts.history.get(key);
      const reply = line && this.#replyTo(line);
      return reply ? [key, reply.key] : key;
    });
  }

  /** The line without those of its sentences that a correction has overtaken. The rest still holds. */
  upToDate({ key, text }: Pick<StoredLine, "key" | "text">): string {
    const { memories, wordings } = this.parts;
    const stale = wordings.tiedTo(key).flatMap((wording) => {
      const current = memories.get(wording.memory);
      if (!current || current.gist === wording.gist) return [];
      const topics = topicsOf(wording.text);
      const kept = foundIn(current.text, topics);
      const dropped = topics.filter((topic) => !kept.includes(topic));
      // "I like tea" and "I don't like tea" have the same topics.
      return dropped.length > 0 ? dropped : topics;
    });
    if (stale.length === 0) return text;
    return sentencesOf(text)
      .filter((sentence) => foundIn(sentence, stale).length === 0)
      .join(" ");
  }

  #replyTo(line: StoredLine): StoredLine | undefined {
    const [next] = this.parts.history.after(line.conversation, line.number, 1);
    return line.label.author !== MODEL && next?.label.author === MODEL ? next : undefined;
  }
}
