/** When an event takes place: its rules and added dates, less those skipped, with single changes laid over. */
import { DAY } from "../../core/clock.ts";
import type { Length } from "../../core/event-times.ts";
import type { Entry, Series } from "./events.ts";
import { allowance, type Spend } from "./pacing.ts";
import { repeatsOf } from "./rule.ts";
import { instantIn, type Stamp, wallIn } from "./zones.ts";

export interface Times {
  readonly start: number;
  readonly end: number;
  readonly allDay: boolean;
}

export interface Occurrence extends Times {
  readonly series: Series;
  readonly entry: Entry;
  readonly key: number;
}

export type Window = readonly [from: number, to: number];

/** More than lies between any wall time and its instant. */
export const MARGIN = 2 * DAY;
const STEPS_FOR_ONE = 200_000;
const STEPS_TO_PLACE = 25;

export function repeats({ master, rules, added }: Series): boolean {
  return !master || rules.length > 0 || added.size > 0;
}

export function timesOf({ wall, zone, allDay }: Stamp, { days, exact }: Length): Times {
  const start = instantIn(zone, wall);
  return { start, end: (days ? instantIn(zone, wall + days * DAY) : start) + exact, allDay };
}

/** An event with no length is at its start. */
export function overlaps({ start, end }: Times, [from, to]: Window): boolean {
  return start < to && (end > from || start >= from);
}

/** In order, with the cancelled ones. `most` stops the search early, once a rule has given as many. */
export function occurrencesOf(
  series: Series,
  window: Window,
  { outer, most = Number.POSITIVE_INFINITY }: { outer?: Spend; most?: number } = {},
): Occurrence[] {
  const { master, rules, added, skipped, overrides } = series;
  const spend = allowance(STEPS_FOR_ONE, rules.length > 0 ? outer : undefined);
  const found = new Map<number, Occurrence>();
  const onwards = [...overrides].filter(([, entry]) => entry.onwards).sort(([a], [b]) => a - b);
  const reach = ({ days, exact }: Length) => days * DAY + exact + MARGIN;

  function consider(key: number): void {
    if (skipped.has(key)) return;
    spend(onwards.length);
    const [entry, start, length] = placed(series, key, onwards);
    if (start.wall > window[1] + MARGIN || start.wall < window[0] - reach(length)) return;
    spend(STEPS_TO_PLACE);
    const times = timesOf(start, length);
    if (overlaps(times, window)) found.set(key, { ...times, series, entry, key });
  }

  if (master) {
    const shifts = onwards.map(
      ([key, { start, length }]) => Math.abs(start.wall - key) + reach(length),
    );
    const slack = Math.max(reach(master.length), ...shifts);
    consider(master.start.wall);
    for (const rule of rules) {
      const walls = [window[0] - slack, window[1] + slack] as const;
      for (const wall of repeatsOf(rule, master.start.wall, walls, spend)) {
        if (found.size >= most) break;
        if (!overrides.has(wall)) consider(wall);
      }
    }
  }
  for (const key of [...added.keys(), ...overrides.keys()]) consider(key);
  return [...found.values()].sort((one, other) => one.start - other.start);
}

function placed(
  { master, overrides, added }: Series,
  key: number,
  onwards: [number, Entry][],
): [Entry, Stamp, Length] {
  const own = overrides.get(key);
  if (own) return [own, own.start, own.length];
  const { start, length } = master as Entry;
  const [since, entry] = onwards.findLast(([each]) => each < key) ?? [];
  if (!entry || since === undefined)
    return [master as Entry, { ...start, wall: key }, added.get(key) ?? length];
  const moved = wallIn(start.zone, instantIn(entry.start.zone, entry.start.wall)) - since;
  return [entry, { ...start, wall: key + moved }, entry.length];
}

/** The one with this key, or with none the event's first, if it is still there. */
export function occurrenceAt(series: Series, key = series.master?.start.wall ?? 0) {
  const around = series.overrides.get(key)?.start.wall ?? key;
  const slack = [...series.overrides].reduce(
    (most, [since, { onwards, start }]) =>
      Math.max(most, onwards ? Math.abs(start.wall - since) : 0),
    0,
  );
  const window = [around - MARGIN - slack, around + MARGIN + slack] as const;
  return occurrencesOf(series, window).find((each) => each.key === key);
}

/** The first that has not ended by then, in the next ten years. */
export function nextOf(series: Series, now: number, outer?: Spend): Occurrence | undefined {
  const coming = occurrencesOf(series, [now, now + 3660 * DAY], { outer, most: 2 });
  return coming.find(({ entry }) => !entry.cancelled) ?? coming[0];
}
