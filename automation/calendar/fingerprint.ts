/** Digests of what an event says, which stay the same however a server spells it. */
import { digestOf } from "../../core/digest.ts";
import type { Entry, Series } from "./events.ts";
import { textOf } from "./ical.ts";
import { instantIn, UTC } from "./zones.ts";

/** What, when and where, and whether it is on. */
export function gistOf({ title, place, start, length, cancelled }: Entry): string {
  const { wall, zone, allDay } = start;
  const at = zone.tzid || zone === UTC ? instantIn(zone, wall) : wall;
  return digestOf(title, place, at, allDay, length, cancelled).slice(0, 16);
}

/** Of all that Reeve can change. A series that is deleted has one too. */
export function fingerprint(series: Series | undefined): string {
  if (!series) return "deleted";
  const { master, rules, added, skipped, overrides } = series;
  const whole = (entry: Entry) => [
    gistOf(entry),
    entry.transparent,
    textOf(entry.part, "DESCRIPTION"),
  ];
  const changed = [...overrides].map(([key, entry]) => [key, whole(entry)].join());
  const sorted = [added.keys(), skipped, changed].map((each) => [...each].sort());
  return digestOf(master && whole(master), rules, sorted);
}
