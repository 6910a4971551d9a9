/** A message sets a job off, if it matches and the job's person could read it anyway. */
import { type Channels, titleOf } from "../../brain/inbox/channels.ts";
import { type Heard, type Hearing, TAKES_PART_FOR } from "../../brain/inbox/hearing.ts";
import type { Groups } from "../../brain/trust/groups.ts";
import type { People } from "../../brain/trust/people.ts";
import type { IncomingMessage } from "../../core/channel.ts";
import { type Clock, DAY } from "../../core/clock.ts";
import { code } from "../../core/markdown.ts";
import type { Person } from "../../core/person.ts";
import { wordsOf } from "../../core/phrases.ts";
import { Problem } from "../../core/problem.ts";
import type { Call } from "../../core/tool.ts";
import { shorten, span } from "../../core/words.ts";
import type { Dispatch } from "../scheduler/dispatch.ts";
import type { Cue, Job } from "../scheduler/job.ts";
import type { Jobs } from "../scheduler/jobs.ts";
import type { Cause } from "../scheduler/occurrences.ts";
import { holds, type Query, readQuery } from "./phrases.ts";
import type { Repeats } from "./repeats.ts";
import { MAX_CARRIED, type Trigger, type Wanted } from "./trigger.ts";

/** As long as held mail and group lines themselves. */
const KEPT_FOR = 7 * DAY;
const EXAMPLE = '`invoice or "pay by" from:Ben in:Family`';

interface Filter {
  readonly choices: Query["choices"];
  readonly from?: { readonly person?: string; readonly address?: string; readonly name?: string };
  readonly place?: { readonly channel: string; readonly chat?: string };
}

export class Messages implements Trigger {
  readonly kind = "message";
  readonly target = "words, then optionally from:SENDER in:GROUP";

  constructor(
    private readonly parts: {
      clock: Clock;
      people: People;
      groups: Groups;
      channels: Channels;
      hearing: Hearing;
      jobs: Jobs;
      dispatch: Dispatch;
      repeats: Repeats;
      hide: (text: string) => string;
    },
  ) {
    parts.hearing.on("heard", (heard) => this.#compare(heard));
  }

  read({ target }: Wanted, { context: { person } }: Call): Cue {
    const { choices, ...query } = readQuery(target);
    const [from, sender] = query.from ? this.#sender(query.from, person) : [];
    const [place, where] = query.in ? this.#place(query.in, person) : [];
    if (choices.length === 0 && !from && !place)
      throw new Problem(`Say which words, sender or group to wait for, as in ${EXAMPLE}.`);
    const wanted = choices.map((phrases) => phrases.map(code).join(" and ")).join(", or ");
    const words = ["on a message", sender, where, wanted && `that says ${wanted}`];
    const filter: Filter = { choices, from, place };
    return { kind: this.kind, target, words: words.filter(Boolean).join(" "), filter };
  }

  standing(job: Job): string {
    const { people, groups, hearing } = this.parts;
    const person = people.get(job.person);
    const heard = groups.enabled().filter((group) => person && hearing.takesPart(person, group));
    const held = person?.role === "owner" ? ", held mail" : "";
    const named = heard.map(({ title }) => code(title)).join(", ") || "none";
    return `It hears your own messages${held} and the groups that you wrote in within ${span(TAKES_PART_FOR)}: ${named}.`;
  }

  #sender(named: string, asker: Person): [Filter["from"], string] {
    const person = named.toLowerCase() === "me" ? asker : this.parts.people.named(named);
    if (person) return [{ person: person.id }, `from ${code(person.name)}`];
    const address = /^\S+@\S+$/.test(named) && named.toLowerCase();
    if (address) return [{ address }, `from ${code(address)}`];
    return [{ name: named }, `from anyone who goes by ${code(named)}`];
  }

  /** Only their own groups are searched, so that the answer gives no other away. */
  #place(named: string, person: Person): [Filter["place"], string] {
    const { groups, channels, hearing } = this.parts;
    const theirs = groups.enabled().filter((group) => hearing.takesPart(person, group));
    const exact = theirs.filter(({ title }) => wordsOf(title) === wordsOf(named));
    const channel = named.toLowerCase().replace(/^mail$/, "email");
    if (exact.length === 0 && channels.get(channel)) return [{ channel }, `on ${titleOf(channel)}`];
    const near = theirs.filter(({ title }) => holds(wordsOf(title), named));
    const [group, ...others] = exact.length > 0 ? exact : near;
    if (group && others.length === 0)
      return [{ channel: group.channel, chat: group.chat }, `in ${code(group.title)}`];
    throw new Problem(
      group
        ? `Several of your groups fit ${code(named)}. Give its whole name, in quotes.`
        : `I know of no channel or group of yours called ${code(shorten(named, 80))}. If I'm on in that group, write something there first.`,
    );
  }

  #compare(heard: Heard): void {
    const { people, jobs, dispatch, repeats } = this.parts;
    const waiting = jobs.cuedBy(this.kind);
    if (waiting.length === 0) return;
    const { address, message } = heard;
    const words = wordsOf(textOf(message));
    const key = JSON.stringify([address.channel, address.chat, message.id]);
    for (const job of waiting) {
      const person = matches(job.trigger?.filter as Filter, heard, words) && people.get(job.person);
      if (!person || !heard.mayRead(person) || repeats.check(job.id, key) !== "new") continue;
      if (dispatch.setOff(job, this.#causeOf(heard))) repeats.add(job.id, key);
    }
  }

  #causeOf({ address, message, author }: Heard): Cause {
    const { clock, channels, hide } = this.parts;
    const { sender, group } = message;
    const postal = channels.isPostal(address.channel);
    const doubt = sender.unproven ? " (not authenticated)" : "";
    const who = author?.name ?? (postal ? sender.id + doubt : sender.name);
    const name = shorten(`${who}${group ? ` in ${group.title}` : ""}`, 200);
    const content = shorten(hide(`From ${name}:\n${textOf(message)}`), MAX_CARRIED);
    return {
      words: `a ${postal ? "mail" : "message"} matched`,
      carries: { source: { kind: "message from", name }, content },
      keepUntil: clock.now() + KEPT_FOR,
    };
  }
}

/** What a reply quotes has been heard before, or is Reeve's own. */
function textOf({
  subject,
  text,
  quoted = [],
  replyTo,
  attachments = [],
}: IncomingMessage): string {
  const brought = quoted.filter(({ source }) => !replyTo && source.kind !== "quoted message");
  const files = attachments.map(({ name }) => `[${name}]`);
  const pieces = [subject, text, ...brought.map(({ content }) => content), ...files];
  return pieces.filter(Boolean).join("\n");
}

function matches({ choices, from, place }: Filter, heard: Heard, words: string): boolean {
  const { channel, chat } = heard.address;
  if (place && (place.channel !== channel || (place.chat ?? chat) !== chat)) return false;
  if (from && !isFrom(from, heard)) return false;
  const said = (phrases: readonly string[]) => phrases.every((phrase) => holds(words, phrase));
  return choices.length === 0 || choices.some(said);
}

function isFrom(
  from: NonNullable<Filter["from"]>,
  { author, message: { sender } }: Heard,
): boolean {
  if (from.person) return from.person === author?.id;
  if (from.address) return from.address === sender.id && !sender.unproven;
  return wordsOf(sender.name).includes(wordsOf(from.name ?? ""));
}
