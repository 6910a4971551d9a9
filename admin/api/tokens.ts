/** Who may use the API. A token is shown once, and stored hashed. */
import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import type { People } from "../../brain/trust/people.ts";
import type { Audit } from "../../core/audit.ts";
import { type Clock, DAY, MINUTE } from "../../core/clock.ts";
import { digestOf } from "../../core/digest.ts";
import { code } from "../../core/markdown.ts";
import type { Person } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import type { Store } from "../../core/store.ts";

export const tokenTables = `
  CREATE TABLE api_tokens (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest TEXT NOT NULL UNIQUE,
    person TEXT NOT NULL REFERENCES people,
    name TEXT NOT NULL COLLATE NOCASE,
    -- Set if a program writes its requests, so that none of them is the person's own words.
    agent INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    used_at INTEGER,
    UNIQUE (person, name)
  ) STRICT;
  CREATE TABLE api_requests (
    run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    token INTEGER NOT NULL REFERENCES api_tokens ON DELETE CASCADE,
    key TEXT,
    -- Digests: of the messages, of the system messages alone, and of the talk with its answer.
    asked TEXT NOT NULL,
    -- NULL if code answered without taking in what came with the words.
    setting TEXT,
    told TEXT,
    -- Who got the answer: the client or the chat.
    taker TEXT,
    at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX api_requests_by_time ON api_requests (token, at);
  CREATE INDEX api_requests_by_talk ON api_requests (told);
`;

export const USUAL_DAYS = 90;
export const MAX_DAYS = 3650;
const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N} _.-]{0,59}$/u;

export interface Token {
  readonly id: number;
  readonly person: string;
  readonly name: string;
  readonly agent: number;
  readonly created_at: number;
  readonly expires_at: number;
  readonly used_at: number | null;
}

export interface Bearer {
  readonly token: Token;
  readonly person: Person;
}

/** The listener runs in the transaction that revokes it, while the token is still there. */
export class Tokens extends EventEmitter<{ revoking: [token: Token] }> {
  constructor(
    private readonly parts: { store: Store; clock: Clock; audit: Audit; people: People },
  ) {
    super();
    const { store, people } = parts;
    people.on("removed", ({ id }) => store.run("DELETE FROM api_tokens WHERE person = ?", id));
  }

  create(
    actor: string,
    person: Person,
    wanted: { name: string; days?: number; agent?: boolean },
  ): Token & { secret: string } {
    const { store, clock, audit } = this.parts;
    const { days = USUAL_DAYS, agent = false } = wanted;
    const name = wanted.name.normalize().trim();
    if (!NAME.test(name))
      throw new Problem(
        "Name it with up to 60 letters, digits, spaces, dots or dashes, such as `editor`.",
      );
    if (!Number.isInteger(days) || days < 1 || days > MAX_DAYS)
      throw new Problem(`A token lasts a whole number of days, from 1 to ${MAX_DAYS}.`);
    const secret = `reeveapi_${randomBytes(24).toString("hex")}`;
    return store.transaction(() => {
      const earlier = this.named(person, name);
      if (earlier && this.isExpired(earlier)) this.revoke(actor, earlier);
      else if (earlier)
        throw new Problem(
          `There is a token called ${code(name)} already. Revoke it, or choose another name.`,
        );
      const token = store.get<Token>(
        "INSERT INTO api_tokens VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL) RETURNING *",
        digestOf(secret),
        person.id,
        name,
        Number(agent),
        clock.now(),
        clock.now() + days * DAY,
      );
      audit.record({
        actor,
        action: "create token",
        target: `${person.id}/${name}`,
        outcome: "done",
      });
      return { ...(token as Token), secret };
    });
  }

  all(): Token[] {
    return this.parts.store.all<Token>("SELECT * FROM api_tokens ORDER BY id");
  }

  get(id: number): Token | undefined {
    return this.parts.store.get<Token>("SELECT * FROM api_tokens WHERE id = ?", id);
  }

  named(person: Person, name: string): Token | undefined {
    const sql = "SELECT * FROM api_tokens WHERE person = ? AND name = ?";
    return this.parts.store.get<Token>(sql, person.id, name.normalize().trim());
  }

  isExpired({ expires_at }: Token): boolean {
    return expires_at <= this.parts.clock.now();
  }

  revoke(actor: string, token: Token): void {
    const { store, audit } = this.parts;
    store.transaction(() => {
      this.emit("revoking", token);
      store.run("DELETE FROM api_tokens WHERE id = ?", token.id);
      const target = `${token.person}/${token.name}`;
      audit.record({ actor, action: "revoke token", target, outcome: "done" });
    });
  }

  /** The person is read afresh each time, so a change of role holds at once. */
  bearer(secret: string): Bearer | "off" | "wrong" | "expired" {
    const { store, clock, people } = this.parts;
    const token = store.get<Token>("SELECT * FROM api_tokens WHERE digest = ?", digestOf(secret));
    const person = token && people.get(token.person);
    if (!person) return store.get("SELECT 1 FROM api_tokens") ? "wrong" : "off";
    if (this.isExpired(token)) return "expired";
    if (clock.now() - (token.used_at ?? 0) >= MINUTE)
      store.run("UPDATE api_tokens SET used_at = ? WHERE id = ?", clock.now(), token.id);
    return { token, person };
  }
}
