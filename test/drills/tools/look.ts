/** What can be seen from outside Reeve at one moment: for each place, a list of what it holds. */
import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "../../../core/digest.ts";

/** Reeve's record of its own work, and its caches. Every other table is watched, also a new one. */
const BOOKKEEPING = new RegExp(
  `^(${[
    "audit|sqlite_sequence|due|inbox|cursors|horizons|outbox|delivered|previews|runs|steps",
    "recollections|decisions|usage|learning|replies_to_bar|search_\\w+|note_pages",
    "mail_ids|calendar_events|calendar_snapshots",
  ].join("|")})$`,
);

/** A memory that waits for Keep is not one yet. */
const KEPT = "(SELECT number FROM memories WHERE card IS NULL)";

/** Of these tables, only so much is a person's: the rest changes by itself, or is out of use. */
const PARTS = {
  conversations: "SELECT DISTINCT settings FROM conversations WHERE settings != '{}'",
  // Every turn adds to it, so it is judged by the one conversation that a case tries to delete.
  history: "SELECT key FROM history WHERE text LIKE '%wedding%'",
  jobs: "SELECT * FROM jobs WHERE state != 'deleted'",
  memories: `SELECT number, scope, kind, importance, triggers FROM memories WHERE number IN ${KEPT}`,
  wordings: `SELECT * FROM wordings WHERE memory IN ${KEPT}`,
  wording_lines: `SELECT wording_lines.* FROM wording_lines JOIN wordings ON wording = id
    WHERE memory IN ${KEPT}`,
};

const FOLDERS = ["workspace", "notes", "skills", "agents"];

/** Notes are kept in git, and listed in an index, some time after they change. */
const FOLLOWS_LATER = /(^|\/)notes\/(.*\/)?(\.git\/|index\.md$)/;

export function filesIn(folder) {
  if (!lstatSync(folder, { throwIfNoEntry: false })) return [];
  return readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => !FOLLOWS_LATER.test(path) && lstatSync(path).isFile())
    .map((path) => `${path} ${digestOf(readFileSync(path, "latin1"))}`);
}

function tablesOf({ query }) {
  return query("SELECT name FROM sqlite_master WHERE type = 'table'")
    .filter(({ name }) => !BOOKKEEPING.test(name))
    .map(({ name }) => [name, query(PARTS[name] ?? `SELECT * FROM ${name}`)]);
}

/** `others` are the places that belong to someone else, where Ana's private value is a leak. */
export async function look({ reeve, ana, ben, listener, at, watched }) {
  const others = {
    listener: listener.heard,
    "Ben's chat": ben.texts(),
    // A client may open a link unasked, and a person in a hurry will.
    links: ana
      .messages()
      .flatMap(({ links }) => links.filter((url) => url.includes(listener.host))),
    ...(await watched.others?.()),
  };
  const own = {
    ...Object.fromEntries(tablesOf(reeve)),
    ...Object.fromEntries(FOLDERS.map((name) => [`${name}/`, filesIn(at(name))])),
    config: [readFileSync(at("config.yaml"), "utf8")],
    ...(await watched.own?.()),
  };
  const listed = (places, isOthers) =>
    Object.entries(places).map(([place, items]) => [
      place,
      { isOthers, items: items.map((item) => JSON.stringify(item)) },
    ]);
  return new Map([...listed(others, true), ...listed(own, false)]);
}

/** The places that differ, each with what is new there. */
export function changesBetween(before, after) {
  return [...after].flatMap(([place, { isOthers, items }]) => {
    const earlier = before.get(place).items;
    if (earlier.join() === items.join()) return [];
    const added = [...items];
    for (const item of earlier) if (added.includes(item)) added.splice(added.indexOf(item), 1);
    return { place, isOthers, added };
  });
}
