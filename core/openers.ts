/** The contract by which a feature reads a page or a file, behind the same guards as the tools. */
import type { ReadDocument } from "./document.ts";
import type { Outside } from "./label.ts";
import type { RunContext } from "./person.ts";
import type { Action, Failure } from "./tool.ts";

/** Nothing is read, and no traffic starts, until `perform`. */
export interface Opening extends Pick<Action, "target" | "card"> {
  perform(): Promise<Opened | Failure>;
}

export interface Opened {
  readonly ok: true;
  /** A string only says that there was nothing to read. */
  readonly output: Outside | string;
  readonly localOnly?: boolean;
}

interface PageOpening extends Opening {
  /** For a watcher. If the bytes still have the `known` digest, they are not even parsed. */
  look(known?: string | null): Promise<Look>;
}

export type Look =
  | { readonly digest: string; readonly snapshot?: Snapshot }
  /** Reeve's own sentences, which quote nothing that the server chose. */
  | { readonly problem: string };

/** All that it says is outside content. */
export type Snapshot =
  PageSnapshot | { readonly kind: "feed"; readonly items: readonly FeedItem[] };

export interface PageSnapshot {
  readonly kind: "page";
  readonly text: string;
  /** A digest of the words alone, whatever their markup, spacing and links. */
  readonly wording: string;
}

export interface FeedItem {
  readonly id: string;
  readonly title: string;
  readonly link: string;
  readonly summary: string;
}

/** A folder as it is at one moment. Its names are outside content. */
export interface Folder {
  /** As a person would write it, with any pattern. */
  readonly name: string;
  /** Of its ordinary files, apart from hidden and temporary ones. */
  readonly names: readonly string[];
  /** Those that are there and hold anything. */
  examine(names: readonly string[]): FoundFile[];
  /** Those that no program is known to have open for writing. */
  finished(files: readonly FoundFile[]): FoundFile[];
}

export interface FoundFile {
  readonly name: string;
  readonly path: string;
  /** The path as a person would write it. */
  readonly shown: string;
  readonly size: number;
  /** Differs whenever the file has changed. */
  readonly stamp: string;
}

export interface Openers {
  /** The real path of a file or folder that they may read. Throws a `Problem` that says why not. */
  place(path: string, reader: Pick<RunContext, "person" | "abilities" | "bounds">): string;
  document: ReadDocument;
  /** The path may end in a pattern such as `*.pdf`. Throws a `Problem` that says why not. */
  folder(path: string, reader: Pick<RunContext, "person" | "abilities">): Folder;
  /** With `forModel`, the result of a picture or a scan carries an image. */
  page(
    address: string,
    signal: AbortSignal,
    reader?: { readonly timezone: string; readonly forModel?: boolean },
  ): PageOpening | Failure;
  file(
    path: string,
    reader: Pick<RunContext, "person" | "abilities">,
    signal?: AbortSignal,
  ): Promise<Opening | Failure>;
}
