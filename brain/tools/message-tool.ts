/**
 * `message_send`. It sends by itself and not through the outbox, since it is an action: one whose
 * outcome is unknown is reported, and never repeated unasked.
 */
import { z } from "zod";
import { type Address, ChannelError, isBuiltIn } from "../../core/channel.ts";
import { type Clock, pause, SECOND } from "../../core/clock.ts";
import { isOutside } from "../../core/label.ts";
import { block, code, literal } from "../../core/markdown.ts";
import type { Person } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { defineTool, failure, type Tool } from "../../core/tool.ts";
import { type Channels, titleOf } from "../inbox/channels.ts";
import { outgoing } from "../outbox/deliveries.ts";
import type { Written } from "../outbox/letter.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Reach } from "../outbox/reach.ts";
import { scrub } from "../prompt/fence.ts";
import type { Groups } from "../trust/groups.ts";
import type { People } from "../trust/people.ts";

const MAX_LENGTH = 10_000;
const WAITS = 3;
const LONGEST_WAIT = 60 * SECOND;

interface Recipient {
  readonly target: string;
  readonly name: string;
  /** Markdown, for a card or a receipt. */
  readonly shown: string;
  /** Tried in turn. There is only one where the sender named it. */
  readonly chats: readonly Address[];
}

export function messageTool(parts: {
  clock: Clock;
  channels: Channels;
  people: People;
  groups: Groups;
  reach: Reach;
  outbox: Outbox;
}): Tool {
  const { clock, channels, people, groups, reach, outbox } = parts;

  function recipients(sender: Person, channel: string | undefined): Recipient[] {
    const on = (address: Address) =>
      channel ? address.channel === channel : !isBuiltIn(address.channel);
    const others = people.all().filter(({ id }) => id !== sender.id);
    return [
      ...others.map(({ id, name }) => ({
        target: `person ${id}${channel ? ` on ${channel}` : ""}`,
        name,
        shown: literal(name) + (channel ? ` on ${literal(titleOf(channel))}` : ""),
        chats: reach.chats(id).filter(on),
      })),
      ...groups.enabled().map((group) => ({
        target: `group ${group.channel}:${group.chat}`,
        name: group.title,
        shown: `the ${titleOf(group.channel)} group ${code(group.title)}`,
        chats: [group].filter(on),
      })),
    ].filter(({ chats }) => chats.length > 0);
  }

  /** Throws a `Problem` if nothing was sent, and anything else if something may have been. */
  async function send(letter: Written, signal: AbortSignal): Promise<void> {
    const adapter = channels.get(letter.to.channel);
    if (!adapter) throw new Problem(`${titleOf(letter.to.channel)} is switched off.`);
    const pieces = adapter.render(letter);
    const ids: string[] = [];
    for (let waits = 0; ids.length < pieces.length; ) {
      try {
        ids.push(await adapter.send(letter.to, outgoing(letter, pieces, ids.length)));
      } catch (error) {
        if (!(error instanceof ChannelError)) throw error;
        const wait = error.retryAfter ?? SECOND;
        if (error.fault === "rate-limit" && waits++ < WAITS && wait <= LONGEST_WAIT) {
          await pause(clock, wait, signal);
          if (!signal.aborted) continue;
        }
        const unsent = ids.length === 0 && error.fault !== "unknown" && error.fault !== "failing";
        throw unsent ? new Problem(error.message) : error;
      }
    }
    outbox.record(letter, ids);
  }

  return defineTool({
    name: "message_send",
    set: "messages",
    description: "Send a message to another person of the household, or to a group, by name.",
    arguments: z.object({
      to: z.string().trim().min(1),
      text: z.string().trim().min(1).max(MAX_LENGTH),
      channel: z.string().trim().toLowerCase().optional().describe("Only if they named one"),
    }),
    effect: "send",
    needs: "message",
    deeds: ["sent"],
    activity: "Sending a message",
    destination(name, { person }) {
      const [recipient, ...namesakes] = named(name, recipients(person, undefined));
      return recipient && namesakes.length === 0
        ? { target: recipient.target, name: recipient.name }
        : undefined;
    },
    async prepare({ to, text, channel }, { context: { person }, label, signal }) {
      const known = recipients(person, channel || undefined);
      const [recipient, ...namesakes] = named(to, known);
      if (!recipient || namesakes.length > 0)
        return failure(advice(recipient ? [recipient, ...namesakes] : known, channel));
      const markdown = `**From ${literal(person.name)}:**\n\n${text}`;
      return {
        target: recipient.target,
        card: `**Send this to ${recipient.shown}?**\n\n${block(text)}`,
        scope: { target: recipient.target, name: recipient.name },
        async perform() {
          let problem = "";
          for (const chat of recipient.chats) {
            try {
              await send(
                outbox.written({
                  to: chat,
                  kind: "notice",
                  markdown,
                  links: isOutside(label) ? [] : undefined,
                  foreign: true,
                }),
                signal,
              );
              return { ok: true, output: "Sent.", receipt: `Sent a message to ${recipient.shown}` };
            } catch (error) {
              if (!(error instanceof Problem) || signal.aborted) throw error;
              problem ||= error.message;
            }
          }
          return failure(`Not sent. ${problem}`);
        },
      };
    },
  });
}

/** The whole name, or else the first word of one, as in "Ben" for "Ben Silva". */
function named(wanted: string, known: readonly Recipient[]): Recipient[] {
  const plain = (name: string) => name.toLowerCase().replace(/^[@#]/, "");
  const whole = known.filter(
    ({ name, target }) => plain(name) === plain(wanted) || target === wanted,
  );
  return whole.length > 0
    ? whole
    : known.filter(({ name }) => plain(name).split(" ")[0] === plain(wanted));
}

function advice(candidates: readonly Recipient[], channel: string | undefined): string {
  if (candidates.length === 0)
    return `Nobody else is paired${channel ? " on that channel" : ""}, and no group is enabled.`;
  const list = candidates.map(({ name, target }) => `${scrub(name)} (${target})`).join(", ");
  return `That names nobody, or more than one. Give a name, or what stands in brackets: ${list}.`;
}
