import { HIDDEN } from "./credentials.ts";
import type { Home } from "./home.ts";
import { Problem } from "./problem.ts";
import { SecretsFile } from "./secrets-file.ts";
import { count } from "./words.ts";

export const REFERENCE = /^(secret|env):([\w.-]{1,64})$/;

/** Hiding anything shorter would mangle ordinary words, such as the stand-in key "ollama". */
export const SHORTEST_MASKED = 8;
const OF_AN_ACCOUNT = /^account-[\da-f]{16}$/;
const LONGEST_SECRET = 16_384;

export function checkSecret(name: string, value: string): void {
  if (!REFERENCE.test(`secret:${name}`)) {
    throw new Problem("Name a secret with up to 64 letters, digits, dots, - and _.", 2);
  }
  if (value.length > LONGEST_SECRET || value.trim() === "") {
    throw new Problem(`A secret holds from 1 to ${count(LONGEST_SECRET, "character")}.`, 2);
  }
}

/** Turns references into credentials, and keeps those credentials out of text. */
export class Secrets {
  readonly #file: SecretsFile;
  readonly #env: NodeJS.ProcessEnv;
  #stored = new Map<string, string>();
  #stamp: string | undefined;
  #justLooked = false;
  /** Longest first. It only grows: a value that was replaced may still be valid somewhere. */
  #hidden: string[] = [];

  /** Throws a `Problem` if the stored secrets are damaged, since they could not be masked. */
  constructor(home: Home, env: NodeJS.ProcessEnv) {
    this.#file = new SecretsFile(home);
    this.#env = env;
    this.#refresh();
  }

  resolve(reference: string): string {
    const [, source, name] = REFERENCE.exec(reference) ?? [];
    if (!name) throw new Problem('A credential is written as "secret:NAME" or "env:NAME".');
    if (source === "env") {
      const value = this.#variable(name);
      if (value) return value;
      throw new Problem(`The environment variable ${name} is not set. Set it and restart Reeve.`);
    }
    this.#refresh();
    const value = this.#stored.get(name);
    if (value) return value;
    throw new Problem(
      `There is no secret named ${name}. Add it with \`reeve secret set ${name}\`.`,
    );
  }

  /** Line breaks at the end are dropped, because they come from a pipe or a paste. */
  set(name: string, value: string): void {
    checkSecret(name, value);
    this.#file.put(name, value.replace(/[\r\n]+$/, ""));
    this.#stamp = undefined;
    this.#refresh();
  }

  /** For a token that is replaced every hour, and whose forerunners would slow the mask down. */
  rotate(name: string, value: string): void {
    const spent = spellings(this.#stored.get(name) ?? "");
    this.#hidden = this.#hidden.filter((form) => !spent.includes(form));
    this.set(name, value);
  }

  /** Without those of people's own accounts, which come and go with the account. */
  names(): string[] {
    this.#refresh();
    return [...this.#stored.keys()].filter((name) => !OF_AN_ACCOUNT.test(name)).sort();
  }

  remove(name: string): void {
    this.#file.put(name, undefined);
    this.#stamp = undefined;
  }

  /** Masks the `env:` values among these from now on, whether or not they are ever resolved. */
  watch(references: readonly string[]): void {
    for (const reference of references) {
      const [, source, name] = REFERENCE.exec(reference) ?? [];
      if (source === "env" && name) this.#variable(name);
    }
  }

  /** Never throws: the log and the outbox depend on it to report that something is wrong. */
  mask(text: string): string {
    if (!this.#justLooked) this.#look();
    let masked = text;
    for (const form of this.#hidden) masked = masked.replaceAll(form, HIDDEN);
    return masked;
  }

  /** A prompt is hundreds of texts masked in one go, for which one look at the file will do. */
  #look(): void {
    this.#justLooked = true;
    queueMicrotask(() => {
      this.#justLooked = false;
    });
    try {
      this.#refresh();
    } catch {
      // What was read before the damage stays hidden, and `resolve` hands out nothing new.
    }
  }

  #variable(name: string): string | undefined {
    const value = Object.hasOwn(this.#env, name) ? this.#env[name]?.trim() : undefined;
    if (value) this.hide(value);
    return value;
  }

  #refresh(): void {
    const stamp = this.#file.stamp();
    if (stamp === this.#stamp) return;
    this.#stored = this.#file.read();
    this.#stamp = stamp;
    for (const value of this.#stored.values()) this.hide(value.trim());
  }

  /** Also for a credential that is only being tried, which a server's refusal may quote. */
  hide(value: string): void {
    if (value.length < SHORTEST_MASKED || this.#hidden.includes(value)) return;
    const forms = new Set([...this.#hidden, ...spellings(value)]);
    this.#hidden = [...forms].sort((a, b) => b.length - a.length);
  }
}

/** How a value looks by itself, inside a JSON string, and in an address or a form. */
export function spellings(value: string): string[] {
  const wellFormed = Buffer.from(value).toString();
  const encoded = [
    encodeURIComponent(wellFormed),
    encodeURI(wellFormed),
    new URLSearchParams([["", value]]).toString().slice(1),
  ];
  return [
    value,
    JSON.stringify(value).slice(1, -1),
    ...encoded,
    ...encoded.map((form) => form.replace(/%[0-9A-F]{2}/g, (byte) => byte.toLowerCase())),
  ];
}
