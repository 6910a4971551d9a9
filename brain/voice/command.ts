/** `/voice`: how Reeve answers, whether a transcript waits to be confirmed, and hearing something again. */
import type { Command, Request } from "../../core/command.ts";
import { Problem } from "../../core/problem.ts";
import { NO_SPEAKER, NO_TRANSCRIBER, type Speech } from "../../core/speech.ts";
import type { Channels } from "../inbox/channels.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Offers } from "./offers.ts";
import type { Preference, Preferences } from "./preferences.ts";

const CHANGES = new Map<string, Partial<Preference>>([
  ["text", { replies: "text" }],
  ["off", { replies: "text" }],
  ["summary", { replies: "summary" }],
  ["spoken", { replies: "summary" }],
  ["both", { replies: "both" }],
  ["on", { replies: "both" }],
  ["confirm", { confirms: true }],
  ["confirm on", { confirms: true }],
  ["confirm off", { confirms: false }],
]);
const REPLIES = {
  text: "I answer in text.",
  summary: "I answer with a spoken summary, and add the text only where it has to be seen.",
  both: "I answer with a spoken summary and the text.",
};
const HOW = `- \`/voice text\`, \`/voice summary\` or \`/voice both\` chooses how I answer
- \`/voice confirm on\` or \`off\` chooses whether a transcript waits for you
- \`/voice again\` reads my last message in full, and \`/voice show\` writes it

In a voice note, say “slash” and any command, or the name of a button.`;

export function voiceCommand(parts: {
  channels: Channels;
  outbox: Outbox;
  speech: Speech;
  preferences: Preferences;
  offers: Offers;
}): Command {
  const { channels, outbox, speech, preferences, offers } = parts;

  function repeat(
    { address, answerAt, replyTo, message }: Request,
    aloud: "whole" | "never",
  ): void {
    const replied = replyTo ? outbox.sentAs(address, replyTo) : undefined;
    const post = replied ?? offers.recent(answerAt)[0]?.post;
    // A secret that was shown once is not filled in a second time.
    if (!post || post.blank) throw new Problem("I have nothing here to repeat.");
    const { kind, markdown, links, run, sealed, buttons, withoutButtons, decision } = post;
    const live = sealed === undefined && { buttons, withoutButtons, decision };
    const copy = {
      kind,
      markdown,
      links,
      run,
      public: post.public,
      foreign: post.foreign,
      ...live,
    };
    outbox.post({ ...copy, to: answerAt, answers: message, aloud });
  }

  function answer({ person, answerAt }: Request, wish: string): string {
    if (wish === "stop listening") {
      const listening = channels.get(answerAt.channel)?.listening;
      if (!listening?.isOn(answerAt)) return "I wasn't listening. That is a mode of the Chat page.";
      listening.end(answerAt);
      return "I've stopped listening.";
    }
    const change = CHANGES.get(wish);
    if (wish && !change) throw new Problem(`I don't know that choice.\n\n${HOW}`);
    if (change?.replies && change.replies !== "text" && speech.speakers().length === 0)
      throw new Problem(NO_SPEAKER);
    if (change) preferences.change(person.id, change);
    const { replies, confirms } = preferences.of(person.id);
    const notes = confirms
      ? "I wait for you to confirm the transcript of a voice note."
      : "I act on a voice note at once.";
    const state = `${REPLIES[replies]} ${speech.transcriber() ? notes : NO_TRANSCRIBER}`;
    return change ? state : `${state}\n\n${HOW}`;
  }

  return {
    name: "voice",
    summary: "Choose text, a spoken summary, or both",
    needs: "talk",
    run(request) {
      const { argument, answerAt: to, message: answers } = request;
      const wish = argument.toLowerCase().replace(/\s+/g, " ");
      if (wish === "again" || wish === "show")
        return void repeat(request, wish === "again" ? "whole" : "never");
      outbox.post({ to, kind: "reply", markdown: answer(request, wish), answers, public: true });
      return undefined;
    },
  };
}
