/**
 * The contract for steering one browser. It knows nothing of runs, cards or models. A `Problem` from
 * it is in Reeve's own words, and means that nothing was done. All else that it returns is a page's.
 */
import type { Touch } from "../../core/handed-page.ts";
import { Problem } from "../../core/problem.ts";

export const PROFILES = ["fresh", "signed-in", "chrome"] as const;
export type Profile = (typeof PROFILES)[number];

export const MAX_FILE_BYTES = 25 * 1024 * 1024;

/** The browser hung, died or was stopped, so what it was last asked may or may not have happened. */
export class BrowserLost extends Error {}

/** For work that changes nothing, where a lost browser leaves nothing in doubt. */
export function lostAsProblem(error: unknown): never {
  throw error instanceof BrowserLost ? new Problem(error.message) : error;
}

/** Finds a control again on another day, when its reference is long gone. */
export interface Landmark {
  readonly role: string;
  readonly name: string;
  /** Among those with the same role and name, from 0. */
  readonly nth?: number;
}

export interface Control extends Landmark {
  readonly ref: string;
  /** The addresses of the tab, and of the frame in it that holds the control. */
  readonly page: string;
  readonly frame: string;
  readonly kind: "field" | "password" | "file" | "list" | "link" | "submit" | "other";
  /** The words on it, which need not be its name. */
  readonly text: string;
  /** Where its link, or its form, goes. */
  readonly leadsTo?: string;
  /** `button` has the words on the one that Enter would press. */
  readonly form?: { readonly button: string; readonly takesCard: boolean };
}

export interface Line {
  readonly text: string;
  readonly ref?: string;
  readonly link?: string;
}

export interface View {
  readonly url: string;
  readonly title: string;
  readonly lines: readonly Line[];
  readonly tabs: readonly { readonly url: string; readonly current: boolean }[];
  readonly asksPassword: boolean;
  readonly hasCaptcha: boolean;
}

export type Shown = Pick<View, "url" | "lines">;

export interface Attachment {
  readonly name: string;
  readonly bytes: Uint8Array;
}

export type Step = { readonly ref: string; readonly agreed?: boolean } & (
  | { readonly kind: "click" | "download" }
  | { readonly kind: "type"; readonly text: string; readonly enter?: boolean }
  /** It goes only into a password field of that origin, and never comes back in a view. */
  | { readonly kind: "password"; readonly secret: string; readonly origin: string }
  | { readonly kind: "select"; readonly option: string }
  | { readonly kind: "upload"; readonly file: Attachment }
);

export interface Outcome {
  /** One that asks to pay or delete is accepted only in a step that was `agreed`. */
  readonly dialogs: readonly { readonly message: string; readonly accepted: boolean }[];
  readonly file?: Attachment;
  /** The control was clicked, and no file came or went. Reeve's own words, to follow "but". */
  readonly shortfall?: string;
}

export interface Touched {
  /** What was under the pointer, or had the keyboard, just before. */
  readonly control?: Control;
  /** The button that Enter in that control presses, if one is on show. */
  readonly submit?: Control;
  readonly before: Shown;
  /** What a field or list holds afterwards. Never a password. */
  readonly value?: string;
  /** Of the tab, afterwards. */
  readonly url: string;
}

export interface Driver {
  open(url: string, newTab?: boolean): Promise<void>;
  /** References are good for as long as their control stays on the page. */
  look(): Promise<View>;
  address(): Promise<string>;
  inspect(ref: string): Promise<Control>;
  find(landmark: Landmark): Promise<Control | undefined>;
  act(step: Step): Promise<Outcome>;
  /** To a control, or else to the end of the page. */
  scroll(ref?: string): Promise<void>;
  /** Tabs are counted from 0. */
  tab(index: number, close?: boolean): Promise<void>;
  /** What the window shows, as a JPEG. */
  screenshot(): Promise<Uint8Array>;
  touch(touch: Touch): Promise<Touched>;
}
