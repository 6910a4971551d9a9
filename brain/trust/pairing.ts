/** Pairing codes: single-use, short-lived, stored hashed, and guarded against guessing. */
import { randomInt } from "node:crypto";
import type { Audit } from "../../core/audit.ts";
import { type Clock, MINUTE } from "../../core/clock.ts";
import { digestOf } from "../../core/digest.ts";
import type { Person, Role } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import type { Store } from "../../core/store.ts";
import { Guesses } from "./guesses.ts";
import type { Identity, People } from "./people.ts";

export const pairingTables = `
  CREATE TABLE pairing_codes (
    digest TEXT PRIMARY KEY,
    role TEXT NOT NULL,
    name TEXT,
    person TEXT REFERENCES people,
    issuer TEXT NOT NULL,
    expires_at INTEGER NOT NULL
  ) STRICT;
`;

export const CODE_LIFE = 10 * MINUTE;
/** No characters that are mistaken for one another. */
const ALPHABET = "23456789ABCDEFGHJKMNPQRSTVWXYZ";
/** Loose enough for a mistyped code. Two words count only in a code's own shape. */
const ATTEMPT = /^(\/start\s+)?`?([a-z\d]{2,8}-?[a-z\d]{4,8}|[a-z\d]{4} [a-z\d]{4})`?$/i;
/** Among other words, only the shape in which a code is printed counts. */
const PRINTED = new RegExp(
  `(?<![A-Za-z\\d-])[${ALPHABET}]{4}-[${ALPHABET}]{4}(?![A-Za-z\\d-])`,
  "g",
);

interface Wanted {
  readonly role?: Role;
  readonly name?: string;
}

export interface Invitation {
  readonly code: string;
  readonly role: Role;
  readonly name: string | undefined;
  readonly expiresAt: number;
}

type Redemption =
  | { readonly outcome: "paired"; readonly person: Person }
  | { readonly outcome: "wrong" | "wrong, now locked" | "locked" | "someone else's" };

interface Row {
  role: Role;
  name: string | null;
  person: string | null;
  issuer: string;
}

/** The code in a message that is nothing but an attempt at one. A plain word is not an attempt. */
export function codeIn(text: string): string | undefined {
  const [, start, word] = ATTEMPT.exec(text) ?? [];
  if (!word || !(start || /\d/.test(word) || /^[A-Z]+-[A-Z]+$/.test(word))) return undefined;
  return word.toUpperCase().replace(/[- ]/, "");
}

export function codesAmong(words: string): string[] {
  return (words.match(PRINTED) ?? []).map((code) => code.replace("-", ""));
}

function newCode(): string {
  const code = Array.from({ length: 8 }, () => ALPHABET[randomInt(ALPHABET.length)]).join("");
  return /\d/.test(code) ? code : newCode();
}

export class Pairing {
  readonly #guesses: Guesses;

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly people: People,
    private readonly audit: Audit,
  ) {
    this.#guesses = new Guesses(store, clock, "pairing");
    people.on("removed", ({ id }) => store.run("DELETE FROM pairing_codes WHERE person = ?", id));
  }

  /** A known name links one more identity. With no role and no name, the code is the owner's. */
  invite(actor: string, wanted: Wanted): Invitation {
    return this.#issue(actor, this.#meant(wanted), wanted);
  }

  /** A code that joins another account to this person. */
  link(person: Person): Invitation {
    return this.#issue(person.id, person, {});
  }

  /** A code that a group has seen could be used by anyone in it. */
  spoil(code: string): void {
    this.store.run("DELETE FROM pairing_codes WHERE digest = ?", digestOf(code));
  }

  #issue(actor: string, person: Person | undefined, wanted: Wanted): Invitation {
    const role = person?.role ?? wanted.role ?? "owner";
    const code = newCode();
    const expiresAt = this.clock.now() + CODE_LIFE;
    this.store.transaction(() => {
      this.store.run("DELETE FROM pairing_codes WHERE expires_at <= ?", this.clock.now());
      this.store.run(
        "INSERT INTO pairing_codes VALUES (?, ?, ?, ?, ?, ?)",
        digestOf(code),
        role,
        wanted.name ?? null,
        person?.id ?? null,
        actor,
        expiresAt,
      );
      this.audit.record({ actor, action: "invite", target: person?.id ?? role, outcome: role });
    });
    const name = wanted.name ?? (person && this.people.hasName(person) ? person.name : undefined);
    return { code: `${code.slice(0, 4)}-${code.slice(4)}`, role, name, expiresAt };
  }

  redeem(code: string, identity: Identity, shownName: string): Redemption {
    const target = `${identity.channel}:${identity.sender}`;
    if (this.#guesses.isLocked(target)) return { outcome: "locked" };
    const sql = "SELECT * FROM pairing_codes WHERE digest = ? AND expires_at > ?";
    const row = this.store.get<Row>(sql, digestOf(code), this.clock.now());
    const holder = this.people.identify(identity.channel, identity.sender);
    if (row && holder && !this.#mayMove(holder, row)) return { outcome: "someone else's" };
    this.spoil(code);
    const person = row && this.#admit(row, shownName);
    if (person) {
      this.people.link(person, identity);
      this.audit.record({ actor: person.id, action: "pair", target, outcome: person.role });
      return { outcome: "paired", person };
    }
    if (!this.#guesses.miss(target)) return { outcome: "wrong" };
    this.audit.record({ actor: target, action: "pair", target, outcome: "locked out" });
    return { outcome: "wrong, now locked" };
  }

  /**
   * Only a code from the machine itself moves an account from one person to another, and an owner
   * who pastes one into the wrong chat does not lose the install by it.
   */
  #mayMove(holder: Person, { issuer, role }: Row): boolean {
    return !this.people.get(issuer) && (holder.role !== "owner" || role === "owner");
  }

  /** The existing person that an invitation is for, if any. */
  #meant({ role, name }: Wanted): Person | undefined {
    const known = name === undefined ? undefined : this.people.named(name);
    if (known && role && role !== known.role) {
      throw new Problem(
        `${known.name} is already paired as ${known.role}. Leave out the role to link another ` +
          "account of theirs, or choose another name.",
        2,
      );
    }
    if (known || (role ?? "owner") !== "owner") return known;
    const [owner] = this.people.owners();
    if (!owner || name === undefined || !this.people.hasName(owner)) return owner;
    if (role) return undefined;
    throw new Problem(
      `Nobody is called ${name}, and the owner is ${owner.name}. ` +
        "To add a person, say which role: --role member, guest or owner.",
      2,
    );
  }

  #admit({ role, name, person: id }: Row, shownName: string): Person | undefined {
    // The first owner may have come in since the code was made, by the terminal or another code.
    const [owner] = role === "owner" ? this.people.owners() : [];
    const firstOwner = owner && (name === null || !this.people.hasName(owner)) ? owner : undefined;
    const existing = id ? this.people.get(id) : firstOwner;
    if (id && existing?.role !== role) return undefined;
    const person = existing
      ? this.people.christen(existing, name ?? shownName)
      : this.people.add(name ?? shownName, role);
    // Other codes for that name are now this person's, and never those of someone who took the name.
    this.store.run(
      "UPDATE pairing_codes SET person = ? WHERE person IS NULL AND role = ? AND name = ? COLLATE NOCASE",
      person.id,
      role,
      name,
    );
    return person;
  }
}
