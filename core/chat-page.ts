/** The contract between the provider of web models and the browser that works their pages. */
import type { Upload } from "./channel.ts";
import type { PageProfile } from "./config-web-model.ts";

/** Its message is Markdown in Reeve's own words: what happened, and what to do. */
export class PageTrouble extends Error {
  screenshot?: Upload;

  constructor(
    readonly kind: "login" | "captcha" | "limit" | "changed" | "too-long" | "stalled" | "offline",
    message: string,
  ) {
    super(message);
  }
}

/** Finds a thread of the page again, and tells whether it still ends as it did. */
export interface Bookmark {
  readonly id: string;
  readonly address: string;
  /** The address before anything was said. A thread that is still there has none of its own. */
  readonly blank: string;
  readonly answers: number;
  /** A digest of the last of them. */
  readonly last: string;
}

export interface PageAnswer {
  /** Markdown, with each code block as it stands. */
  readonly text: string;
  /** The page still offers to go on. */
  readonly cutOff: boolean;
  readonly bookmark: Bookmark;
}

export interface ChatPage {
  begin(): Promise<void>;
  /** False if the thread is gone, or no longer ends as it did. */
  resume(bookmark: Bookmark): Promise<boolean>;
  ask(text: string): Promise<PageAnswer>;
}

export interface Watch {
  readonly signal: AbortSignal;
  /** Milliseconds for which a busy page may add nothing. */
  readonly silence: number;
}

export interface Stage {
  readonly name: string;
  readonly ok: boolean;
  /** Markdown. */
  readonly detail: string;
  /** A file's path. */
  readonly screenshot?: string;
}

/** Each site has one browser, which does one thing at a time. */
export interface ChatPages {
  /** Whatever goes wrong with the page is a `PageTrouble`, here and in `handOver`. */
  use<Result>(
    profile: PageProfile,
    watch: Watch,
    work: (page: ChatPage) => Promise<Result>,
  ): Promise<Result>;
  /** Sends one message, and stops at the first stage that fails. */
  tryOut(profile: PageProfile): Promise<Stage[]>;
  /** Opens the page for the owner, on the admin page. */
  handOver(profile: PageProfile): Promise<void>;
}
