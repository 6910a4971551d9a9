/**
 * An export: JSON Lines that begin with a heading and finish with an end mark, without which a file
 * cut short would pass for a whole one. Each line between has a `type` and a `scope`.
 */
import { z } from "zod";
import { type Person, ROLES } from "../../core/person.ts";
import { type ArchivePart, exportedLabel, exportedTime } from "../archive-part.ts";
import type { Arrival } from "../history/arrivals.ts";
import { isGroupScope, type Scope, SHARED } from "../scope.ts";
import { BadLine, type Fields, quoted, refusal } from "./json-lines.ts";

export const HEADING = "reeve-export";
export const MESSAGE = "message";
const END = "end";
const VERSION = 1;

const name = z.string().min(1);
const heading = z.object({
  people: z.array(z.object({ id: name, name, role: z.enum(ROLES) })),
});
const message = z.object({
  key: name,
  conversation: name,
  speaker: z.string(),
  text: z.string(),
  at: exportedTime.transform(Date.parse),
  label: exportedLabel,
  barred: z.boolean(),
});

export type Listed = Pick<Person, "id" | "name" | "role">;

export function* recordsOf(
  people: readonly Listed[],
  groups: readonly Scope[],
  linesOf: (scope: Scope) => Iterable<Arrival>,
  parts: readonly ArchivePart[],
): Iterable<{ type: string } & Fields> {
  const listed = people.map(({ id, name, role }) => ({ id, name, role }));
  yield { type: HEADING, version: VERSION, people: listed };
  for (const scope of [...people.map(({ id }) => id), SHARED, ...groups]) {
    for (const { key, conversation, speaker, text, at, label, barred } of linesOf(scope)) {
      const time = new Date(at).toISOString();
      yield { type: MESSAGE, scope, key, conversation, speaker, text, at: time, label, barred };
    }
    for (const part of parts) {
      // Read in one go, so that no query stays open while other work goes on.
      const records = [...part.records(scope)] as Fields[];
      for (const record of records) yield { type: part.type, scope, ...record };
    }
  }
  yield { type: END };
}

/** What has been read of one. Scopes and authors are still those of the home that wrote it. */
export class ExportFile {
  people: readonly Listed[] = [];
  readonly lines: Arrival[] = [];
  readonly records: { part: ArchivePart; scope: Scope; record: unknown; number: number }[] = [];
  #place: "before" | "inside" | "after" = "before";

  constructor(private readonly parts: readonly ArchivePart[]) {}

  take({ type, scope, ...fields }: Fields, number: number): void {
    if (this.#place === "after") throw new BadLine("comes after the end of the export.");
    if (this.#place === "before") {
      if (fields.version !== VERSION) {
        throw refusal("The file was exported by a newer Reeve. Upgrade this one first.");
      }
      this.#place = "inside";
      this.people = parsed(heading, fields).people;
    } else if (type === END) {
      this.#place = "after";
    } else if (type === MESSAGE) {
      this.lines.push({ ...parsed(message, fields), scope: this.#known(scope) });
    } else {
      const part = this.parts.find((each) => each.type === type);
      if (!part) throw new BadLine(`has the type ${quoted(type)}, which this Reeve doesn't know.`);
      this.records.push({
        part,
        scope: this.#known(scope),
        record: parsed(part.schema, fields),
        number,
      });
    }
  }

  check(): void {
    if (this.#place === "after") return;
    throw refusal("The export is cut short: its last line is missing. Copy or export it again.");
  }

  #known(scope: unknown): Scope {
    const isListed = this.people.some(({ id }) => id === scope);
    if (typeof scope === "string" && (isListed || scope === SHARED || isGroupScope(scope))) {
      return scope;
    }
    throw new BadLine(`has the scope ${quoted(scope)}, which is nobody on the first line.`);
  }
}

function parsed<Value>(schema: z.ZodType<Value>, fields: Fields): Value {
  const result = schema.safeParse(fields);
  if (result.success) return result.data;
  const { path = [], message } = result.error.issues[0] ?? {};
  throw new BadLine(`is damaged${path.length > 0 ? ` at "${path.join(".")}"` : ""}: ${message}.`);
}
