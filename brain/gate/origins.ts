/**
 * Where each address in a conversation first stood. An address can carry a secret only if the model
 * put it together, so one that the model wrote before anything else held it stays the model's, even
 * when a page or a file repeats it later.
 */
import { isOutside, MODEL, type Source } from "../../core/label.ts";
import { findLinks, normalizeUrl } from "../../core/links.ts";
import type { CallStep, Step } from "../run/steps.ts";

export type Origin = "typed" | "search" | "read" | "model";

export interface Sighting {
  readonly origin: Origin;
  readonly source?: Source;
}

const MAIL_ADDRESS = /(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+/g;
/** The kinds of source that hand back what a model wrote in another run. */
const OWN_WORK = ["task", "agent's"];
/** Those that may repeat a model's words from another conversation, where no step shows it wrote them. */
const RETOLD = [
  ...["job", "workflow", "your report", "list", "project notes", "history from"],
  // A file keeps no label, and under a grant an exposed run writes one unseen.
  ...["file", "folder", "command"],
];
const COMPOSED: Sighting = { origin: "model" };

/** `steps` are in the order in which they happened. */
export function sightings(steps: readonly Step[], requester: string): Map<string, Sighting> {
  const seen = new Map<string, Sighting>();
  const note = (urls: readonly string[], sighting: Sighting) => {
    for (const url of urls.flatMap((each) => normalizeUrl(each) ?? [])) {
      const earlier = seen.get(url)?.origin;
      const promoted = sighting.origin === "search" && earlier === "read";
      if (!earlier || promoted || sighting.origin === "typed") seen.set(url, sighting);
    }
  };
  // Once an exposed model has stored something, it may have built an address there piece by piece.
  let planted = false;
  const texts = new Map<number, Sighting>();
  for (const step of steps) {
    if (step.kind === "call") {
      note(stringsIn(step.arguments).flatMap(linksIn), COMPOSED);
      note(step.found ?? [], { origin: "search" });
      planted ||= stores(step) && isOutside(step.label);
    }
    // The same goes for work that it delegated, or that was delegated to it.
    const isBrief = step.kind === "note" && step.label.author === MODEL;
    planted ||= OWN_WORK.includes(step.source?.kind ?? "") || (isBrief && isOutside(step.label));
    // Reading on gives a text no better standing than it had, wherever the model chose to begin.
    const sighting = step.continues
      ? (texts.get(step.continues.step) ?? COMPOSED)
      : standingOf(step, requester, planted);
    texts.set(step.id, sighting);
    const links = linksIn(step.text);
    note(sighting.origin === "typed" ? links.flatMap(eitherScheme) : links, sighting);
  }
  return seen;
}

/** The latest outside text that holds one of these mail addresses, of those that the requester never typed. */
export function recipientSighting(
  steps: readonly Step[],
  requester: string,
  recipients: readonly string[],
): Sighting {
  const holding = (address: string) =>
    steps.filter(({ text }) => text.toLowerCase().match(MAIL_ADDRESS)?.includes(address));
  const isTyped = (step: Step) => standingOf(step, requester, false).origin === "typed";
  const untyped = recipients.map(holding).filter((held) => !held.some(isTyped));
  const source = untyped.flat().findLast((step) => step.source)?.source;
  return source ? { origin: "read", source } : COMPOSED;
}

function standingOf(step: Step, requester: string, planted: boolean): Sighting {
  const { source, label } = step;
  // A notice has its person for an author, and may still carry what a trigger brought.
  const isTyped = label.author === requester && !isOutside(label);
  if (!source) return isTyped ? { origin: "typed" } : COMPOSED;
  if (label.author === MODEL) return COMPOSED;
  const local = step.kind === "call" && step.effect !== "fetch";
  if (planted && local) return COMPOSED;
  return { origin: RETOLD.includes(source.kind) ? "model" : "read", source };
}

/** The addresses in `text` that the model did not compose, which an exposed reply may link to. */
export function vouchedLinks(
  text: string,
  record: () => readonly Step[],
  requester: string,
): string[] {
  const written = linksIn(text).flatMap((url) => normalizeUrl(url) ?? []);
  if (written.length === 0) return [];
  const seen = sightings(record(), requester);
  return written.filter((url) => (seen.get(url)?.origin ?? "model") !== "model");
}

function stores({ state, effect }: CallStep): boolean {
  return ["done", "unknown"].includes(state) && effect !== "read" && effect !== "fetch";
}

function linksIn(text: string): string[] {
  return findLinks(text).map((link) => text.slice(link.start, link.end));
}

function eitherScheme(typed: string): string[] {
  return typed.includes("://") ? [typed] : [typed, `http://${typed}`];
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value ? Object.values(value).flatMap(stringsIn) : [];
}
