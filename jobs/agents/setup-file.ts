/**
 * An agent's setup as one file. What is in force is in the database: the file is a copy, where no
 * tool can write, and an edit of it is only a wish until it is loaded.
 */
import { existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { decodeText } from "../../core/decode.ts";
import { explain, makeFolder, readBytes, writeAtomically } from "../../core/disk.ts";
import { parseFrontMatter } from "../../core/front-matter.ts";
import type { Home } from "../../core/home.ts";
import type { Log } from "../../core/log.ts";
import { code, literal } from "../../core/markdown.ts";
import { nearest } from "../../core/nearest.ts";
import { Problem } from "../../core/problem.ts";
import { shorten } from "../../core/words.ts";
import { BLANK, hashOf, KEYS, type Setup, shortHashOf } from "./policy.ts";
import { type Wishes, wishes } from "./wishes.ts";

const MAX_BYTES = 64 * 1024;

export function writeSetup(name: string, setup: Setup): string {
  const fields = KEYS.map((key) => [key, setup[key]]);
  const heading = `# A copy of policy ${shortHashOf(setup)}. An edit counts only once you send: /agents ${name} load\n`;
  return heading + stringify(Object.fromEntries(fields), { lineWidth: 0 });
}

/** A key that is left out or empty grants nothing. One fault refuses the whole file. */
export function readSetup(text: string): Required<Wishes> {
  const { fields } = parseFrontMatter({ yaml: text, line: 1, body: "" });
  const lineOf = (key: unknown) =>
    text.split("\n").findIndex((line) => line.replace(/^["']/, "").startsWith(String(key))) + 1;
  const fault = (key: unknown, why: string) =>
    new Problem(
      `${lineOf(key) > 0 ? `Line ${lineOf(key)}: ` : ""}${code(shorten(String(key), 40))} ${why}`,
    );
  if (Object.keys(fields).length === 0) throw new Problem("It is empty.");
  const given: Record<string, unknown> = { ...BLANK };
  for (const [key, value] of Object.entries(fields)) {
    const known = KEYS.find((each) => each === key);
    if (!known) {
      const meant = nearest(key, KEYS);
      const hint = meant ? `Did you mean ${code(meant)}?` : `The keys are ${KEYS.join(", ")}.`;
      throw fault(key, `is not a key of a setup. ${hint}`);
    }
    if (value === null) continue;
    const isList = Array.isArray(BLANK[known]) && typeof value === "string";
    given[key] = isList ? (value.match(/[^\s,][^,]*/g) ?? []).map((each) => each.trim()) : value;
  }
  const word = typeof given.autonomy === "object" ? "" : String(given.autonomy).trim();
  const autonomy = /^(?:yes|true)$/i.test(word);
  if (!autonomy && !/^(?:no|false)$/i.test(word))
    throw fault("autonomy", "must be plainly `yes` or `no`.");
  const { data, error } = wishes.safeParse({ ...given, autonomy });
  if (data) return data as Required<Wishes>;
  const [issue] = error.issues;
  throw fault(issue?.path[0], `can't be that. ${literal(issue?.message ?? "")}.`);
}

export class SetupFiles {
  constructor(private readonly parts: { home: Home; log: Log }) {}

  pathOf(person: string, name: string): string {
    return join(this.#folderOf(person), `${name}.yaml`);
  }

  read(person: string, name: string): Required<Wishes> {
    const path = this.pathOf(person, name);
    try {
      const bytes = readBytes(path, MAX_BYTES);
      if (!bytes) throw new Problem("There is no such file.");
      return readSetup(decodeText(bytes));
    } catch (error) {
      const why = explain(error).replace(/(its) front matter/i, "$1 text");
      throw new Problem(`I took nothing from ${code(path)}, so it grants nothing. ${why}`);
    }
  }

  /** Whether it says anything other than this setup. */
  differs(person: string, name: string, setup: Setup | undefined): boolean {
    if (!existsSync(this.pathOf(person, name))) return false;
    try {
      return !setup || hashOf(this.read(person, name) as Setup) !== hashOf(setup);
    } catch {
      return true;
    }
  }

  /** Without `after` the file goes. An edit by hand is set aside, and never written over. */
  put(person: string, name: string, before: Setup | undefined, after: Setup | undefined): void {
    const path = this.pathOf(person, name);
    this.#quietly(() => {
      if (existsSync(path) && !this.differs(person, name, after)) return;
      if (this.differs(person, name, before)) renameSync(path, `${path}.edited`);
      if (!after) return rmSync(path, { force: true });
      makeFolder(dirname(path), 0o700);
      writeAtomically(path, Buffer.from(writeSetup(name, after)), 0o600);
    });
  }

  /** After a restore, or a crash between a change and its copy, the file may be gone or out of date. */
  ensure(person: string, name: string, setup: Setup): void {
    const path = this.pathOf(person, name);
    try {
      const copied = existsSync(path) ? (this.read(person, name) as Setup) : undefined;
      if (!copied || readFileSync(path, "utf8") === writeSetup(name, copied))
        this.put(person, name, copied, setup);
    } catch {
      // Then it is an edit, and `/agents` says so.
    }
  }

  removeAll(person: string): void {
    this.#quietly(() => rmSync(this.#folderOf(person), { recursive: true, force: true }));
  }

  #folderOf(person: string): string {
    return join(this.parts.home.root, "agents", person);
  }

  #quietly(write: () => void): void {
    try {
      write();
    } catch (err) {
      this.parts.log.error({ err }, "an agent's setup file cannot be written");
    }
  }
}
