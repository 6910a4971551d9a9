/** What the web adapter, the brain that keeps its messages, and the Chat page say to each other. */
import type { Attachment, Body, Button, Outgoing, Sender, Upload } from "./channel.ts";

/** The envelope of what a form on the admin page asked for. That page shows it, and the chat does not. */
export const DESK = "desk";

export interface Shown {
  readonly id: string;
  /** `own` is what the person wrote. */
  readonly kind: Outgoing["kind"] | "own";
  /** Markup in which all text is escaped. */
  readonly html: string;
  readonly buttons: readonly Button[];
  readonly note?: string;
  /** Without a token, a file is only named. `speech` is the message read aloud. */
  readonly files: readonly { name: string; size: number; token?: string; speech?: boolean }[];
  /** It held a secret that was never stored, so a page that has the first copy keeps that. */
  readonly redacted?: boolean;
}

export type ToPage =
  /** Takes the place of all that the page shows. */
  | { readonly type: "recent"; readonly messages: readonly Shown[] }
  | { readonly type: "show"; readonly message: Shown }
  | { readonly type: "remove"; readonly id: string }
  | { readonly type: "working" }
  | { readonly type: "stop listening" };

export type PageFile = Required<Omit<Attachment, "voice">>;

/** The page makes up the `id`, and keeps it when it sends the same thing again. */
export type FromPage =
  /** With `spokenAgo`, its file is a voice note that was begun so many milliseconds ago. */
  | {
      type: "message";
      id: string;
      text: string;
      files: readonly PageFile[];
      spokenAgo?: number;
      /** In listening mode, the ids of the cards that have been read to their end. */
      heard?: readonly string[];
    }
  | { type: "press"; id: string; data: string; messageId: string };

/** Says that it is stored: a message as it now stands in the chat, or the words for a press. */
export interface Receipt {
  readonly message?: Shown;
  readonly words?: string;
}

/** The adapter's side towards the page. A chat is the id of whoever is signed in. */
export interface WebChat {
  /** Begins with `recent`. `end` is called when Reeve stops. Returns how to leave. */
  watch(chat: string, viewer: Viewer): () => void;
  /** Throws if it was not stored. */
  take(sender: Sender, event: FromPage): Receipt;
  /** Stores a file for a message that is yet to come, and returns its reference. */
  keep(chat: string, bytes: Buffer): string;
  file(chat: string, token: string): Upload | undefined;
}

export interface Viewer {
  /** The page is in listening mode. */
  readonly listens?: boolean;
  tell(event: ToPage): void;
  /** False once they may no longer see the chat. */
  stands(): boolean;
  end(): void;
}

export interface OwnLine {
  readonly kind: "own";
  readonly id: string;
  readonly text: string;
  readonly files: readonly { name: string; size: number }[];
}

/** One of Reeve's messages, with the id of each part that was delivered. */
export interface SentLines extends Body, Pick<Outgoing, "kind" | "buttons" | "note"> {
  readonly ids: readonly string[];
  readonly redacted?: boolean;
}

/** What the brain has stored of a web chat. */
export interface WebHistory {
  /** Oldest first. */
  recent(chat: string): (OwnLine | SentLines)[];
  ownLine(chat: string, id: string): OwnLine | undefined;
  onErased(listener: () => void): void;
}
