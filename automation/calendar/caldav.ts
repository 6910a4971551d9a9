/** A CalDAV account: finding its calendars from whatever address was given, reading and writing. */
import type { Connector } from "../../core/connector.ts";
import { Problem } from "../../core/problem.ts";
import { count } from "../../core/words.ts";
import { type Dav, Refusal, type Resource, textIn, wanted, within } from "./dav.ts";
import { shortLine } from "./events.ts";
import { digitsOf } from "./ical.ts";
import { MARGIN, type Window } from "./occurrences.ts";
import type { Collection, Item, Source } from "./source.ts";

/** Where the calendars are. It takes several requests to find, and seldom changes. */
export interface Home {
  readonly urls: readonly string[];
  /** It is one calendar, and not a folder of them. */
  readonly single: boolean;
  readonly addresses: readonly string[];
}

const MOST_CALENDARS = 50;
const MOST_ITEMS = 10_000;
const AT_ONCE = 100;
const DESCRIBING = [
  ...["d:resourcetype", "d:displayname", "d:current-user-privilege-set", "d:sync-token"],
  ...["c:supported-calendar-component-set", "cs:getctag", "ca:calendar-order"],
];

export class CalDav implements Source {
  constructor(
    private readonly connector: Connector<"caldav">,
    private readonly dav: Dav,
    private readonly homes: Map<string, Home>,
  ) {}

  async collections(): Promise<Collection[]> {
    const { connector, dav, homes } = this;
    const key = `${connector.id} ${connector.user} ${connector.url}`;
    const home = homes.get(key) ?? (await this.#discover());
    homes.delete(key);
    const found = await Promise.all(
      home.urls.map((url) => dav.find(url, home.single ? "0" : "1", ...DESCRIBING)),
    );
    if (connector.id !== 0) homes.set(key, home);
    const order = ({ props }: Resource) => Number(textIn(props.calendarOrder)) || 0;
    const calendars = found.flat().filter(holdsEvents);
    if (calendars.length > MOST_CALENDARS)
      throw new Problem(
        `That account has over ${MOST_CALENDARS} calendars. Give the address of one.`,
      );
    return calendars
      .sort((one, other) => order(one) - order(other) || one.url.localeCompare(other.url))
      .map(({ url, props }) => ({
        connector,
        url: url.replace(/\/?$/, "/"),
        name: shortLine(textIn(props.displayname)) || connector.name,
        writable: mayWrite(props),
        tag: textIn(props.getctag) || textIn(props.syncToken),
        addresses: home.addresses,
      }));
  }

  async #discover(): Promise<Home> {
    const { connector, dav } = this;
    const look = async (url: string | undefined, ...names: string[]) => {
      const found = await dav.find(url ?? connector.url, "0", ...names).catch((error: unknown) => {
        if (error instanceof Refusal && error.status < 500) return [];
        throw error;
      });
      return found[0];
    };
    const links = (resource: Resource | undefined, name: string) =>
      within(resource?.props, name, "href").flatMap(
        (href) => URL.parse(textIn(href), resource?.url)?.href ?? [],
      );
    const given = await look(connector.url, "d:resourcetype", "d:current-user-principal");
    const single = given !== undefined && holdsEvents(given);
    let [principal] = links(given, "currentUserPrincipal");
    if (!principal && !single) {
      const usual = new URL("/.well-known/caldav", connector.url).href;
      [principal] = links(await look(usual, "d:current-user-principal"), "currentUserPrincipal");
    }
    if (!given && !principal) {
      throw new Problem(
        "No CalDAV calendar of yours is at that address. Check it in your provider's settings. An address that ends in .ics is a feed.",
      );
    }
    const account = await look(principal, "c:calendar-home-set", "c:calendar-user-address-set");
    const folders = links(account, "calendarHomeSet").slice(0, 5);
    return {
      urls: single || folders.length === 0 ? [connector.url] : folders,
      single,
      addresses: links(account, "calendarUserAddressSet")
        .concat(connector.user)
        .map((each) => each.replace(/^mailto:/i, "").toLowerCase()),
    };
  }

  /** Names first, and then their texts a few at a time, so that no answer is large. */
  async items(collection: Collection, [from, to]: Window): Promise<Item[]> {
    // A server places floating times and whole days by a zone of its own.
    const range = {
      start: `${digitsOf(from - MARGIN)}Z`,
      ...(Number.isFinite(to) && { end: `${digitsOf(to + MARGIN)}Z` }),
    };
    const events = { _attributes: { name: "VEVENT" }, "c:time-range": { _attributes: range } };
    const found = await this.dav.ask("REPORT", collection.url, "1", "c:calendar-query", {
      "d:prop": wanted("d:getetag"),
      "c:filter": {
        "c:comp-filter": { _attributes: { name: "VCALENDAR" }, "c:comp-filter": events },
      },
    });
    const hrefs = found.map(({ url }) => url).filter((url) => !url.endsWith("/"));
    if (hrefs.length > MOST_ITEMS)
      throw new Problem(`It has over ${count(MOST_ITEMS, "event")} in that time. Ask for less.`);
    const items: Item[] = [];
    while (hrefs.length > 0) items.push(...(await this.#get(collection, hrefs.splice(0, AT_ONCE))));
    return items;
  }

  async item(collection: Collection, href: string): Promise<Item | undefined> {
    return (await this.#get(collection, [href])).find(({ text }) => text !== "");
  }

  /** Not by GET, whose ETag a proxy that compresses may alter. */
  async #get({ url }: Collection, hrefs: string[]): Promise<Item[]> {
    const found = await this.dav.ask("REPORT", url, "1", "c:calendar-multiget", {
      "d:prop": wanted("d:getetag", "c:calendar-data"),
      "d:href": hrefs.map((href) => new URL(href).pathname),
    });
    return found.map(({ url, props }) => ({
      href: url,
      etag: textIn(props.getetag),
      text: textIn(props.calendarData),
    }));
  }

  /** With no text it deletes, and with no ETag it creates. False if that isn't how things stand. */
  async write(href: string, etag: string | undefined, text: string | undefined): Promise<boolean> {
    const headers = {
      ...(etag === undefined ? { "if-none-match": "*" } : { "if-match": etag || "*" }),
      ...(text && { "content-type": "text/calendar; charset=utf-8" }),
    };
    try {
      await this.dav.send(href, { method: text ? "PUT" : "DELETE", headers, body: text });
      return true;
    } catch (error) {
      if (error instanceof Refusal && error.status === 412) return false;
      throw error;
    }
  }
}

function holdsEvents({ props }: Resource): boolean {
  const kinds = within(props, "supportedCalendarComponentSet", "comp", "_attributes", "name");
  const isCalendar = within(props, "resourcetype", "calendar").length > 0;
  return isCalendar && (kinds.length === 0 || kinds.includes("VEVENT"));
}

/** A server that doesn't say is taken to allow it. */
function mayWrite(props: Resource["props"]): boolean {
  const privileges = within(props, "currentUserPrivilegeSet", "privilege");
  const has = (name: string) => privileges.some((each) => within(each, name).length > 0);
  return privileges.length === 0 || ["all", "write", "writeContent"].some(has);
}
