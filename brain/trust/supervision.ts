/** Who is sent the review of whose conversations. Nobody is supervised without being told. */
import { EventEmitter } from "node:events";
import type { Audit } from "../../core/audit.ts";
import { CODE } from "../../core/label.ts";
import { literal } from "../../core/markdown.ts";
import type { Person } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import type { Store } from "../../core/store.ts";
import type { Reach } from "../outbox/reach.ts";
import type { Conversations } from "../run/conversations.ts";
import type { People } from "./people.ts";

export const supervisionTables = `
  CREATE TABLE supervision (
    ward TEXT NOT NULL REFERENCES people,
    supervisor TEXT NOT NULL REFERENCES people,
    -- The newest step when the link was made. Only later ones are reviewed.
    step INTEGER NOT NULL,
    PRIMARY KEY (ward, supervisor)
  ) STRICT;
`;

export const WHAT_IS_REVIEWED =
  "Each night I read what you and I have written to each other, in groups too, even if you have deleted it. " +
  "If a message shows distress, pressure from others, or a risk to safety or money, I pass that message on. " +
  "I don't report swearing, secrets or awkward questions.";

export interface Link {
  readonly ward: string;
  readonly supervisor: string;
  readonly step: number;
}

/** Listeners run inside the transaction that made or ended a link. */
export class Supervision extends EventEmitter<{ changed: [link: Link] }> {
  constructor(
    private readonly parts: {
      store: Store;
      audit: Audit;
      people: People;
      reach: Reach;
      conversations: Conversations;
    },
  ) {
    super();
    const { people } = parts;
    people.on("removed", ({ id }) => {
      for (const link of [...this.over(id), ...this.by(id)]) this.#end(CODE, link, id);
    });
    people.on("role", ({ id }) => {
      const role = people.get(id)?.role;
      const links = role === "owner" ? this.over(id) : role === "guest" ? this.by(id) : [];
      for (const link of links) this.#end(CODE, link);
    });
  }

  over(ward: string): Link[] {
    return this.parts.store.all("SELECT * FROM supervision WHERE ward = ? ORDER BY rowid", ward);
  }

  by(supervisor: string): Link[] {
    const sql = "SELECT * FROM supervision WHERE supervisor = ? ORDER BY rowid";
    return this.parts.store.all(sql, supervisor);
  }

  /** Returns Markdown, as `unlink` does. */
  link(actor: string, ward: Person, supervisor: Person): string {
    const { store, audit, reach, conversations } = this.parts;
    const [name, reader] = [literal(ward.name), literal(supervisor.name)];
    if (this.over(ward.id).some((link) => link.supervisor === supervisor.id))
      return `${reader} supervises ${name} already.`;
    if (ward.role === "owner") throw new Problem("An owner can't be supervised.");
    if (supervisor.role === "guest") throw new Problem("A guest can't supervise anyone.");
    // A report that is talked over would reach the reader's own supervisor.
    if (ward.id === supervisor.id || supervisor.supervised || this.by(ward.id).length > 0)
      throw new Problem("Nobody can both supervise and be supervised. Choose someone else.");
    if (reach.chats(ward.id).length === 0)
      throw new Problem(`${name} has to be told, and has no chat with me. Pair one first.`);
    return store.transaction(() => {
      const link = store.get<Link>(
        "INSERT INTO supervision SELECT ?, ?, coalesce(max(id), 0) FROM steps RETURNING *",
        ward.id,
        supervisor.id,
      );
      conversations.endPrivate(ward.id);
      this.#tell(
        ward.id,
        `From now on ${reader} supervises your conversations with me. ${WHAT_IS_REVIEWED}\n\nNothing from before now is read. You can't have a private conversation with me, and any that was open has ended and is erased.`,
      );
      if (actor !== supervisor.id) {
        this.#tell(
          supervisor.id,
          `You now supervise ${name}, who has been told. I'll review their conversations each night, and write to you only if something is worrying.`,
        );
      }
      audit.record({ actor, action: "supervise", target: ward.id, outcome: supervisor.id });
      this.emit("changed", link as Link);
      return `${reader} now supervises ${name}, who has been told.`;
    });
  }

  unlink(actor: string, ward: Person, supervisor: string): string {
    const link = this.over(ward.id).find((each) => each.supervisor === supervisor);
    if (!link) return "That link has already ended.";
    this.parts.store.transaction(() => this.#end(actor, link));
    return `Ended, and ${literal(ward.name)} has been told.`;
  }

  #end(actor: string, link: Link, leaver?: string): void {
    const { store, audit, people } = this.parts;
    const { ward, supervisor } = link;
    const [name, reader] = [ward, supervisor].map((id) => literal(people.get(id)?.name ?? id));
    store.run("DELETE FROM supervision WHERE ward = ? AND supervisor = ?", ward, supervisor);
    const others = this.over(ward).length > 0 ? " Someone else still does." : "";
    if (ward !== leaver)
      this.#tell(ward, `${reader} no longer supervises your conversations with me.${others}`);
    if (supervisor !== leaver && supervisor !== actor)
      this.#tell(supervisor, `You no longer supervise ${name}.`);
    audit.record({ actor, action: "end supervision", target: ward, outcome: supervisor });
    this.emit("changed", link);
  }

  #tell(person: string, markdown: string): void {
    this.parts.reach.notify(person, { kind: "notice", markdown, links: [] }, { urgent: true });
  }
}
