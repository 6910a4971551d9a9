/** The record of projects, of the chats that are bound to them, and of the work done on them. */
import { type Address, addressKey } from "../../core/channel.ts";
import type { RunContext } from "../../core/person.ts";
import { Problem, unlessProblem } from "../../core/problem.ts";
import type { Store } from "../../core/store.ts";
import type { Changes, Ground, Reader, Workbench } from "../../core/workbench.ts";

export interface Project {
  readonly name: string;
  readonly path: string;
  readonly writable: number;
  readonly checked_by: string | null;
  readonly archived: number;
}

export interface Work {
  readonly task: number;
  readonly project: string;
  /** Fixed when it began. Otherwise nothing that it changes is kept. */
  readonly writes: boolean;
  readonly coder?: string;
  /** The commit that each check's run found. */
  readonly tries?: Readonly<Record<number, string>>;
  /** Absent while there is nothing to merge. */
  readonly changes?: Pick<Changes, "branch" | "base" | "commit"> & {
    readonly isPlain: boolean;
    readonly stamp: string;
  };
  readonly merged?: { readonly into: string; readonly commit: string; readonly run: number };
}

/** A name goes into prompts and Markdown as it is, so it holds nothing but letters, digits and "-". */
export function nameFrom(written: string): string {
  const words = written
    .normalize()
    .toLowerCase()
    .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu);
  return words?.join("-") ?? "";
}

export class Register {
  constructor(private readonly parts: { store: Store; bench: Workbench }) {}

  all(): Project[] {
    return this.parts.store.all<Project>("SELECT * FROM projects ORDER BY archived, name");
  }

  get(name: string): Project | undefined {
    return this.parts.store.get<Project>("SELECT * FROM projects WHERE name = ?", name);
  }

  put({ name, path, writable, checked_by, archived }: Project): void {
    this.parts.store.run(
      `INSERT INTO projects VALUES (?, ?, ?, ?, ?) ON CONFLICT (name) DO UPDATE SET path = excluded.path,
       writable = excluded.writable, checked_by = excluded.checked_by, archived = excluded.archived`,
      ...[name, path, writable, checked_by, archived],
    );
  }

  /** The fence is asked at each use, so a grant that is taken away holds at once. */
  ground({ name, path }: Project, reader: Reader, use: "read" | "write" = "read"): Ground {
    const ground = this.parts.bench.ground(path, use, reader);
    if (ground.path === path && ground.holds !== "nothing") return ground;
    throw new Problem(`The folder of ${name} has moved or gone. Archive it, and adopt it anew.`);
  }

  /** Nothing, if they can't read it. */
  reachable(project: Project, reader: Reader): Ground | undefined {
    return unlessProblem(() => this.ground(project, reader));
  }

  /** An owner also sees one whose folder has gone, so as to archive it. */
  seenBy(reader: Reader): Project[] {
    const isOwner = reader.abilities.includes("manage") && !reader.bounds?.folders;
    return this.all().filter((project) => isOwner || this.reachable(project, reader));
  }

  /** With no name, the one that the chat is bound to, or else the only one. */
  find(name: string | undefined, asker: Reader & Pick<RunContext, "address">, archived = false) {
    const seen = this.seenBy(asker).filter((each) => archived || !each.archived);
    const wanted = nameFrom(name ?? "") || name || this.boundAt(asker.address)?.name;
    const found = seen.find((each) => (wanted ? each.name === wanted : seen.length === 1));
    if (found) return found;
    if (seen.length === 0) throw new Problem("There is no such project. /projects tells more.");
    throw new Problem(`Name one of these projects: ${seen.map((each) => each.name).join(", ")}.`);
  }

  /** A thread with no project of its own has its chat's. */
  boundAt(address: Address): Project | undefined {
    const sql = `SELECT projects.* FROM project_chats JOIN projects ON name = project
      WHERE address IN (?, ?) AND NOT archived ORDER BY length(address) DESC`;
    const chat = addressKey({ ...address, thread: undefined });
    return this.parts.store.get<Project>(sql, addressKey(address), chat);
  }

  bind(address: Address, project: string | undefined): void {
    const { store } = this.parts;
    store.run("DELETE FROM project_chats WHERE address = ?", addressKey(address));
    if (project) store.run("INSERT INTO project_chats VALUES (?, ?)", addressKey(address), project);
  }

  work(task: number): Work | undefined {
    const sql = "SELECT detail FROM project_work WHERE task = ?";
    const row = this.parts.store.get<{ detail: string }>(sql, task);
    return row && JSON.parse(row.detail);
  }

  patchOf(task: number): Buffer | undefined {
    const sql = "SELECT patch FROM project_work WHERE task = ?";
    return this.parts.store.get<{ patch: Buffer | null }>(sql, task)?.patch ?? undefined;
  }

  /** Nothing is stored for a task that has been erased meanwhile. */
  keep(work: Work, patch: Buffer | undefined): void {
    this.parts.store.run(
      "INSERT OR REPLACE INTO project_work SELECT id, ?, ?, ? FROM tasks WHERE id = ?",
      ...[work.project, JSON.stringify(work), patch ?? null, work.task],
    );
  }

  /** The newest of theirs that have changes which are not merged. */
  unmerged(person: string): Work[] {
    const sql = `SELECT detail FROM project_work JOIN tasks ON id = task WHERE person = ? AND ended_at
      AND detail -> 'changes' NOTNULL AND detail -> 'merged' ISNULL ORDER BY task DESC LIMIT 10`;
    const rows = this.parts.store.all<{ detail: string }>(sql, person);
    return rows.map(({ detail }) => JSON.parse(detail));
  }

  forget(person: string): void {
    const sql = "DELETE FROM project_work WHERE task IN (SELECT id FROM tasks WHERE person = ?)";
    this.parts.store.run(sql, person);
  }
}
