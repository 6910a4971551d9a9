/** All that an agent keeps from one wake to the next. Each entry has the label of whatever led to it. */
import type { Clock } from "../../core/clock.ts";
import { derive, isOutside, type Label, MODEL, type Source } from "../../core/label.ts";
import type { Store } from "../../core/store.ts";
import { tokensIn, within } from "../../core/tokens.ts";
import { moment } from "../../core/words.ts";

export const KINDS = ["subgoals", "notes", "journal"] as const;
type Kind = (typeof KINDS)[number];

const JOURNAL_KEPT = 500;

export interface Written {
  readonly id: number;
  readonly topic: string | null;
  readonly text: string;
  readonly label: Label;
  readonly at: number;
  readonly run: number | null;
}

export class Notebook {
  constructor(private readonly parts: { store: Store; clock: Clock }) {}

  /** Newest first. */
  read(agent: number, kind: Kind, limit = JOURNAL_KEPT): Written[] {
    const sql = "SELECT * FROM agent_entries WHERE agent = ? AND kind = ? ORDER BY id DESC LIMIT ?";
    return this.parts.store
      .all<Omit<Written, "label"> & { label: string }>(sql, agent, kind, limit)
      .map((row) => ({ ...row, label: JSON.parse(row.label) as Label }));
  }

  add(
    agent: number,
    kind: Kind,
    entry: Pick<Written, "text" | "label" | "run"> & { topic?: string },
  ): void {
    const { store, clock } = this.parts;
    const { topic = null, text, label, run } = entry;
    store.run(
      "INSERT OR REPLACE INTO agent_entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
      ...[agent, kind, topic, text, JSON.stringify(label), clock.now(), run],
    );
    store.run(
      `DELETE FROM agent_entries WHERE id IN (SELECT id FROM agent_entries
         WHERE agent = ? AND kind = ? ORDER BY id DESC LIMIT -1 OFFSET ${JOURNAL_KEPT})`,
      ...[agent, kind],
    );
  }

  remove({ id }: Written): void {
    this.parts.store.run("DELETE FROM agent_entries WHERE id = ?", id);
  }

  matching(agent: number, matches: (text: string) => boolean): Written[] {
    return KINDS.flatMap((kind) => this.read(agent, kind)).filter(({ topic, text }) =>
      matches(`${topic ?? ""} ${text}`),
    );
  }

  /** The newest entries that fit, with the label of just those. Nothing, if there are none. */
  excerpt(agent: number, kind: Kind, zone: string, tokens: number) {
    const all = this.read(agent, kind);
    const lines: string[] = [];
    let left = tokens;
    for (const entry of all) {
      const line = within(lineOf(kind, entry, zone), tokens / 2);
      left -= tokensIn(line) + 2;
      if (left < 0) break;
      lines.unshift(`- ${line}`);
    }
    if (lines.length === 0) return undefined;
    const label = derive(
      MODEL,
      all.slice(0, lines.length).map((entry) => entry.label),
    );
    const more =
      all.length > lines.length ? `, without the ${all.length - lines.length} oldest` : "";
    const source: Source | undefined = isOutside(label)
      ? { kind: "agent's", name: kind }
      : undefined;
    return { text: `Your ${kind}${more}:\n${lines.join("\n")}`, label, source };
  }
}

function lineOf(kind: Kind, { id, topic, text, at }: Written, zone: string): string {
  const opening = { subgoals: `#${id}`, notes: `${topic}:`, journal: `${moment(at, zone)}:` }[kind];
  return `${opening} ${text.replace(/\s+/g, " ")}`;
}
