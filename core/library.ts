/**
 * A person's sequences or workflows: files in a folder of their workspace. A tool may have written
 * one, so none is trusted.
 */
import { readdirSync, rmSync } from "node:fs";
import { decodeText } from "./decode.ts";
import { explain, fingerprint, readBytes, writeAtomically } from "./disk.ts";
import { ifThere, pinned } from "./held-folder.ts";
import { isLocalOnly } from "./local-only.ts";
import { code, unmarked } from "./markdown.ts";
import type { Person, RunContext } from "./person.ts";
import { Problem } from "./problem.ts";
import type { Failure } from "./tool.ts";

const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_-]{0,39}$/u;

export interface Kind {
  /** Also its command, and in the plural its folder. */
  readonly noun: string;
  readonly extension: string;
  readonly maxBytes: number;
}

/** The part of the file tools' fence that a library needs. */
export type Locator = (
  path: string,
  use: "read",
  visitor: Pick<RunContext, "person" | "abilities">,
) => { readonly path: string; readonly inWorkspace: boolean; readonly holds: string };

export function fileOf({ noun, extension }: Kind, name: string): string {
  if (NAME.test(name)) return `${noun}s/${name}${extension}`;
  throw new Problem(`A ${noun}'s name is up to 40 letters, digits and dashes, such as weekly-tea.`);
}

/** `markdown` may quote the file, so a model gets it as outside content. */
export function refusal({ noun }: Kind, name: string, markdown: string): Failure {
  const source = { kind: noun, name };
  return { ok: false, output: { source, content: unmarked(markdown) }, shown: markdown };
}

/** Every method may throw a `Problem`, in Markdown. */
export class Library {
  constructor(
    private readonly locate: Locator,
    private readonly kind: Kind,
  ) {}

  names(person: Person): string[] {
    const { noun, extension } = this.kind;
    const { path, holds } = this.#place(person, `${noun}s`);
    return (holds === "folder" ? readdirSync(path) : [])
      .flatMap((file) => (file.endsWith(extension) ? file.slice(0, -extension.length) : []))
      .filter((name) => NAME.test(name))
      .sort();
  }

  has(person: Person, name: string): boolean {
    return this.#place(person, fileOf(this.kind, name)).holds !== "nothing";
  }

  isLocalOnly(person: Person): boolean {
    return isLocalOnly(this.#place(person, `${this.kind.noun}s`).path);
  }

  bytes(person: Person, name: string): Buffer {
    const { noun, maxBytes } = this.kind;
    const bytes = this.#at(person, name, (path) => ifThere(path, (it) => readBytes(it, maxBytes)));
    if (bytes) return bytes;
    throw new Problem(`You have no ${noun} called ${code(name)}. Send /${noun} to see yours.`);
  }

  read<Content>(person: Person, name: string, parse: (text: string) => Content) {
    const bytes = this.bytes(person, name);
    try {
      return { name, hash: fingerprint(bytes), content: parse(decodeText(bytes)) };
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      throw new Problem(`${code(fileOf(this.kind, name))} needs mending. ${error.message}`);
    }
  }

  checkFree(person: Person, name: string): void {
    if (!this.has(person, name)) return;
    throw new Problem(
      `You have a ${this.kind.noun} called ${code(name)}. Choose another name, or remove it.`,
    );
  }

  add(person: Person, name: string, bytes: Uint8Array): void {
    this.checkFree(person, name);
    this.write(person, name, bytes);
  }

  write(person: Person, name: string, bytes: Uint8Array): void {
    this.#at(person, name, (path) => pinned(path, (it) => writeAtomically(it, bytes), 0o700));
  }

  remove(person: Person, name: string): void {
    this.#at(person, name, (path) => pinned(path, (it) => rmSync(it)));
  }

  #at<Value>(person: Person, name: string, use: (path: string) => Value): Value {
    try {
      return use(this.#place(person, fileOf(this.kind, name)).path);
    } catch (error) {
      throw new Problem(explain(error));
    }
  }

  #place(person: Person, path: string) {
    const place = this.locate(path, "read", { person, abilities: [] });
    if (place.inWorkspace) return place;
    throw new Problem(`${code(path)} is a link out of your workspace. Put a copy in its place.`);
  }
}
