/** A mail that is about to go, and its card. Whatever is sent is drawn from these same values. */
import { fingerprint } from "../../core/disk.ts";
import { normalizeAddress } from "../../core/mail/address.ts";
import { block, code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { size } from "../../core/words.ts";

export const MAX_BODY = 20_000;
export const MAX_SUBJECT = 250;
const MAX_RECIPIENTS = 50;

export interface Letter {
  readonly to: readonly string[];
  readonly cc: readonly string[];
  readonly bcc: readonly string[];
  readonly subject: string;
  readonly text: string;
  readonly files: readonly { name: string; type: string; bytes: Buffer }[];
  /** The thread's ids, ending with that of the mail that this answers. */
  readonly references: readonly string[];
}

/** Addresses alone, or with names before them in the usual way. The names are dropped. */
export function readAddresses(written = ""): string[] {
  const pieces = written.replace(/"[^"]*"(?=\s*<)/g, "").split(/[,;\n]|\sand\s/);
  const addresses = pieces
    .filter((piece) => piece.trim() !== "")
    .map((piece) => {
      const bare = /^[^<>@]*<([^<>]*)>\s*$/.exec(piece)?.[1] ?? piece;
      const address = normalizeAddress(bare.trim().replace(/^mailto:/i, ""));
      if (address?.slice(address.indexOf("@")).includes(".")) return address;
      throw new Problem(
        "Each recipient must be an address such as ana@example.com, with commas between them. If you know only a name, find the address with recall or mail_search, or ask.",
      );
    });
  return [...new Set(addresses)];
}

export function recipientsOf({ to, cc, bcc }: Letter): string[] {
  return [...new Set([...to, ...cc, ...bcc])];
}

export function masked(letter: Letter, mask: (text: string) => string): Letter {
  return { ...letter, subject: mask(letter.subject), text: mask(letter.text) };
}

/** Throws a `Problem` if it could not be sent as it is. */
export function checkLetter(letter: Letter): void {
  if (letter.to.length === 0) throw new Problem("The mail has no recipient.");
  if (recipientsOf(letter).length > MAX_RECIPIENTS)
    throw new Problem(`A mail can go to at most ${MAX_RECIPIENTS} people.`);
  if (letter.text.length > MAX_BODY || letter.subject.length > MAX_SUBJECT)
    throw new Problem(`A mail holds up to ${MAX_BODY} characters, and a subject ${MAX_SUBJECT}.`);
}

export function describe(letter: Letter, from: string): string {
  const { to, cc, bcc, subject, text, files } = letter;
  const fields = {
    From: from,
    To: to.map(code).join(", "),
    Cc: cc.map(code).join(", "),
    Bcc: bcc.map(code).join(", "),
    Subject: subject ? code(subject) : "none",
    Attached: files.map(({ name, bytes }) => `${code(name)} (${size(bytes.length)})`).join(", "),
  };
  const lines = Object.entries(fields).flatMap(([name, value]) =>
    value ? `${name}: ${value}` : [],
  );
  return `${lines.join("\n")}\n\n${block(text)}`;
}

/** What an approval rests on beyond the card's own words. */
export function stateOf({ files, references }: Letter): string {
  return [...files.map(({ bytes }) => fingerprint(bytes)), ...references].join(" ");
}
