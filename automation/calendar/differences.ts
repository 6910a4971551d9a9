/** How a calendar's coming events differ from a snapshot of them, apart from what Reeve itself did. */
import { MINUTE } from "../../core/clock.ts";
import type { Happening } from "../../core/connector.ts";
import { digestOf } from "../../core/digest.ts";
import { Problem } from "../../core/problem.ts";
import { dayWords } from "../../core/words.ts";
import { type Agenda, STEPS_FOR_A_CALENDAR } from "./agenda.ts";
import type { Series } from "./events.ts";
import { type Filed, type Filing, isDeclined, whereabouts } from "./filing.ts";
import { fingerprint, gistOf } from "./fingerprint.ts";
import { seriesKey, type Whereabouts } from "./ledger.ts";
import { nextOf, type Occurrence, repeats, timesOf } from "./occurrences.ts";
import { allowance, type Work } from "./pacing.ts";
import type { Collection } from "./source.ts";
import { repeatWords, timeWords } from "./wording.ts";

/** A series that has something to come. */
interface Seen {
  readonly gist: string;
  /** The gist of each coming date that departs from the series, by its key. */
  readonly dates: Readonly<Record<string, string>>;
  /** When it is over, unless it repeats. */
  readonly end?: number;
  readonly where: Whereabouts;
  readonly about: Pick<Happening, "from" | "fromName" | "title" | "text">;
}

export type Calendar = { tag: string; at: number; series: Record<string, Seen> };

export interface Change {
  readonly what: "added" | "changed" | "cancelled";
  readonly seen: Seen;
  readonly text: string;
  /** Leaves it for the next look. */
  putOff(): void;
}

/** A change of Reeve's own is recorded a little before the server has it. */
const SLACK = MINUTE;

/** Fills in `now`. */
export function* compare(
  agenda: Agenda,
  { connector }: Collection,
  filing: Filing,
  old: Calendar,
  now: Calendar,
): Work<Change[]> {
  const own = agenda.ledger.changedSince(connector.id, old.at - SLACK);
  const zone = agenda.zoneOf(connector);
  const outer = allowance(STEPS_FOR_A_CALENDAR);
  const { at } = now;
  const changes: Change[] = [];
  const isToCome = (seen?: Seen): seen is Seen => seen !== undefined && (seen.end ?? at + 1) > at;
  function report(
    key: string,
    series: Series | undefined,
    what: Change["what"],
    seen: Seen,
    text = seen.about.text,
  ) {
    if (own.has(key) && own.get(key) === fingerprint(series)) return;
    const putOff = () => {
      Object.assign(now, { tag: "", at: old.at });
      if (old.series[key]) now.series[key] = old.series[key];
      else delete now.series[key];
    };
    changes.push({ what, seen, text, putOff });
  }

  const missing = new Map(Object.entries(old.series));
  for (const filed of filing.filed) {
    yield;
    const { series } = filed;
    const key = seriesKey(series.uid);
    const was = missing.get(key);
    missing.delete(key);
    try {
      const next = nextOf(series, at, outer);
      if (!next && !was) continue;
      const dates = datesOf(series, at, zone);
      const differing = [...dates].filter(([date, { gist }]) => was?.dates[date] !== gist);
      if (!next || next.entry.cancelled) {
        if (isToCome(was) && (was.gist !== gistOfSeries(series) || differing.length > 0))
          report(key, series, "cancelled", was);
        continue;
      }
      const seen = seenOf(filed, next, dates, zone);
      now.series[key] = seen;
      if (isDeclined({ entry: next.entry, filed })) continue;
      const earlier = `${seen.about.text}. It was ${was?.about.title}, ${was?.about.text}`;
      if (!was) report(key, series, "added", seen);
      else if (was.gist !== seen.gist) report(key, series, "changed", seen, earlier);
      else if (differing.length > 0)
        report(key, series, "changed", seen, differing.map(([, { text }]) => text).join(" "));
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      if (was) now.series[key] = was;
    }
  }
  for (const [key, was] of missing) {
    if (filing.mayHold(key)) now.series[key] = was;
    else if (isToCome(was)) report(key, undefined, "cancelled", was);
  }
  return changes;
}

function gistOfSeries({ uid, master, rules, added }: Series): string {
  return digestOf(master ? gistOf(master) : uid, rules, [...added.keys()].sort()).slice(0, 16);
}

function seenOf(
  filed: Filed,
  next: Occurrence,
  dates: ReturnType<typeof datesOf>,
  zone: string,
): Seen {
  const { series } = filed;
  const { title, place, organiser } = series.master ?? next.entry;
  const text = [timeWords(next, zone), repeatWords(series), place && `at ${place}`];
  return {
    gist: gistOfSeries(series),
    dates: Object.fromEntries([...dates].map(([key, { gist }]) => [key, gist])),
    end: repeats(series) ? undefined : next.end,
    where: whereabouts(filed, next.key),
    about: {
      from: organiser?.address ?? "",
      fromName: organiser?.name ?? "",
      title,
      text: text.filter(Boolean).join(", "),
    },
  };
}

/** The coming dates that are cancelled, or differ from their series. */
function datesOf({ master, skipped, overrides }: Series, at: number, zone: string) {
  const dates = new Map<number, { gist: string; text: string }>();
  for (const key of [...skipped, ...overrides.keys()]) {
    const entry = skipped.has(key) ? undefined : overrides.get(key);
    const usual = master ? { ...master, start: { ...master.start, wall: key } } : entry;
    if (!usual) continue;
    const [planned, actual] = [usual, entry ?? usual].map(({ start, length }) =>
      timesOf(start, length),
    );
    if (!planned || !actual || Math.max(planned.end, actual.end) <= at) continue;
    const day = dayWords(planned.start, zone);
    if (!entry || entry.cancelled) dates.set(key, { gist: "", text: `${day} is cancelled.` });
    else if (!master || gistOf(entry) !== gistOf(usual)) {
      const instead = [timeWords(actual, zone), entry.title, entry.place]
        .filter(Boolean)
        .join(", ");
      dates.set(key, { gist: gistOf(entry), text: `${day} is now: ${instead}.` });
    }
  }
  return dates;
}
