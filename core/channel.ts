/**
 * The contract between Reeve and a chat service. An adapter translates and nothing else: it keeps
 * no state that matters, trusts nobody, and never retries a send, because the outbox does.
 */
import type { Label, Outside } from "./label.ts";

export interface Place {
  readonly chat: string;
  readonly thread?: string;
  /** Whatever else the adapter needs to answer there, such as a mail's headers. Opaque to the rest. */
  readonly envelope?: string;
}

export interface Address extends Place {
  readonly channel: string;
}

export interface Sender {
  /** The platform's stable id. The name is only for display. */
  readonly id: string;
  readonly name: string;
  /** The platform cannot vouch for the id, as with a mail that is not authenticated. */
  readonly unproven?: boolean;
}

/** No channel takes or sends a larger file, whatever its platform allows. */
export const MAX_FILE_BYTES = 25 * 1024 * 1024;

/** A file that stays on the platform until a run fetches it. Its name and type are the sender's word. */
export interface Attachment {
  readonly name: string;
  readonly type: string;
  readonly size?: number;
  /** What `download` needs to find it, after a restart too. It holds no credential. */
  readonly reference: string;
  /**
   * The sender recorded it, in place of writing. It is only `likely` where the platform cannot tell
   * that from a recording of someone else.
   */
  readonly voice?: "own" | "likely";
}

/** A file to send, which stays at `path` until it has been delivered. */
export interface Upload {
  readonly name: string;
  readonly type: string;
  readonly size: number;
  readonly path: string;
  /** Set for Reeve's own speech. `waveform` is its loudness over time, a byte each, in base64. */
  readonly voice?: { readonly seconds: number; readonly waveform: string };
}

interface Event {
  /** Unique within the chat, and the same when the platform delivers the event again. */
  readonly id: string;
  readonly place: Place;
  readonly sender: Sender;
  /** Absent in a direct chat. `addressed` means that Reeve was mentioned or replied to. */
  readonly group?: { readonly title: string; readonly addressed: boolean };
}

export interface IncomingMessage extends Event {
  readonly kind: "message";
  /** When it was written, which may be long before it arrives. */
  readonly at: number;
  /** Only what the sender wrote. A command starts with "/", without the bot's name. */
  readonly text: string;
  /** A mail's subject, when the sender chose it and it is not carried over from another mail. */
  readonly subject?: string;
  /** Forwarded and quoted text. */
  readonly quoted?: readonly Outside[];
  /** The id of the message, Reeve's or the sender's own, that this one replies to. */
  readonly replyTo?: string;
  /** From a sender who may not be looking: the ids of the cards that had been read to them. */
  readonly heard?: readonly string[];
  readonly attachments?: readonly Attachment[];
  /** Shared by messages that were sent as one, and that arrive one by one. */
  readonly album?: string;
  /** Names content that the adapter cannot pass on, such as "sticker". */
  readonly unreadable?: string;
}

export interface Press extends Event {
  readonly kind: "press";
  /** Comes from the client, so it may be anything. */
  readonly data: string;
  /** The message that carried the button. */
  readonly messageId?: string;
}

export type Incoming = IncomingMessage | Press;

export interface Cursor {
  readonly name: string;
  readonly value: string;
}

/** An adapter's way in. */
export interface Inlet {
  /**
   * Stores the event and the cursor in one transaction. Tell the platform that the event arrived
   * only once this has returned; if it throws, nothing was stored. An event seen before is ignored.
   * For a press, it returns a few plain words to show to whoever pressed.
   */
  receive(event: Incoming, cursor?: Cursor): string | undefined;
  /** Moves the cursor past an event that is of no use. */
  skip(cursor: Cursor): void;
  cursor(name: string): string | undefined;
  /** All of this channel's cursors, for catching up on every chat. */
  cursors(): Cursor[];
  /** Says that the channel can deliver again, so that waiting messages need not sit out a delay. */
  reachable(): void;
}

export interface Body {
  readonly markdown: string;
  /** When present, any address that is not listed is shown as code and is not a link. */
  readonly links?: readonly string[];
  /** Each is within the channel's `upload` limit. */
  readonly files?: readonly Upload[];
}

/** One platform message: the platform's own markup, and the same text without any. */
export interface Part {
  readonly rich: string;
  readonly plain: string;
  /** A part with files is edited only to give it a note, and its text may be empty. */
  readonly files?: readonly Upload[];
}

export interface Button {
  readonly label: string;
  /** At most 64 bytes. */
  readonly data: string;
}

/** `render` leaves room in every part for a note of this many characters. */
export const MAX_NOTE_LENGTH = 120;

export interface Outgoing {
  /** A `failure` says that a request cannot be answered, for now or for good. */
  readonly kind: "reply" | "failure" | "card" | "notice" | "preview";
  readonly part: Part;
  /** False while more parts of the same message follow. */
  readonly last: boolean;
  /** An edit without buttons removes those that the message had. */
  readonly buttons?: readonly Button[];
  /** One line of plain text under the part, such as how a card ended. */
  readonly note?: string;
  /** The id of the incoming message that this answers. */
  readonly answers?: string;
  /** The same on every attempt at this part: the idempotency key. At most 25 characters. */
  readonly key: string;
}

export interface Capabilities {
  readonly buttons: boolean;
  /** Whether `edit` and `remove` work. Without them there are no previews. */
  readonly edits: boolean;
  readonly threads: boolean;
  /** A thread may be closed to others in its group. */
  readonly privateThreads?: boolean;
  /** The longest message, in UTF-16 units of visible text. */
  readonly length: number;
  /** For how long the platform drops a second send with the same key. Zero if it never does. */
  readonly dedupesFor: number;
  /** The largest file that it can fetch and send, in bytes. Absent if it carries none. */
  readonly files?: { readonly download: number; readonly upload: number };
  /** How it takes speech. It goes `alone` where a voice message can hold nothing else. */
  readonly voice?: { readonly format: "ogg" | "mp3"; readonly alone: boolean };
  /**
   * Letters, not a chat: each thread is a conversation of its own, a turn is answered with one
   * message, and a stranger gets no answer at all.
   */
  readonly postal?: boolean;
  /** What people write in place of the slash, where the platform keeps that for its own commands. */
  readonly commandMark?: string;
}

export interface Health {
  readonly state: "starting" | "up" | "down";
  /** Who Reeve is there when up; what is wrong and how to mend it when down. */
  readonly detail: string;
}

export interface Adapter {
  readonly capabilities: Capabilities;
  /** Begins to receive, and keeps trying in the background. Faults show in `health`. */
  start(inlet: Inlet): Promise<void>;
  /** Ends receiving within a second. Nothing reaches the inlet afterwards. */
  stop(): Promise<void>;
  /** Splits a body into one or more parts, each within the platform's limit. */
  render(body: Body): Part[];
  /** Returns the platform's id for the new message. Fails with a `ChannelError`. */
  send(place: Place, message: Outgoing): Promise<string>;
  edit(place: Place, id: string, message: Outgoing): Promise<void>;
  remove(place: Place, id: string): Promise<void>;
  /** With `files`. Fails with a `ChannelError`: `refused` if the file is gone or over the limit. */
  download?(reference: string, signal: AbortSignal, keep?: boolean): Promise<Buffer>;
  /** Where Reeve itself holds the files: one is let go when it is fetched, or with `keep`, by this. */
  discard?(reference: string): void;
  /** For a channel with a listening mode, in which all is read aloud. */
  readonly listening?: { isOn(place: Place): boolean; end(place: Place): void };
  /** Shows for a few seconds that Reeve is working. */
  typing?(place: Place): Promise<void>;
  /** For a channel that cannot alert anyone: whether the chat is in front of someone now. */
  isOpen?(place: Place): boolean;
  /** Judged by what is received, never by what is sent. */
  health(): Health;
}

export type ChannelFault =
  /** Not sent. Try again after `retryAfter`. */
  | "rate-limit"
  /** Certainly not sent, and may work later: no connection, or a credential to mend. */
  | "unreachable"
  /** The platform answered with an error of its own, such as a 502. Probably not sent. */
  | "failing"
  /** No answer came, so it may or may not have been sent. */
  | "unknown"
  /** Will never work: the bot is blocked, or the chat or message is gone. */
  | "refused";

export class ChannelError extends Error {
  constructor(
    readonly fault: ChannelFault,
    message: string,
    /** In milliseconds. */
    readonly retryAfter?: number,
  ) {
    super(message);
  }
}

export interface MenuEntry {
  /** Without the slash. */
  readonly name: string;
  readonly summary: string;
}

/** Whoever can open the terminal channel controls the machine, and is the owner. */
export const TERMINAL = "terminal";
/** The chat on the admin page. Its sender and its chat are the id of whoever is signed in. */
export const WEB = "web";
/** A program that holds a token. It is no chat: it has no adapter, and hears only its own answer. */
export const API = "api";

/** A program may be a hosted agent, so it is shown nothing that is local only. */
export function mayShow({ channel }: Address, { localOnly }: Pick<Label, "localOnly">): boolean {
  return !localOnly || channel !== API;
}

/** Reeve's own channels need no pairing, and are rarely open, so nobody would notice a message there. */
export function isBuiltIn(channel: string): boolean {
  return channel === TERMINAL || channel === WEB;
}

/** The same text for the same address, to compare or to key by. */
export function addressKey({ channel, chat, thread }: Address): string {
  return JSON.stringify([channel, chat, thread ?? ""]);
}
