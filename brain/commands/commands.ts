/** Commands are handled by code, ahead of the queue, and work with no model. */
import type { IncomingMessage, MenuEntry } from "../../core/channel.ts";
import type { Answer, Command, Request, Shortcut } from "../../core/command.ts";
import { nearest } from "../../core/nearest.ts";
import { abilitiesOf } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import type { Store } from "../../core/store.ts";
import type { Channels } from "../inbox/channels.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Reach } from "../outbox/reach.ts";
import type { Venue } from "../run/conversations.ts";

/** A path such as /etc/hosts is not a command. */
const COMMAND = /^\/([a-z][\w-]{0,31})(?:\s+(.*))?$/is;
const TAKES_NO_FILE =
  "A command takes no file, so I didn't keep what you attached. Send it again without a command, " +
  'and say what to do with it, such as "save this in my notes".';

export class Commands {
  readonly #commands: Command[];

  constructor(
    commands: readonly Command[],
    private readonly parts: { store: Store; outbox: Outbox; reach: Reach; channels: Channels },
  ) {
    const help: Command = {
      name: "help",
      summary: "Show what I can do",
      needs: "talk",
      public: true,
      run: (request) => this.#help(request),
    };
    this.#commands = [help, ...commands];
  }

  add(commands: readonly Command[]): void {
    this.#commands.push(...commands);
  }

  /** Nothing, if the text is not a command. Throws a `Problem` if it is one that no job can run. */
  callIn(text: string): Shortcut | undefined {
    const [, word, argument = ""] = COMMAND.exec(text) ?? [];
    const command = this.#commands.find(({ name }) => name === word?.toLowerCase());
    const call = command?.asCall?.(argument.trim());
    if (!command || call) return call;
    throw new Problem(
      `A job can't run that /${command.name} command. Say in words what it should do.`,
    );
  }

  menu(): MenuEntry[] {
    return this.#commands.map(({ name, summary }) => ({ name, summary }));
  }

  /** False if the message is not a command. A shortcut is left to the caller, with its venue. */
  handle(venue: Venue, message: IncomingMessage): boolean | [Venue, Shortcut] {
    const { id, text, replyTo, attachments } = message;
    const [, word, argument = ""] = COMMAND.exec(text) ?? [];
    if (!word) return false;
    // Telegram sends /start when a chat is opened.
    const name = word.toLowerCase().replace(/^start$/, "help");
    const { store, outbox, reach } = this.parts;
    const personal = this.#commands.some((each) => each.name === name && !each.public);
    const answerAt = personal ? reach.privately(venue) : venue.address;
    const answers = answerAt === venue.address ? id : undefined;
    const request = { ...venue, answerAt, argument: argument.trim(), replyTo, message: answers };
    if (attachments?.length) {
      outbox.post({ to: answerAt, kind: "notice", markdown: TAKES_NO_FILE, links: [] });
    }
    try {
      const answer = store.transaction(() => this.run(name, request));
      if (answer && "tool" in answer) {
        return [personal ? { ...venue, address: answerAt, audience: "private" } : venue, answer];
      }
      const reply = { to: answerAt, kind: "reply", answers, public: !personal } as const;
      if (answer) outbox.post({ links: [], ...answer, ...reply });
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      outbox.post({ to: answerAt, kind: "failure", markdown: error.message, links: [], answers });
    }
    return true;
  }

  /** Call it in a transaction. It may throw a `Problem`. */
  run(name: string, request: Request): Answer | Shortcut | undefined {
    const usable = this.#usable(request);
    const command = usable.find((each) => each.name === name);
    if (command) return command.run(request);
    if (this.#commands.some((each) => each.name === name)) {
      const { supervised, role } = request.person;
      const who = name === "private" && supervised ? "Someone who is supervised" : `A ${role}`;
      return {
        markdown: `${who} can't use /${name}. Send /help to see what you can.`,
      };
    }
    const meant = nearest(
      name,
      usable.map((each) => each.name),
    );
    const hint = meant ? `Did you mean /${meant}?` : "Send /help to see them all.";
    return { markdown: `I have no command called \`/${name}\`. ${hint}` };
  }

  #usable({ person }: Request): Command[] {
    return this.#commands.filter(({ needs }) => abilitiesOf(person).includes(needs));
  }

  #help(request: Request): Answer {
    const mark = this.parts.channels.commandMark(request.address.channel);
    const lines = this.#usable(request).map(({ name, summary }) => `${mark}${name} – ${summary}`);
    const aside =
      mark === "/" ? "" : ` Wherever I mention a command with a slash, write it with ${mark} here.`;
    const intro =
      "I'm Reeve. Write to me in plain words. Before I do anything that matters, I ask.";
    return { markdown: `${intro}${aside}\n\n${lines.join("\n")}` };
  }
}
