/** Secrets at rest: one file sealed with AES-256-GCM, and its key in another. */

import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { SECOND } from "./clock.ts";
import { flushFolder } from "./disk.ts";
import type { Home } from "./home.ts";
import { lockFile } from "./lock.ts";
import { messageOf, Problem } from "./problem.ts";

const CIPHER = "aes-256-gcm";
const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

const contents = z.array(z.tuple([z.string(), z.string()]));

export class SecretsFile {
  readonly #path: string;
  readonly #keyPath: string;
  readonly #lockPath: string;

  constructor(home: Home) {
    this.#path = join(home.root, "secrets.enc");
    this.#keyPath = join(home.root, "secrets.key");
    this.#lockPath = join(home.root, "secrets.lock");
  }

  /** Changes whenever the file does, and costs far less than reading it. */
  stamp(): string {
    const stats = statSync(this.#path, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : "absent";
  }

  read(): Map<string, string> {
    if (!existsSync(this.#path)) return new Map();
    try {
      const sealed = readFileSync(this.#path);
      const nonce = sealed.subarray(0, NONCE_BYTES);
      const decipher = createDecipheriv(CIPHER, this.#key(), nonce, { authTagLength: TAG_BYTES });
      decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
      const body = sealed.subarray(NONCE_BYTES, -TAG_BYTES);
      const plain = Buffer.concat([decipher.update(body), decipher.final()]);
      return new Map(contents.parse(JSON.parse(plain.toString())));
    } catch {
      throw new Problem(
        `Reeve can't read its secrets: ${this.#path} or ${this.#keyPath} is damaged, missing or ` +
          "not yours to read. Nothing has been changed. Put both back from a backup, or move both " +
          "aside and set each secret again with `reeve secret set NAME`.",
      );
    }
  }

  /** Reads and writes under a lock, so that two processes cannot drop each other's secrets. */
  put(name: string, value: string | undefined): void {
    const lock = lockFile(this.#lockPath, 10 * SECOND);
    if (!lock) throw new Problem("Another process is changing the secrets. Try again in a moment.");
    try {
      const all = this.read();
      if (value === undefined) all.delete(name);
      else all.set(name, value);
      const plain = JSON.stringify([...all]);
      if (!existsSync(this.#keyPath)) replace(this.#keyPath, randomBytes(KEY_BYTES));
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv(CIPHER, this.#key(), nonce);
      const sealed = [nonce, cipher.update(plain, "utf8"), cipher.final(), cipher.getAuthTag()];
      replace(this.#path, Buffer.concat(sealed));
    } catch (error) {
      if (error instanceof Problem) throw error;
      throw new Problem(
        `Reeve couldn't save the secret (${messageOf(error)}). ` +
          `Check that the disk has room and that ${this.#keyPath} is intact.`,
      );
    } finally {
      lock.release();
    }
  }

  #key(): Buffer {
    return readFileSync(this.#keyPath);
  }
}

/** After a crash or a power cut, the file holds the old bytes or the new ones. */
function replace(path: string, bytes: Buffer): void {
  const partial = `${path}.tmp`;
  rmSync(partial, { force: true });
  writeFileSync(partial, bytes, { mode: 0o600, flush: true });
  renameSync(partial, path);
  flushFolder(dirname(path));
}
