/** Copies that are kept for a week where no tool can reach. A token begins with its time. */
import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Upload } from "../../core/channel.ts";
import { type Clock, DAY } from "../../core/clock.ts";
import { makeFolder, writeAtomically } from "../../core/disk.ts";
import type { Home } from "../../core/home.ts";

export const KEPT_FOR = 7 * DAY;

export interface Shelf {
  put(bytes: Uint8Array): { token: string; path: string };
  /** The path, if it is still kept. */
  find(token: string): string | undefined;
  drop(token: string): void;
}

/** For what goes with a reply or a card, or is shown to a model. */
export function outgoingShelf({ home, clock }: { home: Home; clock: Clock }): Shelf {
  return openShelf(join(home.root, "outgoing"), clock);
}

/** What is sent is a copy, so the file cannot be swapped while it waits in the outbox. */
export function uploadOf(shelf: Shelf, name: string, type: string, bytes: Uint8Array): Upload {
  return { name, type, size: bytes.length, path: shelf.put(bytes).path };
}

export function openShelf(folder: string, clock: Clock): Shelf {
  const drop = (token: string) => rmSync(join(folder, token), { force: true });

  function prune(): string[] {
    const tokens = existsSync(folder) ? readdirSync(folder) : [];
    const isKept = (token: string) => clock.now() - Number.parseInt(token, 10) <= KEPT_FOR;
    for (const token of tokens) if (!isKept(token)) drop(token);
    return tokens.filter(isKept);
  }

  prune();
  return {
    put(bytes) {
      prune();
      makeFolder(folder, 0o700);
      const token = `${clock.now()}-${randomUUID()}`;
      const path = join(folder, token);
      writeAtomically(path, bytes);
      return { token, path };
    },
    find: (token) => (prune().includes(token) ? join(folder, token) : undefined),
    drop,
  };
}
