/** What a calendar holds, as series that know where they are kept and whose they are. */
import { Problem } from "../../core/problem.ts";
import { contentsOf, type Series } from "./events.ts";
import { type Part, parse, textOf } from "./ical.ts";
import { seriesKey, type Whereabouts } from "./ledger.ts";
import { type Occurrence, repeats } from "./occurrences.ts";
import type { Work } from "./pacing.ts";
import type { Collection, Item } from "./source.ts";

/** A series, and where it is kept. */
export interface Filed extends Omit<Item, "text"> {
  readonly collection: Collection;
  readonly calendar: Part;
  readonly series: Series;
  /** The person's own addresses. */
  readonly own: readonly string[];
}

export type Found = Occurrence & { readonly filed: Filed };

export interface Filing {
  readonly filed: Filed[];
  readonly troubles: string[];
  /** Whether a series that is missing may only have been unreadable. */
  mayHold(series: string): boolean;
}

/** `mailboxes` are the addresses of the person's own, and `zone` is theirs too. */
export function* filingOf(
  collection: Collection,
  items: readonly Item[],
  { zone, mailboxes }: { zone: string; mailboxes: readonly string[] },
): Work<Filing> {
  const isFeed = collection.connector.kind === "feed";
  const filed: Filed[] = [];
  const troubles: string[] = [];
  const broken = new Set<string>();
  let partial = false;
  for (const { text, href, etag } of items) {
    try {
      const calendar = yield* parse(text);
      const contents = yield* contentsOf(calendar, zone);
      const own = [...collection.addresses, ...mailboxes];
      // Google names a person's own feed after their address. An invitation can claim any name.
      if (isFeed) own.push(textOf(calendar, "X-WR-CALNAME").toLowerCase());
      for (const series of contents.series)
        filed.push({ collection, href, etag, calendar, series, own });
      for (const { uid, why } of contents.broken) {
        broken.add(seriesKey(uid));
        troubles.push(why);
      }
      if (calendar.cutOff) {
        troubles.push("It is cut off before its end, so events may be missing.");
        partial = true;
      }
    } catch (error) {
      if (isFeed || !(error instanceof Problem)) throw error;
      troubles.push("An event is left out, because it is damaged.");
      partial = true;
    }
  }
  return { filed, troubles, mayHold: (series) => partial || broken.has(series) };
}

export function whereabouts({ collection, href, series }: Filed, key: number): Whereabouts {
  const { connector, url: calendar } = collection;
  const occurrence = repeats(series) ? key : 0;
  return { connector: connector.id, calendar, series: seriesKey(series.uid), occurrence, href };
}

export function isDeclined({ entry, filed }: Pick<Found, "entry" | "filed">): boolean {
  return entry.attendees.some(
    (each) => each.answer === "declined" && filed.own.includes(each.address),
  );
}

export function isBusy(event: Found): boolean {
  return !event.entry.transparent && !isDeclined(event) && event.end > event.start;
}
