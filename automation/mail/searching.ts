/** `mail_search`. One call shows enough of each mail to summarise it. */
import { ChannelError } from "../../core/channel.ts";
import { DAY } from "../../core/clock.ts";
import { INBOX, type Mailbox } from "../../core/mail/imap.ts";
import { code, literal, paragraphs, prose } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import type { Action, Call, Result } from "../../core/tool.ts";
import { count, moment, shorten } from "../../core/words.ts";
import { foldersOf, pathFor } from "./folders.ts";
import type { MailParts } from "./parts.ts";
import type { Own } from "./post-office.ts";
import { type Query, readQuery } from "./query.ts";
import { arrivals, type Summary, summarise } from "./summary.ts";

const PAGE = 15;
/** In each folder, only the newest matches are looked at. */
const DEEPEST = 600;
const OPENING = 200;

interface Hit {
  readonly connector: Own;
  readonly folder: string;
  readonly uid: number;
  readonly at: number;
}

type Found = Summary & { readonly id: string; readonly connector: Own };

export function search(
  { office, ids, clock }: MailParts,
  { query: written = "", page = 1 }: { query?: string; page?: number },
  { context: { person }, signal }: Call,
): Action {
  const query = readQuery(written, clock.now(), person.timezone);
  const connectors = office.mailboxesOf(person.id, query.account);
  const name = connectors.map(({ address }) => address).join(", ");

  /** Each account's newest, as far down as this page could reach. */
  function newestOf(connector: Own) {
    return office.visit(connector, signal, async (mailbox) => {
      const { hits, more } = await hitsIn(mailbox, connector, query);
      const wanted = hits.slice(connectors.length > 1 ? 0 : (page - 1) * PAGE, page * PAGE);
      const found: Found[] = [];
      for (const folder of new Set(wanted.map((hit) => hit.folder))) {
        await mailbox.select(folder);
        const uids = wanted.flatMap((hit) => (hit.folder === folder ? hit.uid : []));
        const named = ids.name(connector, await summarise(mailbox, uids));
        found.push(...named.map((mail) => ({ ...mail, connector })));
      }
      return { found, total: hits.length, more };
    });
  }

  async function perform(): Promise<Result> {
    const outcomes = await Promise.allSettled(connectors.map(newestOf));
    const looks = outcomes.flatMap((each) => (each.status === "fulfilled" ? each.value : []));
    // One account that is down doesn't hide the others.
    const troubles = outcomes.flatMap((each, at) => {
      if (each.status === "fulfilled") return [];
      const known = each.reason instanceof ChannelError || each.reason instanceof Problem;
      if (looks.length === 0 || !known) throw each.reason;
      return `${connectors[at]?.name} was not searched. ${each.reason.message}`;
    });
    const skipped = connectors.length > 1 ? (page - 1) * PAGE : 0;
    const found = looks
      .flatMap((look) => look.found)
      .sort(newestFirst)
      .slice(skipped, skipped + PAGE);
    const total = looks.reduce((sum, look) => sum + look.total, 0);
    const tally = `${looks.some(({ more }) => more) ? "over " : ""}${count(total, "mail")}`;
    const rest =
      total > page * PAGE ? ` These are ${found.length}. For more, give page ${page + 1}.` : "";
    const entries = found.map((mail) => entryFor(mail, person.timezone, connectors.length > 1));
    const content = [`Found ${tally}, newest first.${rest}`, ...troubles, ...entries].join("\n\n");
    const isPlain = found.length === 0 && troubles.length === 0;
    const none = total === 0 ? "No mail matches." : "There is no such page.";
    return {
      ok: true,
      output: isPlain ? none : { source: { kind: "mailbox", name }, content },
      // That nothing matches says something too.
      localOnly: connectors.some(({ localOnly }) => localOnly),
      receipt: `Searched your mail${written && ` for ${code(shorten(written, 60))}`}: ${tally}`,
      shown: paragraphs(
        found.map((mail) => lineFor(mail, person.timezone)).join("\n"),
        ...troubles.map(prose),
      ),
    };
  }

  return { target: `mailbox ${name}`, card: `Search your mail for ${code(written)}`, perform };
}

async function hitsIn(mailbox: Mailbox, connector: Own, query: Query) {
  const { conditions, since, before } = query;
  // A server compares whole days in a zone of its own, so the exact times are applied here.
  const days = {
    deleted: false,
    ...(since > DAY && { since: new Date(since - DAY) }),
    ...(before < Infinity && { before: new Date(before + DAY) }),
  };
  const hits: Hit[] = [];
  let more = false;
  for (const folder of await foldersFor(mailbox, connector, query)) {
    await mailbox.select(folder);
    let uids = await mailbox.search({ ...days, ...conditions[0] });
    for (const condition of conditions.slice(1)) {
      const also = new Set(uids.length > 0 ? await mailbox.search(condition) : []);
      uids = uids.filter((uid) => also.has(uid));
    }
    more ||= uids.length > DEEPEST;
    for (const { uid, at } of await arrivals(mailbox, uids.slice(-DEEPEST)))
      if (at >= since && at < before) hits.push({ connector, folder, uid, at });
  }
  return { hits: hits.sort(newestFirst), more };
}

async function foldersFor(
  mailbox: Mailbox,
  { localOnly }: Own,
  { folder, wide, conditions }: Query,
) {
  const wanted = folder
    ?.toLowerCase()
    .replace(/^spam$/, "junk")
    .replace(/^draft$/, "drafts");
  if (wanted === "inbox" || (!wanted && !wide)) return [INBOX];
  const folders = await foldersOf(mailbox);
  const all = pathFor(folders, "All");
  if (!wanted || wanted === "all" || wanted === "anywhere") {
    if (all) return [all];
    const toSomeone = conditions.some(({ to, cc }) => to ?? cc);
    const unasked = [
      "Junk",
      "Trash",
      "Drafts",
      "Flagged",
      ...(wanted || toSomeone ? [] : ["Sent"]),
    ];
    return folders.flatMap(({ path, use = "" }) => (unasked.includes(use) ? [] : path));
  }
  const named = folders.find(({ path, name, use = "" }) =>
    [path, name, use].some((each) => each.toLowerCase() === wanted),
  );
  const path = named?.path ?? (wanted === "archive" ? all : undefined);
  if (path) return [path];
  if (["archive", "sent", "drafts", "junk", "trash"].includes(wanted)) return [];
  // A failure carries no mark.
  if (localOnly) throw new Problem("There is no such folder.");
  const names = shorten(folders.map((each) => each.path).join(", "), 1000);
  throw new ChannelError("refused", `There is no such folder. There are: ${names}.`);
}

function newestFirst(one: Pick<Hit, "at" | "uid">, other: Pick<Hit, "at" | "uid">): number {
  return other.at - one.at || other.uid - one.uid;
}

function entryFor(mail: Found, zone: string, several: boolean): string {
  const facts = [
    moment(mail.at, zone),
    mail.unread && "unread",
    mail.hasFiles && "has attachments",
    several && mail.connector.name,
    mail.folder !== INBOX && `in ${mail.folder}`,
  ];
  const own = mail.from === mail.connector.address;
  const party = own ? `To: ${mail.to}` : `From: ${`${mail.fromName} <${mail.from}>`.trim()}`;
  const heading = `id ${mail.id} (${facts.filter(Boolean).join("; ")})`;
  return [heading, party, `Subject: ${mail.title}`, shorten(mail.text, OPENING)].join("\n").trim();
}

/** A name is anyone's to choose, so the address stands beside it. */
function lineFor({ from, fromName, title, at }: Found, zone: string): string {
  return `- **${literal(title)}**, from ${literal(fromName)} ${code(from)}, ${moment(at, zone)}`;
}
