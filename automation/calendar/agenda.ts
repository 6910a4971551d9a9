/** Reads a person's calendars. Whatever can't be read is named among the troubles, and hides nothing else. */
import type { CalendarConnector, Connector } from "../../core/connector.ts";
import type { Connectors } from "../../core/connectors.ts";
import type { EventTimes } from "../../core/event-times.ts";
import type { Services } from "../../core/feature.ts";
import { code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { count } from "../../core/words.ts";
import type { GuardFor } from "../net/accounts.ts";
import { CalDav, type Home } from "./caldav.ts";
import { Dav } from "./dav.ts";
import { contentsOf, type Series, unreadable } from "./events.ts";
import { feedSource } from "./feed.ts";
import { type Part, parse, textOf } from "./ical.ts";
import { Ledger, seriesKey, type Whereabouts } from "./ledger.ts";
import { type Occurrence, occurrencesOf, repeats, type Window } from "./occurrences.ts";
import { allowance, paced, type Work } from "./pacing.ts";
import type { Collection, Item, Source } from "./source.ts";

export interface AgendaParts extends Pick<Services, "store" | "clock" | "people"> {
  readonly connectors: Connectors;
  readonly guardFor: GuardFor;
  readonly times: EventTimes;
  resolve(reference: string): string;
}

/** A series, and where it is kept. */
export interface Filed extends Omit<Item, "text"> {
  readonly collection: Collection;
  readonly calendar: Part;
  readonly series: Series;
  /** The person's own addresses. */
  readonly own: readonly string[];
}

export type Found = Occurrence & { readonly filed: Filed };

export interface Shelf {
  readonly filed: Filed[];
  readonly troubles: string[];
  /** Whether a series that is missing may only have been unreadable. */
  mayHold(series: string): boolean;
}

export interface Sight {
  /** In order, without the cancelled. */
  readonly events: Found[];
  readonly troubles: string[];
  readonly collections: Collection[];
  /** Whole accounts and calendars that could not be read. */
  readonly failures: Problem[];
}

export const STEPS_FOR_A_CALENDAR = 4_000_000;
const NO_ACCOUNT =
  "You have no calendar yet. Add a CalDAV account or a feed under Accounts on the admin page: /admin gives you a link.";

export class Agenda {
  readonly ledger: Ledger;
  readonly #homes = new Map<string, Home>();

  constructor(readonly parts: AgendaParts) {
    this.ledger = new Ledger(parts.store, parts.clock);
  }

  /** The one that has this name, or else all of them. */
  accountsOf(person: string, named = ""): CalendarConnector[] {
    const all = this.parts.connectors.of(person, "caldav", "feed");
    if (all.length === 0) throw new Problem(NO_ACCOUNT);
    const one = all.find(({ name }) => sameName(name, named));
    return one ? [one] : all;
  }

  zoneOf({ person }: CalendarConnector): string {
    return this.parts.people.get(person)?.timezone ?? "UTC";
  }

  caldav(connector: Connector<"caldav">, signal: AbortSignal, resolve = this.parts.resolve) {
    const guard = this.parts.guardFor(connector);
    const dav = new Dav(connector, resolve(connector.password), guard, signal);
    return new CalDav(connector, dav, this.#homes);
  }

  source(connector: CalendarConnector, signal: AbortSignal, resolve = this.parts.resolve): Source {
    if (connector.kind === "caldav") return this.caldav(connector, signal, resolve);
    return feedSource(connector, resolve(connector.url), this.parts.guardFor(connector), signal);
  }

  *shelve(collection: Collection, items: readonly Item[]): Work<Shelf> {
    const { connector, addresses } = collection;
    const mail = this.parts.connectors.of(connector.person, "mailbox").map((each) => each.address);
    const zone = this.zoneOf(connector);
    const [filed, troubles, broken] = [[] as Filed[], [] as string[], new Set<string>()];
    let partial = false;
    for (const { text, href, etag } of items) {
      try {
        const calendar = yield* parse(text);
        const contents = yield* contentsOf(calendar, zone);
        const own = [...addresses, ...mail];
        // Google names a person's own feed after their address. An invitation can claim any name.
        if (connector.kind === "feed") own.push(textOf(calendar, "X-WR-CALNAME").toLowerCase());
        for (const series of contents.series)
          filed.push({ collection, href, etag, calendar, series, own });
        for (const { uid, why } of contents.broken) {
          broken.add(seriesKey(uid));
          troubles.push(why);
        }
        if (calendar.cutOff)
          troubles.push("It is cut off before its end, so events may be missing.");
        partial ||= calendar.cutOff === true;
      } catch (error) {
        if (connector.kind === "feed" || !(error instanceof Problem)) throw error;
        troubles.push("An event is left out, because it is damaged.");
        partial = true;
      }
    }
    return { filed, troubles, mayHold: (series) => partial || broken.has(series) };
  }

  /** `wanted` picks among an account's calendars. */
  async look(
    accounts: readonly CalendarConnector[],
    window: Window,
    signal: AbortSignal,
    wanted: (collection: Collection) => boolean = () => true,
  ): Promise<Sight> {
    const sights = accounts.map(async (connector) => {
      const sight: Sight = { events: [], troubles: [], collections: [], failures: [] };
      const failed = (name: string) => (error: unknown) => {
        if (!(error instanceof Problem)) throw error;
        sight.troubles.push(`${name} couldn't be read. ${error.message}`);
        sight.failures.push(error);
      };
      const read = async () => {
        const source = this.source(connector, signal);
        sight.collections.push(...(await source.collections()));
        for (const collection of sight.collections.filter(wanted)) {
          await source
            .items(collection, window)
            .then((items) => paced(this.#place(collection, items, window, sight), signal))
            .catch(failed(nameOf(collection)));
        }
      };
      await read().catch(failed(connector.name));
      return sight;
    });
    const all = await Promise.all(sights);
    return {
      events: all.flatMap(({ events }) => events).sort(inOrder),
      troubles: all.flatMap(({ troubles }) => troubles),
      collections: all.flatMap(({ collections }) => collections),
      failures: all.flatMap(({ failures }) => failures),
    };
  }

  *#place(collection: Collection, items: Item[], window: Window, sight: Sight): Work<void> {
    const { filed: all, troubles } = yield* this.shelve(collection, items);
    const outer = allowance(STEPS_FOR_A_CALENDAR);
    for (const filed of all) {
      try {
        for (const each of occurrencesOf(filed.series, window, { outer }))
          if (!each.entry.cancelled) sight.events.push({ ...each, filed });
      } catch (error) {
        troubles.push(unreadable(filed.series.master?.title ?? "An event", error));
      }
      yield;
    }
    const more = troubles.length > 4 ? [`So are ${troubles.splice(3).length} more events.`] : [];
    sight.troubles.push(...[...troubles, ...more].map((why) => `In ${nameOf(collection)}: ${why}`));
  }

  /** The series that an id stands for, as it is now. It has none if it has been deleted. */
  async open(person: string, id: string, signal: AbortSignal) {
    const at = this.ledger.find(id);
    const connector = this.accountsOf(person).find((each) => each.id === at?.connector);
    if (!at || !connector)
      throw new Problem(
        `No event has the id ${code(id)}. Call calendar_list, and use an id such as e12.`,
      );
    const source = this.source(connector, signal);
    const collection = (await source.collections()).find(({ url }) => url === at.calendar);
    const item = collection && (await source.item(collection, at.href));
    const shelf = collection && item && (await paced(this.shelve(collection, [item]), signal));
    const filed = shelf?.filed.find(({ series }) => seriesKey(series.uid) === at.series);
    return {
      at,
      connector,
      filed,
      whole: shelf?.filed.length === 1 && shelf.troubles.length === 0,
    };
  }
}

/** Throws if no calendar was read. It names none, since a shared one's name is outside content. */
export function troubleOf(failures: readonly Problem[], calendars: number): string | undefined {
  const [first] = failures;
  if (!first) return undefined;
  if (failures.length >= calendars) throw first;
  return `${failures.length} of its ${count(calendars, "calendar")} couldn't be read. ${first.message} /calendar says which.`;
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

export function nameOf({ connector, name }: Collection): string {
  return sameName(connector.name, name) ? connector.name : `${connector.name}/${name}`;
}

export function isNamed(collection: Collection, named: string): boolean {
  const names = [collection.connector.name, collection.name, nameOf(collection)];
  return named === "" || names.some((name) => sameName(name, named));
}

function sameName(one: string, other: string): boolean {
  return one.toLowerCase() === other.trim().toLowerCase();
}

function inOrder(one: Found, other: Found): number {
  return (
    one.start - other.start ||
    other.end - one.end ||
    one.entry.title.localeCompare(other.entry.title)
  );
}
