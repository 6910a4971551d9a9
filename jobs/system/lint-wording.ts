/** What the lints ask a model to look for, and how each kind of problem is told. */
import { code } from "../../core/markdown.ts";
import { dayWords, shorten } from "../../core/words.ts";
import type { Finding } from "../../memory/lint/findings.ts";

export const CLASHES = {
  rules:
    "Each item holds two things from a person's notes, A and B. Pick it only if one of the kinds below is plainly so. Two different facts on one subject are fine.",
  kinds: { contradiction: "both can't be true", duplicate: "both say the same" },
};
export const EXPOSURES = {
  rules:
    "Each item is from notes that a whole household can read. Pick it only if it is one person's private business, which they would not want everyone to see. Chores, plans, recipes, allergies and the Wi-Fi password are fine.",
  kinds: {
    health: "an illness, treatment or therapy",
    money: "pay, debt or a bank account",
    relationship: "love life, or a quarrel",
    trouble: "trouble at work, at school or with the law",
    surprise: "a present or a party that is meant as a surprise",
    secret: "a password, a PIN or a number from an identity document",
  },
};

export type Kind = Finding["kind"] | keyof typeof CLASHES.kinds | keyof typeof EXPOSURES.kinds;

/** In the order of the report. Each follows the names of the places. */
export const PROBLEMS: Record<Kind, string> = {
  secret: "seems to hold a password or an account number, which everyone here can read",
  health: "seems to hold private business about health, which everyone here can read",
  money: "seems to hold private business about money, which everyone here can read",
  relationship: "seems to hold private business about a relationship, which everyone here can read",
  trouble:
    "seems to hold private business about work, school or the law, which everyone here can read",
  surprise: "seems to give away a surprise, which everyone here can read",
  contradiction: "seem to contradict each other",
  duplicate: "say the same",
  date: "has a date that has passed",
  question: "has a question that was never confirmed",
  link: "links to a page that doesn't exist",
  orphan: "has no link to or from any other note",
};

export type Found = Omit<Finding, "kind"> & { readonly kind: Kind };

/** Markdown. A `discreet` line quotes nothing. */
export function describe({ kind, pieces, quote, day }: Found, discreet: boolean): string {
  const places = [...new Set(pieces.map(({ place }) => place))];
  const names =
    places.length < pieces.length
      ? `two passages of ${places[0]}`
      : places.slice(0, 5).join(" and ");
  const date = day === undefined ? "" : ` (${dayWords(day, "UTC")})`;
  const texts = quote ? [quote] : kind === "contradiction" ? pieces.map(({ text }) => text) : [];
  const quotes = discreet
    ? []
    : texts.map((text) => code(shorten(text.trim().replace(/\s+/g, " "), 120)));
  const line = `${names} ${PROBLEMS[kind]}${date}${quotes.length > 0 ? `: ${quotes.join(" and ")}` : "."}`;
  return line.charAt(0).toUpperCase() + line.slice(1);
}
