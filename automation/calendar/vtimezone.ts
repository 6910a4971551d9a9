/** A VTIMEZONE from the system's own knowledge of a zone, for programs that go by nothing else. */
import { DAY, MINUTE } from "../../core/clock.ts";
import { offsetAt } from "../../core/wall-clock.ts";
import { digitsOf, type Part, wallOf } from "./ical.ts";
import { DAY_CODES, readRule, repeatsOf } from "./rule.ts";

/** Long enough for each date to fall on each weekday. */
const YEARS = 12;
const STEP = 7 * DAY;

/** It is right from the year before `since` on. */
export function vtimezone(zone: string, since: number): Part {
  const year = new Date(since).getUTCFullYear() - 1;
  const [start, end] = [Date.UTC(year, 0), Date.UTC(year + YEARS, 0)];
  const changes = new Map<string, { from: number; to: number; walls: number[] }>();
  for (let at = start; at < end; at += STEP) {
    let [early, late] = [at, Math.min(at + STEP, end)];
    const [from, to] = [offsetAt(early, zone), offsetAt(late, zone)];
    if (from === to) continue;
    while (late - early > MINUTE) {
      const middle = early + Math.floor((late - early) / MINUTE / 2) * MINUTE;
      if (offsetAt(middle, zone) === from) early = middle;
      else late = middle;
    }
    const walls = changes.get(`${from} ${to}`)?.walls ?? [];
    changes.set(`${from} ${to}`, { from, to, walls: [...walls, late + from] });
  }
  const first = offsetAt(start, zone);
  const observances =
    changes.size > 0 ? [...changes.values()] : [{ from: first, to: first, walls: [0] }];
  const parts = observances.map(({ from, to, walls }) => ({
    name: to > from && changes.has(`${to} ${from}`) ? "DAYLIGHT" : "STANDARD",
    lines: [
      `TZOFFSETFROM:${offsetText(from)}`,
      `TZOFFSETTO:${offsetText(to)}`,
      ...onsets(walls, end),
    ],
    parts: [],
  }));
  // Before the first change, some programs would take a summer for a winter.
  if (changes.size > 0 && parts[0]?.name === "STANDARD") {
    const same = offsetText(first);
    const lines = [`TZOFFSETFROM:${same}`, `TZOFFSETTO:${same}`, `DTSTART:${digitsOf(start)}`];
    parts.unshift({ name: "STANDARD", lines, parts: [] });
  }
  return { name: "VTIMEZONE", lines: [`TZID:${zone}`], parts };
}

/** A yearly rule if one gives exactly these times, and otherwise the times themselves. */
function onsets([first = 0, ...later]: number[], end: number): string[] {
  const date = new Date(first);
  const weekday = DAY_CODES[date.getUTCDay()];
  const earliest = Math.min(...[first, ...later].map((wall) => new Date(wall).getUTCDate()));
  const week = Array.from({ length: 7 }, (_, index) => earliest + index);
  const rule = [
    `-1${weekday}`,
    `${Math.ceil(earliest / 7)}${weekday}`,
    `${weekday};BYMONTHDAY=${week}`,
  ]
    .map((days) => `FREQ=YEARLY;BYMONTH=${date.getUTCMonth() + 1};BYDAY=${days}`)
    .find((text) => {
      const given = [...repeatsOf(readRule(text, wallOf), first, [first, end], () => {})];
      return later.length > 0 && given.join() === later.join();
    });
  const rest = rule ? [`RRULE:${rule}`] : later.map((wall) => `RDATE:${digitsOf(wall)}`);
  return [`DTSTART:${digitsOf(first)}`, ...rest];
}

function offsetText(offset: number): string {
  return `${offset < 0 ? "-" : "+"}${digitsOf(Math.abs(offset)).slice(9, 13)}`;
}
