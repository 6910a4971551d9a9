import { EventEmitter } from "node:events";
import { TERMINAL, WEB } from "../../core/channel.ts";
import type { Clock } from "../../core/clock.ts";
import type { Ability, Person, Role } from "../../core/person.ts";
import type { Store } from "../../core/store.ts";
import { freeId, freeName, tidyName } from "./names.ts";
import type { QuietHours } from "./quiet-hours.ts";

export const peopleTables = `
  CREATE TABLE people (
    id TEXT PRIMARY KEY,
    name TEXT,
    role TEXT NOT NULL,
    timezone TEXT,
    quiet_from INTEGER,
    quiet_to INTEGER,
    -- What a member may do beyond their role, as JSON.
    allowed TEXT,
    -- Who approves their actions, if they do not themselves.
    approver TEXT REFERENCES people,
    created_at INTEGER NOT NULL,
    removed_at INTEGER
  ) STRICT;
  CREATE TABLE identities (
    channel TEXT NOT NULL,
    sender TEXT NOT NULL,
    person TEXT NOT NULL REFERENCES people,
    chat TEXT NOT NULL,
    home INTEGER NOT NULL DEFAULT 0,
    UNIQUE (channel, sender)
  ) STRICT;
`;

/** An account on a channel, with the direct chat that reaches it. */
export interface Identity {
  readonly channel: string;
  readonly sender: string;
  readonly chat: string;
}

/** What the owner is called while only the terminal knows them. */
export const UNNAMED = "Owner";
interface Row {
  id: string;
  name: string | null;
  role: Role;
  timezone: string | null;
  allowed?: string | null;
  is_ward?: number;
}

const PRESENT = `SELECT id, name, role, timezone, allowed,
  EXISTS (SELECT 1 FROM supervision WHERE ward = people.id) AS is_ward
  FROM people WHERE removed_at IS NULL`;
const BY_ID = `${PRESENT} AND id = ?`;
const IN_ORDER = `${PRESENT} ORDER BY rowid`;

/** Listeners run inside the transaction that made the change. */
interface Events {
  added: [person: Person];
  removed: [person: Person];
  linked: [identity: Identity];
  unlinked: [person: Person, identity: Identity];
  role: [person: Person];
  zone: [person: string];
  /** Their quiet hours or their time zone changed. */
  hours: [person: string];
  /** Someone else now approves their actions. */
  approver: [person: string];
}

export class People extends EventEmitter<Events> {
  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly timezone: () => string,
  ) {
    super();
    // Most features have something to let go of when a person is removed.
    this.setMaxListeners(0);
  }

  get(id: string): Person | undefined {
    const row = this.store.get<Row>(BY_ID, id);
    return row && this.#person(row);
  }

  all(): Person[] {
    return this.store.all<Row>(IN_ORDER).map((row) => this.#person(row));
  }

  owners(): Person[] {
    return this.all().filter((person) => person.role === "owner");
  }

  /** The first owner, who is made if there is none yet. */
  owner(): Person {
    return this.owners()[0] ?? this.add(undefined, "owner");
  }

  named(name: string): Person | undefined {
    const wanted = tidyName(name).toLowerCase();
    return this.all().find((person) => person.name.toLowerCase() === wanted);
  }

  hasName(person: Person): boolean {
    return !!this.store.get("SELECT 1 FROM people WHERE id = ? AND name IS NOT NULL", person.id);
  }

  /** Who a sender is, by the platform's id alone. */
  identify(channel: string, sender: string): Person | undefined {
    const row = this.store.get<{ person: string }>(
      "SELECT person FROM identities WHERE channel = ? AND sender = ?",
      channel,
      sender,
    );
    if (row) return this.get(row.person);
    if (channel !== TERMINAL && channel !== WEB) return undefined;
    const person = channel === WEB ? this.get(sender) : this.owner();
    if (person) this.link(person, { channel, sender, chat: sender });
    return person;
  }

  add(name: string | undefined, role: Role): Person {
    const row = {
      id: freeId(name ?? role, (id) => !!this.store.get("SELECT 1 FROM people WHERE id = ?", id)),
      name: name === undefined ? null : this.#freeName(name),
      role,
      timezone: null,
    };
    this.store.run(
      "INSERT INTO people (id, name, role, created_at) VALUES (?, ?, ?, ?)",
      row.id,
      row.name,
      role,
      this.clock.now(),
    );
    const person = this.#person(row);
    this.emit("added", person);
    return person;
  }

  /** Names someone who has no name yet. */
  christen(person: Person, name: string): Person {
    if (this.hasName(person)) return person;
    const given = this.#freeName(name, person);
    this.store.run("UPDATE people SET name = ? WHERE id = ?", given, person.id);
    return { ...person, name: given };
  }

  link(person: Person, { channel, sender, chat }: Identity): void {
    this.store.run(
      `INSERT INTO identities (channel, sender, person, chat) VALUES (?, ?, ?, ?) ON CONFLICT DO
       UPDATE SET home = home AND person = excluded.person, person = excluded.person, chat = excluded.chat`,
      channel,
      sender,
      person.id,
      chat,
    );
    this.emit("linked", { channel, sender, chat });
  }

  /** In the order in which they were paired. */
  identities(person: string): (Identity & { home: boolean })[] {
    const sql =
      "SELECT channel, sender, chat, home FROM identities WHERE person = ? ORDER BY rowid";
    return this.store
      .all<Identity & { home: number }>(sql, person)
      .map((row) => ({ ...row, home: row.home === 1 }));
  }

  setHome(person: string, { channel, sender }: Identity): void {
    const sql = "UPDATE identities SET home = (channel = ? AND sender = ?) WHERE person = ?";
    this.store.run(sql, channel, sender, person);
  }

  unlink(person: Person, identity: Identity): void {
    const sql = "DELETE FROM identities WHERE channel = ? AND sender = ?";
    this.store.run(sql, identity.channel, identity.sender);
    this.emit("unlinked", person, identity);
  }

  /** The terminal is the first owner's, so it does not stay with someone who is no longer one. */
  setRole(person: Person, role: Role): void {
    this.store.run(
      "UPDATE people SET role = ?, approver = NULL, allowed = NULL WHERE id = ?",
      role,
      person.id,
    );
    this.store.run("DELETE FROM identities WHERE channel = ? AND person = ?", TERMINAL, person.id);
    this.emit("role", person);
  }

  /** Taking something away ends their work, like a change of role. */
  setAllowed(person: Person, allowed: readonly Ability[]): void {
    this.store.run(
      "UPDATE people SET allowed = ? WHERE id = ?",
      JSON.stringify(allowed),
      person.id,
    );
    if (person.allowed?.some((ability) => !allowed.includes(ability))) this.emit("role", person);
  }

  setTimezone(person: string, timezone: string): void {
    this.store.run("UPDATE people SET timezone = ? WHERE id = ?", timezone, person);
    this.emit("hours", person);
    this.emit("zone", person);
  }

  /** The install's zone has changed, and with it that of whoever has not set their own. */
  followTimezone(): void {
    const sql = "SELECT id FROM people WHERE timezone IS NULL";
    this.store.transaction(() => {
      for (const { id } of this.store.all<{ id: string }>(sql).filter(({ id }) => this.get(id))) {
        this.emit("hours", id);
        this.emit("zone", id);
      }
    });
  }

  quietHours(person: string): QuietHours | undefined {
    return this.store.get<QuietHours>(
      `SELECT quiet_from AS "from", quiet_to AS "to" FROM people
       WHERE id = ? AND quiet_from IS NOT NULL`,
      person,
    );
  }

  setQuietHours(person: string, hours: QuietHours | undefined): void {
    const sql = "UPDATE people SET quiet_from = ?, quiet_to = ? WHERE id = ?";
    this.store.run(sql, hours?.from ?? null, hours?.to ?? null, person);
    this.emit("hours", person);
  }

  approverOf(person: string): Person | undefined {
    const sql = "SELECT approver FROM people WHERE id = ?";
    const id = this.store.get<{ approver: string | null }>(sql, person)?.approver;
    return id ? this.get(id) : undefined;
  }

  /** Those whose actions this person approves. */
  wardsOf(approver: string): Person[] {
    const sql = `${PRESENT} AND approver = ?`;
    return this.store.all<Row>(sql, approver).map((row) => this.#person(row));
  }

  setApprover(person: string, approver: string | undefined): void {
    this.store.run("UPDATE people SET approver = ? WHERE id = ?", approver ?? null, person);
    this.emit("approver", person);
  }

  /** Their accounts become strangers'. What they stored stays, under an id that is never reused. */
  remove(person: Person): void {
    this.emit("removed", person);
    this.store.run("UPDATE people SET removed_at = ? WHERE id = ?", this.clock.now(), person.id);
    this.store.run("DELETE FROM identities WHERE person = ?", person.id);
  }

  #person(row: Row): Person {
    const { id, role } = row;
    const allowed = row.allowed ? { allowed: JSON.parse(row.allowed) as Ability[] } : {};
    return {
      id,
      role,
      name: row.name ?? UNNAMED,
      timezone: row.timezone ?? this.timezone(),
      ...allowed,
      ...(row.is_ward ? { supervised: true as const } : {}),
    };
  }

  #freeName(wanted: string, holder?: Person): string {
    return freeName(wanted, (name) => (this.named(name)?.id ?? holder?.id) !== holder?.id);
  }
}
