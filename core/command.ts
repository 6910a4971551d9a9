/** The contract for what people do without a model: commands, and buttons outside cards. */
import type { Address, Button, MenuEntry } from "./channel.ts";
import type { Ability, Person } from "./person.ts";

export interface Request {
  readonly person: Person;
  /** Where it was written or pressed. */
  readonly address: Address;
  readonly audience: "private" | "group";
  /** Where the answer goes. It is a direct chat, unless the command is public. */
  readonly answerAt: Address;
  /** What follows the command's name, or the colon in the button's data. */
  readonly argument: string;
  /** The id of the message that holds the command, if the answer goes to the same chat. */
  readonly message?: string;
  /** The id of the message that it replies to. */
  readonly replyTo?: string;
}

export interface Answer {
  readonly markdown: string;
  /** The addresses in it that may be links. By default none may. */
  readonly links?: readonly string[];
  readonly buttons?: readonly Button[];
  /** Markdown that takes the place of the buttons on a channel that has none. */
  readonly withoutButtons?: string;
  /** Who fills in the outbox's `BLANK` in it, and for what. */
  readonly blank?: readonly [filler: string, id: number];
}

/** A tool call that code makes for the person, as a turn with no model. */
export interface Shortcut {
  readonly tool: string;
  readonly arguments: Readonly<Record<string, unknown>>;
  /** JSON for the tool, on how far its work has come. No model can write or read it. */
  readonly carried?: unknown;
}

/** May recognise a whole message of this person's that needs no model. */
export type Recogniser = (text: string, person: Person) => Shortcut | undefined;

export interface Command extends MenuEntry {
  readonly needs: Ability;
  /** Its answer holds nothing personal, so a group may see it. */
  readonly public?: boolean;
  /** The call that it would make, if that is all it does. A job may then run it with no model. */
  asCall?(argument: string): Shortcut | undefined;
  /**
   * Runs inside the transaction that stores the message, so it happens exactly once. It returns
   * nothing if it has answered another way, and may throw a `Problem` for the person to read.
   */
  run(request: Request): Answer | Shortcut | undefined;
}

/** Serves buttons whose data is `prefix:argument`. It must check that the person may press. */
export interface ButtonHandler {
  readonly prefix: string;
  /** Runs like a command, and returns a few plain words to show to whoever pressed. */
  press(request: Request): string;
}
