/** Turns a message into the steps that a run reads. Each piece gets the label of whoever wrote it. */
import {
  CODE,
  derive,
  isOutside,
  MODEL,
  type Outside,
  outside,
  trusted,
} from "../../core/label.ts";
import { literal } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { shorten } from "../../core/words.ts";
import type { Memory } from "../../memory/memory.ts";
import { SHARED } from "../../memory/scope.ts";
import type { Decisions } from "../decisions/decisions.ts";
import type { Outbox } from "../outbox/outbox.ts";
import { lostFiles } from "../run/attached-file.ts";
import type { Attachments } from "../run/attachments.ts";
import type { Conversations, Venue } from "../run/conversations.ts";
import { type NewStep, note, type Steps } from "../run/steps.ts";
import type { Transcripts } from "../run/transcripts.ts";
import type { Channels } from "./channels.ts";
import type { GroupLines } from "./group-lines.ts";
import type { Inbox } from "./inbox.ts";
import type { Admitted } from "./screening.ts";

const QUOTED_LENGTH = 4000;

type Piece = Extract<NewStep, { kind: "said" | "quote" | "note" }>;

export class MessageSteps {
  constructor(
    private readonly parts: {
      channels: Channels;
      inbox: Inbox;
      outbox: Outbox;
      steps: Steps;
      conversations: Conversations;
      transcripts: Transcripts;
      attachments: Attachments;
      groupLines: GroupLines;
      memory: Memory;
      decisions: Decisions;
      hasLocalAccount: (person: string) => boolean;
    },
  ) {}

  /** Throws a `Problem` if the message holds nothing that can be read. */
  of({ id, venue, message }: Admitted, conversation: number): NewStep[] {
    const { channels, conversations, attachments, groupLines } = this.parts;
    const { quoted = [], replyTo, unreadable } = message;
    const text = [message.subject, message.text].filter(Boolean).join("\n\n");
    const ahead = message.group ? groupLines.takeAlbum(venue.address, message) : [];
    const files = attachments.stepsFor(venue, [...ahead, ...(message.attachments ?? [])]);
    const lost = lostFiles(files);
    const lines =
      message.group && groupLines.take(venue.address, message, conversations.isQuiet(conversation));
    const bareMention = lines && !unreadable && files.length === 0;
    if (!text && quoted.length === 0 && lost.length === files.length && !bareMention) {
      if (message.group && !unreadable && files.length === 0)
        throw new Problem("I'm here. Mention me along with what you need.");
      const what = unreadable ? `that (${literal(unreadable)})` : "an empty message";
      throw new Problem(lost.join("\n") || `I can't read ${what}. Please write it as text.`);
    }
    // A mail that quotes the one before it has brought that along already.
    const carried = channels.isPostal(venue.address.channel) && quoted.length > 0;
    const pieces: Piece[] = [
      ...(lines ? [{ ...quote(lines), keepUntil: lines.keepUntil }] : []),
      ...(replyTo && !carried ? this.#reopen(venue, replyTo) : []),
      ...quoted.map(quote),
      ...files,
      ...(unreadable
        ? [note(`[They also sent something that you can't open: ${unreadable}.]`)]
        : []),
      ...(text ? [{ kind: "said", text, label: trusted(venue.person.id) } as const] : []),
    ];
    return pieces.map((piece) => ({ ...piece, message: id }));
  }

  /** The message being replied to comes back into the prompt, under the label that it had. */
  #reopen(venue: Venue, platformId: string): Piece[] {
    const earlier = this.#ownWords(venue, platformId) ?? this.#reevesWords(venue, platformId);
    if (earlier.length === 0) return [];
    return [
      note("[They are replying to this earlier message:]"),
      ...earlier,
      note("[Their reply:]"),
    ];
  }

  #ownWords({ person, address }: Venue, platformId: string): Piece[] | undefined {
    const { inbox, steps, transcripts } = this.parts;
    const entry = inbox.find(address, platformId);
    if (!entry) return undefined;
    const own = entry.person === person.id && entry.run ? steps.of(entry.run) : [];
    if (transcripts.isBarred(own)) return [];
    return own.flatMap((step): Piece[] => {
      if (step.kind !== "said" && step.kind !== "quote") return [];
      if (step.message !== entry.id || step.keepUntil) return [];
      const { text, label, source, file, line } = step;
      return [{ kind: "quote", text, label, source, file, line }];
    });
  }

  #reevesWords({ person, address, audience }: Venue, platformId: string): Piece[] {
    const { outbox, steps, transcripts } = this.parts;
    const post = outbox.sentAs(address, platformId);
    const turn = steps.of(post?.run ?? 0);
    if (!post || transcripts.isBarred(turn)) return [];
    // A card or a command's answer may quote anything, and a reply in a group may be anyone's.
    const source = { kind: "earlier message", name: "from Reeve" };
    const localOnly = !post.run && audience === "private" && this.#mayQuoteLocal(person.id, post);
    const labels =
      post.run && audience === "private"
        ? turn.map((step) => step.label)
        : [{ author: CODE, sources: [source], localOnly }];
    const label = derive(MODEL, labels);
    const text = shorten(post.markdown, QUOTED_LENGTH);
    // A copy of a reply goes when the words that it answered are forgotten.
    const line = turn.find((step) => step.kind === "said")?.line;
    return [{ kind: "quote", text, label, line, source: isOutside(label) ? source : undefined }];
  }

  /** Such a message carries no label, so it counts as local only if anything within its reach is. */
  #mayQuoteLocal(person: string, { decision }: { decision?: number | null }): boolean {
    const { memory, steps, decisions, hasLocalAccount } = this.parts;
    return (
      hasLocalAccount(person) ||
      [person, SHARED].some((scope) => memory.index.holdsLocalOnly(scope)) ||
      steps.of(decisions.runOf(decision ?? 0) ?? 0).some(({ label }) => label.localOnly)
    );
  }
}

function quote({ source, content }: Outside): Extract<Piece, { kind: "said" | "quote" }> {
  return { kind: "quote", text: content, source, label: outside(source) };
}
