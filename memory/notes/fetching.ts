/** A command can't wait for a page, so what it asks for is stored, and fetched even after a restart. */
import type { Address } from "../../core/channel.ts";
import type { Request } from "../../core/command.ts";
import type { Services } from "../../core/feature.ts";
import { trusted } from "../../core/label.ts";
import { code } from "../../core/markdown.ts";
import type { Opened, Openers, Opening } from "../../core/openers.ts";
import { ABILITIES, type RunContext } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { type Failure, failure } from "../../core/tool.ts";
import { shorten } from "../../core/words.ts";
import type { Saving, Staging } from "./staging.ts";

export const fetchTables = `
  CREATE TABLE note_fetches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person TEXT NOT NULL,
    source TEXT NOT NULL,
    address TEXT NOT NULL
  ) STRICT;
`;

const WAITING_AT_ONCE = 20;

interface Row {
  id: number;
  person: string;
  source: string;
  address: string;
}

export function isLink(source: string): boolean {
  return /^<?(?:https?:\/\/|www\.)\S+$/i.test(source);
}

export async function openSource(
  open: Openers,
  source: string,
  reader: Pick<RunContext, "person" | "abilities">,
  signal: AbortSignal,
): Promise<Opening | Failure> {
  if (!reader.abilities.includes(isLink(source) ? "web" : "files")) {
    return failure("That can't be opened for this person.");
  }
  return isLink(source)
    ? open.page(source, signal, reader.person)
    : open.file(source, reader, signal);
}

/** Returns the page's name. */
export function stageOpened(staging: Staging, saving: Saving, opened: Opened): string {
  if (typeof opened.output === "string") throw new Problem(opened.output);
  const localOnly = saving.label.localOnly || opened.localOnly === true;
  return staging.stage({ ...saving, label: { ...saving.label, localOnly } }, opened.output);
}

export class Fetching {
  readonly #stopping = new AbortController();

  constructor(
    private readonly parts: Pick<
      Services,
      "store" | "log" | "audit" | "people" | "open" | "tell"
    > & { staging: Staging },
  ) {}

  request({ person, answerAt }: Request, source: string): void {
    const { store } = this.parts;
    const waiting = store.all("SELECT id FROM note_fetches WHERE person = ?", person.id);
    if (waiting.length >= WAITING_AT_ONCE) {
      throw new Problem(`I'm still fetching ${WAITING_AT_ONCE} links. Send it again in a minute.`);
    }
    const sql = "INSERT INTO note_fetches VALUES (NULL, ?, ?, ?) RETURNING *";
    const row = store.get<Row>(sql, person.id, source, JSON.stringify(answerAt)) as Row;
    store.afterCommit(() => this.#begin(row));
  }

  start(): void {
    for (const row of this.parts.store.all<Row>("SELECT * FROM note_fetches")) this.#begin(row);
  }

  stop(): void {
    this.#stopping.abort();
  }

  #begin(row: Row): void {
    this.#fetch(row).catch((err) => this.parts.log.error({ err }, "a link could not be saved"));
  }

  async #fetch({ id, source, address, ...row }: Row): Promise<void> {
    const { store, audit, people, open, staging, tell } = this.parts;
    const { signal } = this.#stopping;
    const person = people.get(row.person);
    const reader = person && { person, abilities: ABILITIES[person.role] };
    const opening = reader && (await openSource(open, source, reader, signal));
    const opened = opening && ("ok" in opening ? opening : await opening.perform());
    if (signal.aborted) return;
    store.transaction(() => {
      // One that was asked for during the start is begun twice.
      const isFirst = store.run("DELETE FROM note_fetches WHERE id = ?", id) > 0;
      if (!isFirst || !person || !opened) return;
      const outcome = opened.ok ? "done" : "failed";
      audit.record({
        actor: person.id,
        action: "save",
        target: source.split("?")[0] ?? "",
        outcome,
      });
      const to = JSON.parse(address) as Address;
      try {
        if (!opened.ok) throw new Problem(whyNot(opened));
        stageOpened(staging, { person: person.id, to, label: trusted(person.id) }, opened);
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        tell(to, `I couldn't save ${code(shorten(source, 200))}. ${error.message}`);
      }
    });
  }
}

/** A refusal is worded for a model, which has other tools to try. */
function whyNot({ output }: Failure): string {
  return typeof output === "string" ? output.replace(/ Use file_\w+ .*/, "") : code(output.content);
}
