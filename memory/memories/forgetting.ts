/** Forgetting on request, and unlearning what a deleted conversation taught. Neither can be undone. */
import { EventEmitter } from "node:events";
import type { Audit } from "../../core/audit.ts";
import type { Deciding } from "../../core/decision.ts";
import { MODEL } from "../../core/label.ts";
import type { Person } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import type { Store } from "../../core/store.ts";
import type { History, StoredLine } from "../history/line.ts";
import type { Scope } from "../scope.ts";
import type { Index } from "../search/item.ts";
import type { Keeping } from "./keeping.ts";
import { shareIn, topicsOf } from "./likeness.ts";
import type { Kept, Memories } from "./memories.ts";
import { memoryOf, refuseIfPinned, scopesAt } from "./rights.ts";
import { repeatsOf, type Traces } from "./traces.ts";
import type { Wordings } from "./wordings.ts";

export const forgettingTables = `
  -- Conversations whose next reply is about something just forgotten, and may well repeat it.
  CREATE TABLE replies_to_bar (conversation TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
`;

const MAX_AT_ONCE = 20;
const NUMBERS = /^(?:memor(?:y|ies) )?#?\d{1,12}(?:(?:,? and |, ?| )#?\d{1,12})*$/i;

export interface Unwanted {
  readonly memories: readonly Kept[];
  /** What was said on the subject, where no memory was made of it. */
  readonly lines: readonly StoredLine[];
}

/** Listeners run inside the transaction that forgets something of that scope. */
export class Forgetting extends EventEmitter<{
  forgot: [scope: Scope];
  /** For whatever else keeps words of that person's. */
  unsaid: [person: Person, repeats: (text: string) => boolean];
}> {
  constructor(
    private readonly parts: {
      store: Store;
      audit: Audit;
      decisions: Deciding;
      index: Index;
      history: History;
      memories: Memories;
      wordings: Wordings;
      traces: Traces;
      keeping: Keeping;
    },
  ) {
    super();
    parts.history.on("deleted", (_conversation, keys) => this.#unlearn(keys));
    parts.history.on("added", (line) => this.#barIfReply(line));
  }

  /** `what` is numbers, or words that must all be there. The request itself is no find. */
  find(person: Person, what: string, request?: string): Unwanted & { byNumber: boolean } {
    const { index, history, memories, traces } = this.parts;
    const byNumber = NUMBERS.test(what);
    const topics = topicsOf(what, person);
    const found = byNumber
      ? [...new Set(what.match(/\d+/g))].map((each) => memoryOf(memories, person, Number(each)))
      : index
          .byWords({ text: what, scopes: scopesAt(person), kinds: ["memory"], limit: 100 })
          .filter((hit) => shareIn(hit.text, topics) === 1)
          .flatMap((hit) => memories.byKey(hit.key) ?? []);
    if (found.length > MAX_AT_ONCE) {
      throw new Problem(`That is over ${MAX_AT_ONCE} memories. Narrow it down, and try again.`);
    }
    const free = found.filter(({ kind }) => kind !== "system");
    if (byNumber || free.length === 0) found.forEach(refuseIfPinned);
    const keys = found.length > 0 ? [] : traces.repeating(what, person, 1);
    const lines = keys.flatMap((key) => (key !== request && history.get(key)) || []);
    return { memories: free, lines, byNumber };
  }

  /** Returns how many of the person's own messages were barred. */
  forget(person: Person, unwanted: Unwanted): number {
    const { store, audit, history, memories, wordings, traces } = this.parts;
    return store.transaction(() => {
      const lines = new Set(unwanted.lines.map(({ key }) => key));
      const twins = unwanted.memories.flatMap((memory) => memories.twins(memory));
      for (const { number, kind } of [...unwanted.memories, ...twins]) {
        if (kind === "system" || !memories.get(number)) continue;
        for (const key of wordings.of(number).flatMap((each) => traces.of(each, person))) {
          lines.add(key);
        }
        memories.remove(number);
        const target = `memory ${number}`;
        audit.record({ actor: person.id, action: "forget", target, outcome: "done" });
      }
      const open = [...lines].flatMap((key) => history.get(key) ?? []).filter((one) => !one.barred);
      if (open.length > 0) history.bar(open.map(({ key }) => key));
      const gone = [...unwanted.memories, ...twins, ...open];
      for (const scope of new Set(gone.map((each) => each.scope))) this.emit("forgot", scope);
      const tests = [...unwanted.memories, ...unwanted.lines].map(({ text }) =>
        repeatsOf(text, person),
      );
      this.emit("unsaid", person, (text) => tests.some((repeats) => repeats(text)));
      store.purge();
      return open.filter(({ scope }) => scope === person.id).length;
    });
  }

  /** "Forget that my code is 4711" says it once more, and so may the answer. */
  barRequest(key: string): void {
    const { store, history } = this.parts;
    const line = history.get(key);
    if (!line) return;
    history.bar([key]);
    store.run("INSERT OR IGNORE INTO replies_to_bar VALUES (?)", line.conversation);
  }

  #barIfReply({ key, conversation, label }: StoredLine): void {
    const { store, history } = this.parts;
    const awaited = store.run("DELETE FROM replies_to_bar WHERE conversation = ?", conversation);
    if (awaited && label.author === MODEL) history.bar([key]);
  }

  /** A memory goes back to the last wording that something else taught. A pinned one stays as it is. */
  #unlearn(lines: readonly string[]): void {
    const { decisions, memories, wordings, keeping } = this.parts;
    for (const wording of wordings.untie(lines)) {
      const memory = memories.get(wording.memory);
      if (!memory || memory.kind === "system") continue;
      if (memory.card !== null) decisions.cancel(memory.card, "Its conversation was deleted");
      keeping.retract(memory, wording);
    }
  }
}
