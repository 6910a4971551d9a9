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
import { unreadable } from "./events.ts";
import { feedSource } from "./feed.ts";
import { type Filing, type Found, filingOf } from "./filing.ts";
import { Ledger, seriesKey } from "./ledger.ts";
import { occurrencesOf, type Window } from "./occurrences.ts";
import { allowance, paced, type Work } from "./pacing.ts";
import { type Collection, type Item, nameOf, type Source, sameName } from "./source.ts";

export interface AgendaParts extends Pick<Services, "store" | "clock" | "people"> {
  readonly connectors: Connectors;
  readonly guardFor: GuardFor;
  readonly times: EventTimes;
  resolve(reference: string): string;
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

  file(collection: Collection, items: readonly Item[], signal: AbortSignal): Promise<Filing> {
    const { connector } = collection;
    const zone = this.zoneOf(connector);
    const mailboxes = this.parts.connectors
      .of(connector.person, "mailbox")
      .map((each) => each.address);
    return paced(filingOf(collection, items, { zone, mailboxes }), signal);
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
            .then((items) => this.file(collection, items, signal))
            .then((filing) => paced(place(collection, filing, window, sight), signal))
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
    const filing = collection && item && (await this.file(collection, [item], signal));
    const filed = filing?.filed.find(({ series }) => seriesKey(series.uid) === at.series);
    const whole = filing?.filed.length === 1 && filing.troubles.length === 0;
    return { at, connector, filed, whole };
  }
}

/** Throws if no calendar was read. It names none, since a shared one's name is outside content. */
export function troubleOf(failures: readonly Problem[], calendars: number): string | undefined {
  const [first] = failures;
  if (!first) return undefined;
  if (failures.length >= calendars) throw first;
  return `${failures.length} of its ${count(calendars, "calendar")} couldn't be read. ${first.message} /calendar says which.`;
}

/** Adds the dates that fall in the window to `sight`. */
function* place(
  collection: Collection,
  { filed: all, troubles }: Filing,
  window: Window,
  sight: Sight,
): Work<void> {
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

function inOrder(one: Found, other: Found): number {
  return (
    one.start - other.start ||
    other.end - one.end ||
    one.entry.title.localeCompare(other.entry.title)
  );
}
