/** Everyone's mailboxes and calendars. Their credentials are secrets, outside the database. */
import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import type { Audit } from "./audit.ts";
import { referencesIn } from "./config-schema.ts";
import type { Connector, ConnectorKind } from "./connector.ts";
import { HIDDEN } from "./credentials.ts";
import { literal } from "./markdown.ts";
import { Problem } from "./problem.ts";
import { checkSecret, type Secrets, SHORTEST_MASKED, spellings } from "./secrets.ts";
import type { Store } from "./store.ts";

export const connectorTables = `
  CREATE TABLE connectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person TEXT NOT NULL REFERENCES people,
    name TEXT NOT NULL COLLATE NOCASE,
    local_only INTEGER NOT NULL,
    settings TEXT NOT NULL,
    UNIQUE (person, name)
  ) STRICT;
`;

const MOST_FOR_ONE = 20;
const SECRET = "secret:";

interface Row {
  id: number;
  person: string;
  name: string;
  local_only: number;
  settings: string;
}

/** Credentials as a person typed them, by the references that stand for them. */
export class Credentials extends Map<string, string> {
  /** Nobody chooses a reference, so nobody can have another's secret sent to their own server. */
  refer(value: string): string {
    const reference = `${SECRET}account-${randomBytes(8).toString("hex")}`;
    this.set(reference, value);
    checkSecret(nameOf(reference), value);
    return reference;
  }

  mask(text: string): string {
    const forms = [...this.values()]
      .flatMap(spellings)
      .filter((form) => form.length >= SHORTEST_MASKED);
    return forms.reduce((masked, form) => masked.replaceAll(form, HIDDEN), text);
  }
}

/** Each event comes within the transaction that makes the change. */
export class Connectors extends EventEmitter<{
  saved: [connector: Connector];
  removed: [connector: Connector];
}> {
  constructor(private readonly parts: { store: Store; audit: Audit; secrets: Secrets }) {
    super();
  }

  all(): Connector[] {
    return this.parts.store.all<Row>("SELECT * FROM connectors ORDER BY id").map(parse);
  }

  /** Oldest first. With no kind named, of every kind. */
  of<Kind extends ConnectorKind>(person: string, ...kinds: Kind[]): Connector<Kind>[] {
    const sql = "SELECT * FROM connectors WHERE person = ? ORDER BY id";
    const wanted = (each: Connector): boolean =>
      kinds.length === 0 || kinds.some((kind) => kind === each.kind);
    return this.parts.store.all<Row>(sql, person).map(parse).filter(wanted) as Connector<Kind>[];
  }

  /** Throws a `Problem` if it could not be saved, so that this is known before it is tried. */
  checkRoomFor({ id, person, name }: Connector): void {
    const others = this.of(person).filter((each) => each.id !== id);
    if (others.some((each) => each.name.toLowerCase() === name.toLowerCase()))
      throw new Problem(`You already have an account named ${literal(name)}. Choose another name.`);
    if (others.length >= MOST_FOR_ONE)
      throw new Problem(`You can have ${MOST_FOR_ONE} accounts. Remove one first.`);
  }

  /** Adds it if its id is 0, and otherwise puts it in the place of the person's own with that id. */
  save(connector: Connector, credentials = new Credentials()): Connector {
    const { store, secrets } = this.parts;
    const { id, person, name, localOnly, ...settings } = connector;
    const before = this.of(person).find((each) => each.id === id);
    if (id !== 0 && !before) throw new Problem("That account has been removed.");
    this.checkRoomFor(connector);
    for (const [reference, value] of credentials) secrets.set(nameOf(reference), value);
    return store.transaction(() => {
      const row = store.get<Row>(
        `INSERT INTO connectors VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
         SET name = excluded.name, local_only = excluded.local_only, settings = excluded.settings
         RETURNING *`,
        id || null,
        person,
        name,
        Number(localOnly),
        JSON.stringify(settings),
      );
      const saved = parse(row as Row);
      this.#record(saved, localOnly ? "saved, local only" : "saved");
      if (before) this.#dropSecrets(before, saved);
      this.emit("saved", saved);
      return saved;
    });
  }

  /** Stores a credential's successor. False if no account has that credential, as it isn't saved yet. */
  renew(reference: string, value: string): boolean {
    const inUse = this.all().some((each) => credentialsOf(each).includes(reference));
    if (inUse) this.parts.secrets.rotate(nameOf(reference), value);
    return inUse;
  }

  remove(connector: Connector): void {
    const { store } = this.parts;
    store.transaction(() => {
      this.emit("removed", connector);
      store.run("DELETE FROM connectors WHERE id = ?", connector.id);
      this.#record(connector, "removed");
      this.#dropSecrets(connector);
    });
  }

  #record({ person, kind, id }: Connector, outcome: string): void {
    this.parts.audit.record({ actor: person, action: "account", target: `${kind} ${id}`, outcome });
  }

  #dropSecrets(old: Connector, successor?: Connector): void {
    const { store, secrets } = this.parts;
    const kept = successor ? credentialsOf(successor) : [];
    for (const reference of credentialsOf(old).filter((each) => !kept.includes(each)))
      store.afterCommit(() => secrets.remove(nameOf(reference)));
  }
}

/** A user name may look like a reference too, so only the fields for credentials are read. */
function credentialsOf(connector: Connector): string[] {
  if (connector.kind === "feed") return [connector.url];
  if (connector.kind === "caldav") return [connector.password];
  const { imap, smtp, oauth } = connector;
  return referencesIn([imap.password, smtp.password, oauth?.clientSecret, oauth?.refreshToken]);
}

function nameOf(reference: string): string {
  return reference.slice(SECRET.length);
}

function parse({ id, person, name, local_only, settings }: Row): Connector {
  return { ...JSON.parse(settings), id, person, name, localOnly: local_only === 1 };
}
