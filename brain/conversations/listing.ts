/** The conversations that someone may delete, and the words by which they can tell them apart. */
import type { Label } from "../../core/label.ts";
import { code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { count, moment, shorten } from "../../core/words.ts";
import type { Memory } from "../../memory/memory.ts";
import { groupScope } from "../../memory/scope.ts";
import type { Conversations, Venue } from "../run/conversations.ts";

const PAGE = 15;
const OPENING = 60;
const STAYS = "Backups, exports, saved notes and the copy in your chat app stay as they are.";
const STILL_REVIEWED = "You are supervised, so the next review still reads what is new in it.";

interface Entry {
  readonly token: string;
  readonly at: number;
  /** Absent if none of it is in the history. */
  readonly lines?: number;
}

export class Listing {
  constructor(private readonly parts: { memory: Memory; conversations: Conversations }) {}

  /** `labels` are those of the lines that it quotes. */
  page(venue: Venue, page: number): { markdown: string; labels: Label[]; more: boolean } {
    const skipped = (page - 1) * PAGE;
    const entries = this.#newest(venue, skipped + PAGE + 1).slice(skipped);
    const shown = entries.slice(0, PAGE);
    return {
      markdown: shown
        .map((entry, index) => `${skipped + index + 1}. ${this.#describe(venue, entry)}`)
        .join("\n"),
      labels: shown.flatMap(({ token }) => this.#firstLine(token)?.label ?? []),
      more: entries.length > PAGE,
    };
  }

  /** `which` is a number in the list, or "this". `card` asks whether to delete it. */
  choose(venue: Venue, which: string): { token: string; card: string } {
    const { conversations } = this.parts;
    const number = /^#?([1-9]\d{0,5})\.?$/.exec(which)?.[1];
    if (!number && !/^(this|current)( one| conversation)?$/i.test(which)) {
      throw new Problem("Name a conversation by its number in the list, or as `this`.");
    }
    const entry = number
      ? this.#newest(venue, Number(number))[Number(number) - 1]
      : conversations.heldAt(venue).find(({ token }) => token === this.#current(venue));
    if (!entry) {
      throw new Problem(
        number ? `There is no conversation ${number}.` : "Nothing has been said in this one yet.",
      );
    }
    const whose = venue.audience === "group" ? "the group's" : "this";
    const card = [
      `**Delete ${whose} conversation for good?**`,
      this.#describe(venue, entry),
      `Its messages, files and summaries go, with what I learned from it alone. ${STAYS}`,
      ...(venue.person.supervised ? [STILL_REVIEWED] : []),
    ];
    return { token: entry.token, card: card.join("\n\n") };
  }

  /** How lists and cards quote it. They are searched for this when it is deleted. */
  quote(token: string): string | undefined {
    const text = this.#firstLine(token)?.text.replace(/\s+/g, " ");
    return text && `beginning ${code(shorten(text, OPENING))}`;
  }

  /** In a group, the group's. Those that were imported are among a person's own. */
  #newest(venue: Venue, limit: number): Entry[] {
    const { memory, conversations } = this.parts;
    const scope = venue.audience === "group" ? groupScope(venue.address) : venue.person.id;
    const recorded = memory.history
      .conversations(scope, limit)
      .map(({ conversation: token, at, lines }) => ({ token, at, lines }));
    const others = conversations
      .heldAt(venue)
      // Otherwise the command that asks for the list would shift its numbers.
      .filter(({ token, turns }) => turns > 0 || token !== this.#current(venue))
      .filter(({ token }) => !recorded.some((each) => each.token === token))
      .filter(({ token }) => !this.#firstLine(token));
    return [...recorded, ...others].sort((one, other) => other.at - one.at).slice(0, limit);
  }

  #describe(venue: Venue, { token, at, lines }: Entry): string {
    const facts = [
      moment(at, venue.person.timezone),
      lines && count(lines, "message"),
      this.quote(token) ?? "not remembered",
    ];
    return facts.filter(Boolean).join(", ") + (token === this.#current(venue) ? " (this one)" : "");
  }

  #current(venue: Venue): string | undefined {
    const { conversations } = this.parts;
    return conversations.tokenOf(conversations.current(venue));
  }

  #firstLine(token: string) {
    return this.parts.memory.history.after(token, 0, 1)[0];
  }
}
