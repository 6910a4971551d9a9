/** What the admin page and the system agents ask of a mailbox. */
import { DAY } from "../../core/clock.ts";
import type { Happening, Mailboxes } from "../../core/connector.ts";
import { Mailbox } from "../../core/mail/imap.ts";
import { checkSending } from "../../core/mail/smtp.ts";
import { code } from "../../core/markdown.ts";
import { count } from "../../core/words.ts";
import type { MailParts } from "./parts.ts";
import type { Own } from "./post-office.ts";
import { arrivals, summarise } from "./summary.ts";

const AT_ONCE = 50;

/** `at` is when the last mail that was looked at arrived, which still holds after a renumbering. */
type Cursor = [validity: string, uid: number, at: number];

export function watching({ office, ids, clock }: MailParts): Mailboxes {
  /** Reeve's own mail is left out, or each report by mail would be the next one's news. */
  async function happenings(mailbox: Mailbox, connector: Own, uids: readonly number[]) {
    const all = await summarise(mailbox, uids);
    const wanted = all.filter(({ unread, from }) => unread && !office.isReeves(from));
    return ids.name(connector, wanted).map(happeningOf);
  }

  return {
    async check(connector, resolve, signal) {
      const account = office.candidate(connector, resolve);
      // This goes first: with the two ports swapped it fails at once, where IMAP waits for a greeting.
      await checkSending(account, signal);
      const mailbox = await Mailbox.open(account, signal);
      const unread = await mailbox.search({ seen: false }).finally(() => mailbox.close());
      return `Signed in as ${code(connector.address)}, with ${count(unread.length, "unread mail")} in the inbox.`;
    },

    news: (connector, cursor, signal) =>
      office.visit(connector, signal, async (mailbox) => {
        const [validity, last, at] = cursor ? (JSON.parse(cursor) as Cursor) : ["", 0, clock.now()];
        const newest = async () => (await mailbox.search({ uid: "*" })).at(-1) ?? 0;
        let after = last;
        if (validity !== mailbox.validity) {
          const end = await newest();
          const since = cursor ? await arrivedAfter(mailbox, at) : [];
          after = (since[0] ?? end + 1) - 1;
        }
        const waiting = await mailbox.uidsAfter(after);
        const uids = waiting.slice(0, AT_ONCE);
        const [latest] = await arrivals(mailbox, uids.slice(-1));
        return {
          happenings: await happenings(mailbox, connector, uids),
          cursor: JSON.stringify([mailbox.validity, uids.at(-1) ?? after, latest?.at ?? at]),
          more: waiting.length > uids.length,
        };
      }),

    unread: (connector, since, signal) =>
      office.visit(connector, signal, async (mailbox) => {
        const uids = await arrivedAfter(mailbox, since);
        const newest = await happenings(mailbox, connector, uids.slice(-AT_ONCE));
        return { happenings: newest.reverse(), older: Math.max(0, uids.length - AT_ONCE) };
      }),
  };
}

/** Without its whereabouts, which are nobody else's concern. */
function happeningOf({ kind, id, from, fromName, title, text, bulk }: Happening): Happening {
  return { kind, id, from, fromName, title, text, bulk };
}

/** Those that are unread, in rising order. */
async function arrivedAfter(mailbox: Mailbox, time: number): Promise<number[]> {
  const uids = await mailbox.search({ seen: false, since: new Date(Math.max(0, time - DAY)) });
  return (await arrivals(mailbox, uids)).flatMap(({ uid, at }) => (at > time ? uid : []));
}
