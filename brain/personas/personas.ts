/** Named instructions with their own limit on tools. A person has their own; the owner writes shared ones. */
import { z } from "zod";
import { code } from "../../core/markdown.ts";
import { nearest } from "../../core/nearest.ts";
import type { RunContext } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import type { Store } from "../../core/store.ts";
import { type Catalogue, narrow, toolsNamed } from "../../core/tool-limits.ts";
import { count } from "../../core/words.ts";
import type { ArchivePart } from "../../memory/archive-part.ts";
import { type Scope, SHARED } from "../../memory/scope.ts";
import type { Venue } from "../run/conversations.ts";

export const personaTables = `
  CREATE TABLE personas (
    scope TEXT NOT NULL,
    name TEXT NOT NULL,
    instructions TEXT NOT NULL,
    -- Names of tools and sets, as JSON. NULL sets no limit.
    tools TEXT,
    PRIMARY KEY (scope, name)
  ) STRICT, WITHOUT ROWID;
`;

/** They are in every prompt, and must leave a small window room for the conversation. */
export const MAX_INSTRUCTIONS = 2000;
const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_-]{0,31}$/u;
export const OFF = /^(off|none|default)$/i;
const VERBS = /^(set|tools|show|delete|list)$/;

const personaSchema = z.object({
  name: z.string().regex(NAME),
  instructions: z.string().min(1).max(MAX_INSTRUCTIONS),
  tools: z.array(z.string()).optional(),
});

export type Persona = z.output<typeof personaSchema> & { readonly scope: Scope };
type Place = Pick<Persona, "scope" | "name">;
type Row = Omit<Persona, "tools"> & { tools: string | null };

/** As a person writes it, and as a conversation keeps it. */
export function titleOf({ scope, name }: Place): string {
  return scope === SHARED ? `${SHARED}/${name}` : name;
}

export class Personas {
  /** For a persona that has been made an agent: what keeps a conversation to its policy. */
  policyOf: (place: Place) => ((context: RunContext) => RunContext) | undefined = () => undefined;

  constructor(
    private readonly store: Store,
    private readonly catalogue: () => Catalogue,
  ) {}

  /** Copied into the context, so that neither an edit nor a restart changes a run midway. */
  bind(context: RunContext): RunContext {
    const persona = this.#usable(context).find((each) => titleOf(each) === context.persona);
    if (!persona) return { ...context, persona: undefined };
    const policy = this.policyOf(persona);
    if (policy) return policy(context);
    const limit = persona.tools && toolsNamed(persona.tools, this.catalogue()).tools;
    return narrow({ ...context, instructions: persona.instructions }, limit);
  }

  /** Their own come first. */
  of(person: string): Persona[] {
    return [...this.#in(person), ...this.#in(SHARED)];
  }

  find(person: string, written: string): Persona {
    const all = this.of(person);
    const wanted = spelling(written);
    const found = all.find((each) => titleOf(each) === wanted || each.name === wanted);
    if (found) return found;
    const meant = nearest(wanted, all.map(titleOf));
    const hint = meant ? `Did you mean ${code(meant)}?` : "Send /persona to see them all.";
    throw new Problem(`There's no persona of that name. ${hint}`);
  }

  /** What a conversation there would take on for this word. Nothing, for "off". */
  choose({ person, audience }: Venue, written: string): Persona | undefined {
    if (audience === "group" && person.role !== "owner") {
      throw new Problem("Only the owner can change a group's persona.");
    }
    if (OFF.test(written)) return undefined;
    const { name, ...persona } = this.find(person.id, written);
    if (audience === "private") return { name, ...persona };
    const shared = this.get({ scope: SHARED, name });
    if (shared) return shared;
    throw new Problem(
      `That persona is private, so a group can't have it. Make one with ${code(`/persona set shared/${name}: …`)}.`,
    );
  }

  /** Where this person may write a persona of that name. */
  placeFor({ person }: Pick<Venue, "person">, written: string): Place {
    const [, shared, name = ""] = /^(shared\/)?(.*)$/s.exec(spelling(written)) ?? [];
    if (shared && person.role !== "owner") {
      throw new Problem("Only the owner can change a shared persona.");
    }
    if (!NAME.test(name)) throw new Problem("A persona's name is one word of up to 32 letters.");
    if (OFF.test(name) || VERBS.test(name)) {
      throw new Problem(`/persona has its own use for ${code(name)}. Choose another name.`);
    }
    const place = { scope: shared ? SHARED : person.id, name };
    if (!this.policyOf(place)) return place;
    throw new Problem(
      `That persona is an agent, and changes only with its setup. See ${code(`/agents ${name}`)}.`,
    );
  }

  /** "all" lifts the limit, and "none" leaves no tool. */
  limitFrom(written: readonly string[]): string[] | undefined {
    const names = written.flatMap((each) => each.toLowerCase().match(/[^\s,]+/g) ?? []);
    if (names.join() === "all") return undefined;
    if (names.join() === "none") return [];
    const catalogue = this.catalogue();
    const [unknown] = toolsNamed(names, catalogue).unknown;
    if (unknown === undefined) return [...new Set(names)];
    const sets = [...new Set(catalogue.map(({ set }) => set))];
    const meant = nearest(unknown, [...catalogue.map(({ name }) => name), ...sets]);
    const hint = meant ? `Did you mean ${code(meant)}?` : `The sets are ${sets.join(", ")}.`;
    throw new Problem(`There's no tool or set called ${code(unknown.slice(0, 50))}. ${hint}`);
  }

  checked(persona: Persona): Persona {
    if (personaSchema.safeParse(persona).success) return persona;
    throw new Problem(
      `A persona needs instructions, of up to ${count(MAX_INSTRUCTIONS, "character")}.`,
    );
  }

  get({ scope, name }: Place): Persona | undefined {
    return this.#in(scope).find((each) => each.name === name);
  }

  save({ scope, name, instructions, tools }: Persona): void {
    const sql = "INSERT OR REPLACE INTO personas VALUES (?, ?, ?, ?)";
    this.store.run(sql, scope, name, instructions, tools ? JSON.stringify(tools) : null);
  }

  remove({ scope, name }: Place): void {
    this.store.run("DELETE FROM personas WHERE scope = ? AND name = ?", scope, name);
  }

  archivePart(): ArchivePart<z.output<typeof personaSchema>> {
    return {
      type: "persona",
      schema: personaSchema,
      records: (scope) => this.#in(scope).map(({ scope, ...record }) => record),
      restore: (scope, record) => {
        if (this.get({ scope, name: record.name })) return false;
        this.save({ ...record, scope });
        return true;
      },
    };
  }

  /** A group sees the answer, so nothing private may shape it. */
  #usable({ person, audience, abilities, persona }: RunContext): Persona[] {
    if (persona === undefined) return [];
    if (audience === "group") return this.#in(SHARED);
    return abilities.includes("memory") ? this.of(person.id) : [];
  }

  #in(scope: Scope): Persona[] {
    return this.store
      .all<Row>("SELECT * FROM personas WHERE scope = ? ORDER BY name", scope)
      .map((row) => ({ ...row, tools: row.tools ? JSON.parse(row.tools) : undefined }));
  }
}

function spelling(written: string): string {
  return written.trim().normalize("NFC").toLowerCase();
}
