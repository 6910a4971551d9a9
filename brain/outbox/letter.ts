/** What can be put in the outbox, and how far it has come. */
import type { Address, Body, Button, Outgoing } from "../../core/channel.ts";

export interface Post extends Body {
  readonly to: Address;
  readonly kind: Outgoing["kind"];
  readonly buttons?: readonly Button[];
  /** Markdown that takes the place of the buttons on a channel that has none. */
  readonly withoutButtons?: string;
  /** The platform's id for the message that this answers. */
  readonly answers?: string;
  /** A run's reply takes the place of its preview. */
  readonly run?: number;
  readonly decision?: number;
  /** The person whom it is for, if any chat of theirs will do when this one is down. */
  readonly reader?: string;
  /** It waits for its own chat, even though it has a reader. */
  readonly stays?: boolean;
  /** It is never passed on by mail. */
  readonly unmailed?: boolean;
  /** The message that this is a copy of, in another chat. */
  readonly original?: number;
  /** Who fills in its `BLANK`, and for what. */
  readonly blank?: readonly [filler: string, id: number];
  /** The note that has since taken the place of its buttons. */
  readonly sealed?: string;
  /** It holds nothing of anyone's, so any server may turn it into speech. */
  readonly public?: boolean;
  /** Whether it may hold others' words, where having a list of `links` is no guide to that. */
  readonly foreign?: boolean;
  /** Overrides how its reader has chosen to be answered. */
  readonly aloud?: "whole" | "never";
  /** It shows what was heard in a recording. If it is `held`, it heads the next message there. */
  readonly transcript?: boolean;
}

export type Written = Post & { readonly key: string };

/** What a row asks of the courier. */
export type Letter =
  | Written
  /** Replaces the buttons of an earlier message with a note, or adds the note if it stays `open`. */
  | {
      readonly kind: "seal";
      readonly to: Address;
      readonly message: number;
      readonly note: string;
      readonly open?: true;
    }
  /** Removes a preview that no reply took the place of. */
  | { readonly kind: "retract"; readonly to: Address; readonly run: number };

export type Delivery = "held" | "pending" | "sent" | "unconfirmed" | "failed" | "dropped";
