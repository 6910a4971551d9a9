/** Who is signed in to the admin page. A link works once, and becomes a session. Both are stored hashed. */
import { createHmac, randomBytes } from "node:crypto";
import type { People } from "../../brain/trust/people.ts";
import type { Audit } from "../../core/audit.ts";
import { type Clock, DAY, MINUTE } from "../../core/clock.ts";
import { digestOf } from "../../core/digest.ts";
import type { Person } from "../../core/person.ts";
import type { Store } from "../../core/store.ts";
import { shorten } from "../../core/words.ts";

export const signInTables = `
  CREATE TABLE sign_ins (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    -- NULL for a link from the machine itself that was made before there was an owner.
    person TEXT REFERENCES people,
    browser TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
  ) STRICT;
`;

export const SIGN_IN = "/sign-in";
export const LINK_LIFE = 10 * MINUTE;
export const SESSION_LIFE = 7 * DAY;

/** A link that was `sent` may be opened by a scanner first, so it is spent only by a press. */
type LinkKind = "printed" | "sent";

interface Session {
  readonly id: number;
  readonly person: string;
  readonly browser: string;
  readonly created_at: number;
  readonly expires_at: number;
}

export class SignIns {
  readonly #key = randomBytes(32);

  constructor(
    private readonly parts: { store: Store; clock: Clock; audit: Audit; people: People },
  ) {
    const { store, people } = parts;
    people.on("removed", ({ id }) => store.run("DELETE FROM sign_ins WHERE person = ?", id));
  }

  /** Returns the link's token. Without a person it is for the owner, whom using it makes if need be. */
  link(kind: LinkKind, person?: Person): string {
    return this.#add(kind, person ?? this.parts.people.owners()[0], "", LINK_LIFE).token;
  }

  /** Returns the id of a link that opens nothing until `tokenToSend` is asked for it. */
  linkToSend(person: Person): number {
    return this.#add("sent", person, "", LINK_LIFE).id;
  }

  /** Each attempt to send gets the same token, until a restart. A spent or revoked link stays so. */
  tokenToSend(id: number): string {
    const token = createHmac("sha256", this.#key).update(String(id)).digest("hex");
    const sql = "UPDATE sign_ins SET digest = ? WHERE id = ? AND kind = 'sent'";
    this.parts.store.run(sql, digestOf(token), id);
    return token;
  }

  kindOf(token: string): LinkKind | undefined {
    return this.#find<{ kind: LinkKind }>(token, "kind <> 'session'")?.kind;
  }

  /** Spends the link, and returns the session's token. */
  redeem(token: string, browser: string): string | undefined {
    const { store, audit, people } = this.parts;
    return store.transaction(() => {
      const link = this.#find<{ id: number; person: string | null }>(token, "kind <> 'session'");
      if (!link) return undefined;
      store.run("DELETE FROM sign_ins WHERE id = ?", link.id);
      const person = link.person ? people.get(link.person) : people.owner();
      if (!person || !maySignIn(person)) return undefined;
      audit.record({ actor: person.id, action: "sign in", target: "admin page", outcome: "done" });
      return this.#add("session", person, shorten(browser, 60), SESSION_LIFE).token;
    });
  }

  /** The role is read afresh each time, so a change to it holds at once. */
  holder(token: string): { session: number; person: Person } | undefined {
    const session = this.#find<Session>(token, "kind = 'session'");
    const person = session && this.parts.people.get(session.person);
    return person && maySignIn(person) ? { session: session.id, person } : undefined;
  }

  sessions(): Session[] {
    const sql = "SELECT * FROM sign_ins WHERE kind = 'session' AND expires_at > ? ORDER BY id DESC";
    return this.parts.store.all<Session>(sql, this.parts.clock.now());
  }

  revoke(actor: string, id: number): void {
    this.#revoke(actor, "id = ?", id);
  }

  /** Unused links too, of one person or of everyone. Returns how many sessions ended. */
  revokeAll(actor: string, person?: Person): number {
    const ended = this.sessions().filter((each) => !person || each.person === person.id);
    this.#revoke(actor, "person IS coalesce(?, person)", person?.id ?? null);
    return ended.length;
  }

  #revoke(actor: string, which: string, value: string | number | null): void {
    const { store, audit } = this.parts;
    store.transaction(() => {
      store.run(`DELETE FROM sign_ins WHERE ${which}`, value);
      audit.record({ actor, action: "sign out", target: "admin page", outcome: "done" });
    });
  }

  #find<Row>(token: string, which: string): Row | undefined {
    const sql = `SELECT * FROM sign_ins WHERE digest = ? AND expires_at > ? AND ${which}`;
    return this.parts.store.get<Row>(sql, digestOf(token), this.parts.clock.now());
  }

  #add(
    kind: LinkKind | "session",
    person: Person | undefined,
    browser: string,
    life: number,
  ): { id: number; token: string } {
    const { store, clock } = this.parts;
    const token = randomBytes(32).toString("base64url");
    const now = clock.now();
    const id = store.transaction(() => {
      store.run("DELETE FROM sign_ins WHERE expires_at <= ?", now);
      const sql = "INSERT INTO sign_ins VALUES (NULL, ?, ?, ?, ?, ?, ?)";
      return store.insert(sql, digestOf(token), kind, person?.id ?? null, browser, now, now + life);
    });
    return { id, token };
  }
}

function maySignIn({ role }: Person): boolean {
  return role !== "guest";
}
