/**
 * What has changed in an account since a cursor, which names a snapshot of its coming events. A
 * calendar whose tag is the same is not read at all.
 */
import type { CalendarConnector, News } from "../../core/connector.ts";
import { digestOf } from "../../core/digest.ts";
import { Problem } from "../../core/problem.ts";
import { shorten } from "../../core/words.ts";
import { type Agenda, troubleOf } from "./agenda.ts";
import { type Calendar, type Change, compare } from "./differences.ts";
import { paced } from "./pacing.ts";

const MOST = 50;

export async function news(
  agenda: Agenda,
  connector: CalendarConnector,
  cursor: string | undefined,
  signal: AbortSignal,
): Promise<News> {
  const stored = agenda.ledger.snapshot(connector.id, cursor);
  const before: Partial<Record<string, Calendar>> = JSON.parse(stored ?? "{}");
  const after: typeof before = {};
  const at = agenda.parts.clock.now();
  const source = agenda.source(connector, signal);
  const [onlyOne] = Object.entries(before);
  const isSameFeed = connector.kind === "feed" && onlyOne?.[0] === digestOf(connector.url);
  const collections = await source.collections((isSameFeed && onlyOne?.[1]?.tag) || undefined);
  let changes: Change[] = [];
  const failures: Problem[] = [];
  for (const collection of collections) {
    const { url, tag } = collection;
    const old = before[url];
    after[url] = old;
    if (tag && old?.tag === tag) continue;
    try {
      // From the last look on, so that an event which has merely ended is not taken for deleted.
      const items = await source.items(collection, [old?.at ?? at, Number.POSITIVE_INFINITY]);
      const filing = await agenda.file(collection, items, signal);
      const now = { tag, at, series: {} };
      const found = await paced(
        compare(agenda, collection, filing, old ?? { tag, at, series: {} }, now),
        signal,
      );
      if (old) changes = changes.concat(found);
      after[url] = now;
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      failures.push(error);
    }
  }
  const trouble = troubleOf(failures, collections.length);

  // An event that went to another calendar, or whose feed gave it a new UID, is no news.
  const gistsOf = (what: string) =>
    new Set(changes.flatMap((each) => (each.what === what ? each.seen.gist : [])));
  const [added, cancelled] = [gistsOf("added"), gistsOf("cancelled")];
  changes = changes.filter(({ seen }) => !(added.has(seen.gist) && cancelled.has(seen.gist)));
  const later = changes.splice(MOST);
  for (const change of later) change.putOff();
  const ids = changes.length > 0 ? agenda.ledger.idsOf(changes.map(({ seen }) => seen.where)) : [];
  const snapshot = JSON.stringify(after);
  return {
    happenings: changes.map(({ what, seen: { about }, text }, index) => ({
      ...about,
      kind: "event",
      id: ids[index] ?? "",
      title: `${about.title} (${what})`,
      text: shorten(text, 500),
    })),
    cursor:
      cursor && snapshot === stored
        ? cursor
        : agenda.ledger.keepSnapshot(connector.id, cursor, snapshot),
    more: later.length > 0,
    trouble,
  };
}
