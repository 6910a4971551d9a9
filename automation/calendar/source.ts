/** What a CalDAV account and a feed have in common. */
import type { CalendarConnector } from "../../core/connector.ts";
import type { Window } from "./occurrences.ts";

export interface Collection {
  readonly connector: CalendarConnector;
  /** Never a feed's address, which is a secret. */
  readonly url: string;
  /** The server's word for it, and so outside content. */
  readonly name: string;
  readonly writable: boolean;
  /** Changes whenever anything in it does. Empty if the server keeps none. */
  readonly tag: string;
  /** The addresses by which the server knows the person. */
  readonly addresses: readonly string[];
}

/** iCalendar text as the server keeps it: one event, or a whole feed. */
export interface Item {
  readonly href: string;
  readonly etag: string;
  readonly text: string;
}

/** Each throws a `Problem` that holds nothing which the server chose. */
export interface Source {
  /** With the tag that a feed had before, it is not sent again unless it has changed. */
  collections(known?: string): Promise<Collection[]>;
  /** At least those that have an event in the window. */
  items(collection: Collection, window: Window): Promise<Item[]>;
  item(collection: Collection, href: string): Promise<Item | undefined>;
}

export function nameOf({ connector, name }: Collection): string {
  return sameName(connector.name, name) ? connector.name : `${connector.name}/${name}`;
}

export function isNamed(collection: Collection, named: string): boolean {
  const names = [collection.connector.name, collection.name, nameOf(collection)];
  return named === "" || names.some((name) => sameName(name, named));
}

export function sameName(one: string, other: string): boolean {
  return one.toLowerCase() === other.trim().toLowerCase();
}
