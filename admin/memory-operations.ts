/** `reeve memory`: files, queries and results pass to and from the CLI a piece at a time. */
import { setImmediate as yieldToOthers } from "node:timers/promises";
import { z } from "zod";
import type { Brain } from "../brain/brain.ts";
import { type People, UNNAMED } from "../brain/trust/people.ts";
import type { Caller } from "../core/local-socket.ts";
import type { Person } from "../core/person.ts";
import { codeOf, messageOf, Problem } from "../core/problem.ts";
import { head } from "../core/words.ts";
import type { Progress } from "../memory/archive/archive.ts";
import type { Listed } from "../memory/archive/export-file.ts";
import { checkSize } from "../memory/archive/json-lines.ts";
import { givenConversation, givenId } from "../memory/archive/transcript.ts";
import { SHARED } from "../memory/scope.ts";
import type { Hit } from "../memory/search/item.ts";

/** In characters. Each piece fits a line of the local socket, and is quick to make. */
const PIECE = 100_000;
const RESULTS_A_PIECE = 10;

/** What these ask of their caller. A `want` is answered with the next piece, or nothing at the end. */
export type Question =
  { want: "bytes" | "query" } | { progress: Progress } | { found: Found[] } | { text: string };

export type Found = ReturnType<typeof foundOf>;

const piece = z.string().optional();

export function memoryOperations(parts: {
  brain: Brain;
  timezone: () => string;
  mask: (text: string) => string;
}) {
  const { people, memory } = parts.brain;
  const { archive, index } = memory;

  return {
    async importMemory(_: unknown, ask: Caller<Question>) {
      const pieces: Buffer[] = [];
      for (let size = 0; ; ) {
        const next = piece.parse(await ask({ want: "bytes" }));
        if (next === undefined) break;
        pieces.push(Buffer.from(next, "base64"));
        size += pieces.at(-1)?.length ?? 0;
        checkSize(size);
      }
      const newPeople: string[] = [];
      const importing = archive.import(Buffer.concat(pieces.splice(0)), {
        timeZone: people.owners()[0]?.timezone ?? parts.timezone(),
        mask: parts.mask,
        owner: () => people.owner(),
        place: (listed) => place(listed, people, newPeople),
        onProgress: (progress) => ask({ progress }),
      });
      return { ...(await importing.catch(explainStorage)), newPeople };
    },

    /** As the owner. A query's results are all sent before the next query is asked for. */
    async searchMemory(input: unknown, ask: Caller<Question>) {
      const { limit } = z.object({ limit: z.int().positive() }).parse(input);
      const { signal } = new AbortController();
      await archive.settle();
      const scopes = [
        ...people
          .owners()
          .slice(0, 1)
          .map(({ id }) => id),
        SHARED,
      ];
      const payer = { person: people.owners()[0]?.id, purpose: "search", background: false };
      for (;;) {
        const text = piece.parse(await ask({ want: "query" }));
        if (text === undefined) return { search: index.health() };
        const found = (await index.find({ text, scopes, limit, payer }, signal)).map(foundOf);
        while (found.length > 0) await ask({ found: found.splice(0, RESULTS_A_PIECE) });
      }
    },

    async exportMemory(_: unknown, ask: Caller<Question>) {
      await archive.settle();
      const exported: Record<string, number> = {};
      let unsent = "";
      const sendDownTo = async (length: number) => {
        while (unsent.length > length) {
          const text = head(unsent, PIECE);
          unsent = unsent.slice(text.length);
          await ask({ text });
          await yieldToOthers();
        }
      };
      for (const record of archive.records()) {
        if ("scope" in record) exported[record.type] = (exported[record.type] ?? 0) + 1;
        unsent += `${JSON.stringify(record)}\n`;
        await sendDownTo(PIECE);
      }
      await sendDownTo(0);
      return { exported };
    },
  };
}

function foundOf({ kind, key, title, text, at, thread }: Hit) {
  const common = { text: head(text, PIECE), kind, at: new Date(at).toISOString() };
  if (kind !== "message") return { id: key, ...common, ...(title ? { title } : {}) };
  return {
    id: givenId(key),
    ...common,
    conversation: givenConversation(thread ?? ""),
    speaker: title,
  };
}

/**
 * People are matched by name, and failing that the export's first owner is this home's. Anyone else
 * is added with no account, to be paired later. A file makes nobody a second owner.
 */
function place(listed: readonly Listed[], people: People, added: string[]): Map<string, Person> {
  const placed = new Map<string, Person>();
  for (const { id, name } of listed) {
    const namesake = people.named(name);
    if (namesake) placed.set(id, namesake);
  }
  const first = listed.find(({ role }) => role === "owner");
  if (first && !placed.has(first.id)) {
    const owner =
      people.owners()[0] ?? people.add(first.name === UNNAMED ? undefined : first.name, "owner");
    if (![...placed.values()].some(({ id }) => id === owner.id)) placed.set(first.id, owner);
  }
  for (const { id, name, role } of listed.filter((each) => !placed.has(each.id))) {
    const person = people.add(name, role === "owner" ? "member" : role);
    placed.set(id, person);
    added.push(person.name);
  }
  return placed;
}

function explainStorage(error: unknown): never {
  if (!/^(SQLITE_(FULL|IOERR|BUSY)|ENOSPC|EDQUOT)/.test(codeOf(error) ?? "")) throw error;
  throw new Problem(
    `The import couldn't be finished (${messageOf(error)}). Check that the disk has room, and ` +
      "run it again: nothing will be added twice.",
  );
}
