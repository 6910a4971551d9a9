/**
 * What a run was reminded of. It is looked up once and kept, so that every step sees the same, and
 * is dropped when the run ends, so that no copy of a memory outlives its being forgotten.
 */
import type { Store } from "../../core/store.ts";
import type { Memory } from "../../memory/memory.ts";
import type { Piece } from "../../memory/recall/piece.ts";
import { type Scope, SHARED } from "../../memory/scope.ts";
import type { Conversations } from "./conversations.ts";
import type { Run, Runs } from "./runs.ts";
import type { Shift } from "./shift.ts";
import type { Step, Steps } from "./steps.ts";
import type { Transcripts } from "./transcripts.ts";

export const recollectionTables = `
  CREATE TABLE recollections (
    run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    -- How many messages the run had. One that joins it may call up something else.
    heard INTEGER NOT NULL,
    pieces TEXT NOT NULL
  ) STRICT;
`;

/** A tenth of what a prompt may take in a window of 8,192. */
const TOKENS = 600;
const CLEARED = "[Cleared, since something was forgotten. Look it up again if it is needed.]";

export class Recollections {
  constructor(
    private readonly parts: {
      store: Store;
      runs: Runs;
      steps: Steps;
      conversations: Conversations;
      transcripts: Transcripts;
      memory: Memory;
    },
  ) {
    const { runs, store, memory } = parts;
    runs.on("ended", (run) => store.run("DELETE FROM recollections WHERE run = ?", run.id));
    memory.forgetting.on("forgot", (scope) => this.#clear(scope));
  }

  /** Nothing, until `gather` has run for all that the person has said. */
  of(run: Run, own: readonly Step[]): Piece[] | undefined {
    const sql = "SELECT pieces FROM recollections WHERE run = ? AND heard = ?";
    const row = this.parts.store.get<{ pieces: string }>(sql, run.id, wordsIn(own).length);
    return row && (JSON.parse(row.pieces) as Piece[]);
  }

  async gather({ run, signal }: Shift, own: readonly Step[]): Promise<void> {
    const { store, conversations, transcripts, memory } = this.parts;
    const words = wordsIn(own);
    const pieces = await memory.recall.forTurn({
      context: run.context,
      run: run.id,
      words: words.join("\n"),
      tokens: TOKENS,
      conversation: conversations.tokenOf(run.conversation),
      since: transcripts.unsummarisedSince(run.conversation),
      localOnly: transcripts.holdsLocalOnly(run.conversation),
      signal,
    });
    if (signal.aborted) return;
    const sql = "INSERT OR REPLACE INTO recollections VALUES (?, ?, ?)";
    store.unsynced(() => store.run(sql, run.id, words.length, JSON.stringify(pieces)));
  }

  /** A look-up may quote a part of what was forgotten, in any spelling, so all of them go. */
  #clear(scope: Scope): void {
    const { store, steps } = this.parts;
    const readers = "SELECT id FROM runs WHERE (? OR person = ?)";
    const whose = [Number(scope === SHARED), scope];
    store.run(`DELETE FROM recollections WHERE run IN (${readers})`, ...whose);
    steps.blank(
      CLEARED,
      `run IN (${readers} AND ended_at IS NOT NULL)
       AND detail ->> 'tool' IN ('recall', 'memory_list', 'memory_source')`,
      ...whose,
    );
  }
}

/** A trigger in a quote or a file calls up nothing. */
function wordsIn(steps: readonly Step[]): string[] {
  return steps.filter((step) => step.kind === "said").map((step) => step.text);
}
