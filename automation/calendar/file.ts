/** An .ics attachment as text. It may be large, so call this in a worker. */
import { Problem } from "../../core/problem.ts";
import { count, dayWords } from "../../core/words.ts";
import { contentsOf, type Entry, type Series, shortLine, unreadable } from "./events.ts";
import { type Part, parse, textOf, wallOf } from "./ical.ts";
import { timesOf } from "./occurrences.ts";
import { atOnce } from "./pacing.ts";
import { detailWords, timeWords } from "./wording.ts";

const METHODS = new Map([
  ["REQUEST", "This is an invitation, or a change to one."],
  ["CANCEL", "This is a cancellation."],
  ["REPLY", "This is an answer to an invitation."],
  ["COUNTER", "This proposes a change to an invitation."],
]);

export function describeCalendarFile(text: string, timezone: string): string {
  const calendar = atOnce(parse(text));
  const { series, broken } = atOnce(contentsOf(calendar, timezone));
  const faults = broken.map(({ why }) => why);
  const events = series
    .flatMap((each) => {
      try {
        return describe(each, timezone);
      } catch (error) {
        faults.push(unreadable(each.master?.title ?? "An event", error));
        return [];
      }
    })
    .sort((one, other) => one.start - other.start);
  const tasks = calendar.parts.filter(({ name }) => name === "VTODO").map(taskWords);
  if (calendar.cutOff) faults.unshift("The file is cut off before its end.");
  if (faults.length > 0 && events.length + tasks.length === 0)
    throw new Problem(`This calendar file is damaged. ${faults[0]} Ask for a new copy.`);
  const name = shortLine(textOf(calendar, "X-WR-CALNAME"));
  const opening = [
    `Calendar${name && ` “${name}”`} with ${count(events.length, "event")}. Times are in ${timezone}.`,
    METHODS.get(textOf(calendar, "METHOD").toUpperCase()) ?? [],
    faults,
  ];
  return [opening.flat().join("\n"), ...events.map(({ words }) => words), ...tasks].join("\n\n");
}

function describe(series: Series, zone: string): { start: number; words: string }[] {
  const { master, added, skipped, overrides } = series;
  const block = (entry: Entry, ...more: string[]) => {
    const times = timesOf(entry.start, entry.length);
    const lines = [...detailWords(series, entry, times, zone), ...more];
    return { start: times.start, words: lines.join("\n") };
  };
  if (!master)
    return [...overrides.values()].map((entry) => block(entry, "This is one date of a series."));
  const at = (wall: number, length = master.length) => timesOf({ ...master.start, wall }, length);
  const changes = [...overrides].map(([key, { title, place, start, length, cancelled }]) => {
    const instead = [timeWords(timesOf(start, length), zone), title, place].filter(Boolean);
    const day = dayWords(at(key).start, zone);
    return cancelled ? `Not on: ${day}` : `Instead of ${day}: ${instead.join(", ")}`;
  });
  const also = [...added].map(([key, length]) => `Also on: ${timeWords(at(key, length), zone)}`);
  const not = [...skipped].map((key) => `Not on: ${dayWords(at(key).start, zone)}`);
  return [block(master, ...also, ...not, ...changes)];
}

function taskWords(part: Part): string {
  const [date] = /^\d{4}(0[1-9]|1[0-2])\d\d/.exec(textOf(part, "DUE")) ?? [];
  const lines = [`Task: ${shortLine(textOf(part, "SUMMARY"))}`];
  try {
    if (date) lines.push(`Due: ${dayWords(wallOf(date), "UTC")}`);
  } catch {
    lines.push("Due: on no real date");
  }
  const [status, notes] = [textOf(part, "STATUS"), textOf(part, "DESCRIPTION")];
  if (status) lines.push(`Status: ${shortLine(status).toLowerCase()}`);
  if (notes) lines.push(`Notes: ${notes}`);
  return lines.join("\n");
}
