/** What a person sees of an agent, be it one of Reeve's or one of their own. */
import type { Answer, Shortcut } from "../../core/command.ts";
import type { Label } from "../../core/label.ts";
import { code, paragraphs } from "../../core/markdown.ts";
import type { Person } from "../../core/person.ts";

const HISTORY = 10;

/** One line of `/agents` and one card of the page, whatever kind of agent it is. Its texts are Markdown. */
export interface Entry {
  readonly name: string;
  readonly title: string;
  readonly about: string;
  readonly on: boolean;
  readonly when: string;
  /** Absent if it has no use for one. */
  readonly place?: string;
  /** When it last looked and next will, and what is wrong. */
  readonly standing: string;
  readonly troubled: boolean;
  readonly changeable: boolean;
  readonly runnable: boolean;
  history(limit: number): { readonly markdown: string; readonly run?: number }[];
  /** Of an agent that the person made. */
  readonly own?: {
    /** Whether its objective is. */
    readonly met: boolean;
    /** Its setup file, and the plain text that is in force. */
    readonly path: string;
    setup(): string;
    /** Its subgoals and notes. */
    kept(): string;
    /** Of those, and of its journal. */
    label(): Label;
  };
}

export interface OwnAgents {
  entries(person: Person): Entry[];
  /** Serves `/agents NAME WISH`. Nothing, if that concerns none of these. */
  answer(person: Person, name: string, wish: string): Answer | Shortcut | undefined;
}

/** "Flat hunter" is `flat-hunter`. */
export function spelling(name: string): string {
  return name.trim().normalize("NFC").toLowerCase().replace(/\s+/g, "-");
}

export function describeEntry({ title, name, on, when, place, standing, own }: Entry): string {
  const weather = place ? `, with the weather for ${code(place)}` : "";
  return `**${title}** (${code(name)}): ${on ? when + weather : own ? "paused" : "off"}. ${standing}`.trim();
}

export function storyOf(entry: Entry): string {
  const passes = entry.history(HISTORY).map(({ markdown }) => `- ${markdown}`);
  const none = entry.own ? "Its journal is empty." : "No pass has had anything to look at yet.";
  const journal = passes.length > 0 && entry.own && "Journal:";
  return paragraphs(
    describeEntry(entry),
    entry.about,
    entry.own?.kept(),
    journal,
    passes.join("\n") || none,
  );
}

export function lastRunOf(entries: readonly Entry[]): number | undefined {
  return entries.flatMap((entry) => entry.history(HISTORY)).find(({ run }) => run)?.run;
}
