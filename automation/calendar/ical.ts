/**
 * iCalendar text as nested parts. A line is parsed only when it is asked for, and is otherwise kept
 * as it came: so a bad line spoils one event at most, and an edit loses nothing that it doesn't know.
 */
import ICAL from "ical.js";
import { Problem } from "../../core/problem.ts";
import { count, head } from "../../core/words.ts";
import type { Work } from "./pacing.ts";

export interface Part {
  readonly name: string;
  lines: string[];
  parts: Part[];
  /** Its END never came. */
  cutOff?: boolean;
}

export interface Field {
  readonly parameters: Readonly<Partial<Record<string, string>>>;
  readonly value: string;
}

const LONGEST_LINE = 40_000;
const MOST_OF_ONE_NAME = 250_000;
const MOST_LINES = 5000;
const MOST_PARTS = 50_000;
const DEEPEST = 8;
/** With this the library leaves a value as it was written, where it would read a bad date as some date. */
const UNTYPED = { ...ICAL.design.icalendar, value: {}, property: {} };

/** Several calendars in one text are read as one. */
export function* parse(text: string): Work<Part> {
  const root: Part = { name: "VCALENDAR", lines: [], parts: [] };
  let open: Part[] = [];
  let lines = 0;
  for (const [line] of text.replace(/(?:\r\n?|\n)[ \t]/g, "").matchAll(/[^\r\n]+/g)) {
    if (++lines % 1000 === 0) yield;
    const [, edge, named = ""] = /^\s?(BEGIN|END):([\w-]+)\s*$/i.exec(line) ?? [];
    const name = named.toUpperCase();
    if (!edge) open.at(-1)?.lines.push(line);
    else if (edge.toUpperCase() === "END") {
      const depth = open.findLastIndex((part) => part.name === name);
      if (depth >= 0) for (const part of open.splice(depth)) part.cutOff = false;
    } else if (name === root.name) open = [Object.assign(root, { cutOff: true })];
    else if (open.length > 0 && open.length < DEEPEST) {
      const part = { name, lines: [], parts: [], cutOff: true };
      if (name === "VEVENT") open = [root];
      open.at(-1)?.parts.push(part);
      if (root.parts.length > MOST_PARTS)
        throw new Problem(
          `That calendar has over ${count(MOST_PARTS, "event")}, which is more than I read.`,
        );
      open.push(part);
    }
  }
  if (root.cutOff !== undefined) return root;
  throw new Problem(
    /^\s*</.test(text)
      ? "That is a web page and not a calendar. Look for the address or file that ends in .ics."
      : "That isn't a calendar: it has no BEGIN:VCALENDAR line. Export it again as an .ics file.",
  );
}

function isNamed(line: string, name: string): boolean {
  const after = line[name.length];
  return (after === ":" || after === ";") && line.slice(0, name.length).toUpperCase() === name;
}

export function fields({ lines }: Part, name: string): Field[] {
  if (lines.length > MOST_LINES) throw new Problem("it is too large");
  const named = lines.filter((line) => isNamed(line, name));
  const size = named.reduce((sum, { length }) => sum + length, 0);
  if (size > MOST_OF_ONE_NAME || named.some(({ length }) => length > LONGEST_LINE))
    throw new Problem(`its ${name} lines are too long`);
  return named.map((line) => {
    try {
      const [, parameters, , value] = ICAL.parse.property(line, UNTYPED);
      return { parameters, value: String(value).trim() };
    } catch {
      throw new Problem(`its ${name} line is damaged`);
    }
  });
}

/** Unescaped. Empty if the line is missing or damaged, since an event can do without any text. */
export function textOf({ lines }: Part, name: string): string {
  const line = lines.slice(0, MOST_LINES).find((each) => isNamed(each, name));
  if (!line) return "";
  try {
    const [, , , value] = ICAL.parse.property(head(line, LONGEST_LINE), UNTYPED);
    return String(value.includes("\\") ? ICAL.parse.property(`SUMMARY:${value}`)[3] : value).trim();
  } catch {
    return "";
  }
}

export function lineOf(name: string, value: string, parameters: Field["parameters"] = {}): string {
  const property = [name, parameters, "unknown", value];
  return ICAL.stringify.property(property, ICAL.design.icalendar, true);
}

export function textLine(name: string, text: string): string {
  const plain = text.replace(/\r\n?/g, "\n").replace(/(?![\n\t])\p{Cc}/gu, "");
  const property = [name.toLowerCase(), {}, "text", plain];
  return ICAL.stringify.property(property, ICAL.design.icalendar, true);
}

/** Puts `lines` in the place of all that have one of these names. */
export function replace(part: Part, names: readonly string[], ...lines: string[]): void {
  const kept = part.lines.filter((line) => !names.some((name) => isNamed(line, name)));
  part.lines = [...kept, ...lines];
}

export function write({ name, lines, parts }: Part): string {
  const folded = lines.map((line) => `${ICAL.helpers.foldline(line)}\r\n`);
  return `BEGIN:${name}\r\n${folded.join("")}${parts.map(write).join("")}END:${name}\r\n`;
}

/** From "20260302", "20260302T090000" or the same with dashes and colons. */
export function wallOf(value: string): number {
  const pattern = /^(\d{4})-?(\d\d)-?(\d\d)(?:T(\d\d):?(\d\d)(?::?(\d\d))?(?:\.\d+)?)?Z?$/i;
  const [, year, month, day, hour = "00", minute = "00", second = "00"] = pattern.exec(value) ?? [];
  const date = `${year}-${month}-${day}`;
  const wall = Date.parse(`${date}T${hour}:${minute}:${second}Z`);
  if (!Number.isNaN(wall) && new Date(date).getUTCDate() === Number(day)) return wall;
  throw new Problem("one of its dates is no real date");
}

/** "20260302T090000" */
export function digitsOf(wall: number): string {
  return new Date(wall).toISOString().slice(0, 19).replace(/[-:]/g, "");
}
