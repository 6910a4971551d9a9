/** Which version of each workflow a card has approved. Its grant is named by the file's hash. */
import type { Grants } from "../../brain/gate/grants.ts";
import { CODE, derive, type Label } from "../../core/label.ts";
import { code } from "../../core/markdown.ts";
import type { Store } from "../../core/store.ts";
import type { Destination } from "../../core/tool.ts";
import { fill, namesIn } from "../../core/variables.ts";
import type { Outings } from "./outings.ts";

const LONGEST_MESSAGE = 300;

export interface Version {
  readonly person: string;
  readonly name: string;
  readonly hash: string;
}

/** What its steps may use without asking. */
export interface Terms {
  readonly tools: readonly string[];
  readonly places: readonly Destination[];
}

export function grantOf({ person, name, hash }: Version): string {
  return `workflow ${person} ${name} ${hash}`;
}

export class Approved {
  constructor(private readonly parts: { store: Store; grants: Grants; outings: Outings }) {}

  holds(version: Version): boolean {
    const isLatest = this.#row(version.person, version.name)?.hash === version.hash;
    return isLatest && this.parts.grants.ofTask(grantOf(version)).length > 0;
  }

  /** A card doesn't clean what came from outside, and a new version may repeat the old. */
  labelOf(person: string, name: string, ...more: Label[]): Label {
    const row = this.#row(person, name);
    return derive(person, [...(row ? [JSON.parse(row.label) as Label] : []), ...more]);
  }

  add(version: Version, phrase: string | undefined, { tools, places }: Terms, label: Label): void {
    const { store, grants } = this.parts;
    const { person, name, hash } = version;
    const sql = "INSERT OR REPLACE INTO workflows VALUES (?, ?, ?, ?, ?)";
    store.run(sql, person, name, hash, phrase ?? null, JSON.stringify(label));
    const task = grantOf(version);
    const description = `the workflow ${code(name)}, version ${hash.slice(0, 8)}`;
    const targets = places.map(({ target }) => target);
    grants.endTask(task);
    grants.add(person, { person, tools, targets, description, task, expiresAt: null });
    this.sweep(person, name);
  }

  /** Its label stays, in case the file comes back. */
  withdraw(person: string, name: string): void {
    const sql = "UPDATE workflows SET hash = '', phrase = NULL WHERE person = ? AND name = ?";
    this.parts.store.run(sql, person, name);
    this.sweep(person, name);
  }

  removeAll(person: string): void {
    this.parts.store.run("DELETE FROM workflows WHERE person = ?", person);
  }

  /** An earlier version keeps its grant only while it is under way. */
  sweep(person: string, name: string): void {
    const { grants, outings } = this.parts;
    const running = outings.open(person).find((outing) => outing.name === name);
    const taskFor = (hash = "") => grantOf({ person, name, hash });
    const kept = [taskFor(this.#row(person, name)?.hash), taskFor(running?.orders.hash)];
    for (const grant of grants.of(person))
      if (grant.task?.startsWith(taskFor()) && !kept.includes(grant.task))
        grants.revoke(CODE, grant);
  }

  /** The workflows whose phrase a whole message is, the closest first. */
  saidBy(person: string, message: string): { name: string; values: string[] }[] {
    if (message.length > LONGEST_MESSAGE) return [];
    const sql = `SELECT name, phrase FROM workflows WHERE person = ? AND phrase NOTNULL
      ORDER BY instr(phrase, '{{') > 0, length(phrase) DESC`;
    return this.parts.store
      .all<{ name: string; phrase: string }>(sql, person)
      .flatMap(({ name, phrase }) => {
        const values = valuesIn(message, phrase);
        return values ? { name, values } : [];
      });
  }

  #row(person: string, name: string) {
    const sql = "SELECT hash, label FROM workflows WHERE person = ? AND name = ?";
    return this.parts.store.get<{ hash: string; label: string }>(sql, person, name);
  }
}

/** As `name=value`, if the message is the phrase. Case, spacing and a closing mark count for nothing. */
export function valuesIn(message: string, phrase: string): string[] | undefined {
  const tidy = (text: string) =>
    text
      .replace(/\s+/g, " ")
      .replaceAll("’", "'")
      .trim()
      .replace(/[.!?]$/, "");
  const parts = fill(tidy(phrase), () => "\n").split("\n");
  const pattern = parts.map((part) => part.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&")).join("(.+?)");
  const found = new RegExp(`^${pattern}$`, "iu").exec(tidy(message));
  return found ? namesIn(phrase).map((name, at) => `${name}=${found[at + 1]}`) : undefined;
}
