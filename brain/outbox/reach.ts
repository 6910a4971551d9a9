/** Where and when a person is told something that is not a reply to them. */
import { type Address, isBuiltIn } from "../../core/channel.ts";
import type { Clock } from "../../core/clock.ts";
import type { Card } from "../../core/decision.ts";
import type { Due, Timetable } from "../../core/due.ts";
import type { RunContext } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import type { Channels } from "../inbox/channels.ts";
import type { Venue } from "../run/conversations.ts";
import type { People } from "../trust/people.ts";
import { quietUntil } from "../trust/quiet-hours.ts";
import type { Post } from "./letter.ts";
import type { Outbox } from "./outbox.ts";

export class Reach {
  readonly #mornings: Timetable;

  constructor(
    private readonly parts: {
      clock: Clock;
      due: Due;
      people: People;
      channels: Channels;
      outbox: Outbox;
    },
  ) {
    this.#mornings = parts.due.timetable("quiet hours", (person) => this.#review(person));
    parts.people.on("hours", (person) => this.#review(person));
    parts.people.on("removed", (person) => {
      this.#mornings.clear(person.id);
      parts.outbox.dropFor(person.id);
    });
  }

  /** The chat that they chose, then chat apps, then mail. The terminal is rarely open, so it is last. */
  chats(person: string): Address[] {
    const { people, channels } = this.parts;
    const rank = ({ channel, home }: Address & { home: boolean }) =>
      home ? 0 : isBuiltIn(channel) ? 3 : channels.isPostal(channel) ? 2 : 1;
    return people
      .identities(person)
      .sort((one, other) => rank(one) - rank(other))
      .map(({ channel, chat }) => ({ channel, chat }));
  }

  /** Those of their chats that are working, and that they would notice a message in. */
  openChats(person: string): Address[] {
    const { channels } = this.parts;
    return this.chats(person).filter(
      ({ channel }) => !isBuiltIn(channel) && channels.isUp(channel),
    );
  }

  /** The direct chat that is nearest to where they wrote. */
  privately({ person, address, audience }: Venue): Address {
    if (audience === "private") return address;
    const chats = this.chats(person.id);
    const chat = chats.find(({ channel }) => channel === address.channel) ?? chats[0];
    if (!chat) throw new Problem("I have no direct chat with you.");
    return chat;
  }

  /** Where to interrupt someone who is waiting. A turn by mail gets one mail, so it is a chat app. */
  aside(venue: Venue): Address | undefined {
    const { channels } = this.parts;
    if (!channels.isPostal(venue.address.channel)) return this.privately(venue);
    const [home] = this.chats(venue.person.id);
    return home && !isBuiltIn(home.channel) && !channels.isPostal(home.channel) ? home : undefined;
  }

  /** Where a card goes that the person's own request has raised. */
  cardPlace(
    venue: Venue & Pick<RunContext, "task">,
    answers: string | undefined,
  ): Pick<Card, "people" | "to" | "answers"> {
    // Nobody is waiting for a background run, so its card goes home and heeds quiet hours.
    if (venue.task) return { people: [venue.person.id] };
    const to = this.aside(venue) ?? venue.address;
    return { people: [venue.person.id], to, answers: to === venue.address ? answers : undefined };
  }

  /** Goes to their home chat, or to another if that is down, once their quiet hours are over. */
  notify(
    person: string,
    post: Omit<Post, "to">,
    { among = this.chats(person), urgent = false } = {},
  ): void {
    const { channels, outbox } = this.parts;
    const to = among.find(({ channel }) => !(post.unmailed && channels.isPostal(channel)));
    if (!to) return;
    const morning = urgent ? undefined : this.quietUntil(person);
    if (morning) this.#mornings.set(person, morning);
    outbox.post({ ...post, to, reader: person }, morning ? "held" : "pending");
  }

  /**
   * Where something goes that was asked for earlier. A group or topic gets it back. Otherwise it goes
   * to the home chat that they chose, or to the chat app in which they asked.
   */
  laterPlace(venue: Venue): Address {
    const { people, channels } = this.parts;
    const { channel, chat, thread } = venue.address;
    if (this.#isNamed(venue)) return { channel, chat, thread };
    const chats = this.chats(venue.person.id);
    const chosen = people.identities(venue.person.id).some(({ home }) => home);
    if (!chosen && isBuiltIn(channel) && chats.every((each) => isBuiltIn(each.channel)))
      return chats.find((each) => each.channel === channel) ?? { channel, chat };
    const asked =
      chosen || isBuiltIn(channel) || channels.isPostal(channel)
        ? undefined
        : chats.find((each) => each.channel === channel && each.chat === chat);
    return asked ?? chats[0] ?? venue.address;
  }

  /** To a `laterPlace`. A group or topic is never swapped for another chat. */
  deliver(venue: Venue, post: Omit<Post, "to">, urgent = false): void {
    const stays = this.#isNamed(venue) || undefined;
    this.notify(venue.person.id, { ...post, stays }, { among: [venue.address], urgent });
  }

  #isNamed({ address, audience }: Venue): boolean {
    return (
      audience === "group" || (!!address.thread && !this.parts.channels.isPostal(address.channel))
    );
  }

  #review(person: string): void {
    const morning = this.quietUntil(person);
    if (morning) {
      this.#mornings.set(person, morning);
      return;
    }
    this.#mornings.clear(person);
    this.parts.outbox.release(person);
  }

  quietUntil(id: string): number | undefined {
    const { people, clock } = this.parts;
    const person = people.get(id);
    const hours = people.quietHours(id);
    return person && hours && quietUntil(hours, person.timezone, clock.now());
  }
}
