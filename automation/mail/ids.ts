/** Short names for mails, such as "m12". One is of use only to the person whose mailbox holds it. */
import { type Clock, DAY } from "../../core/clock.ts";
import type { Connector } from "../../core/connector.ts";
import type { Connectors } from "../../core/connectors.ts";
import { Problem } from "../../core/problem.ts";
import type { Store } from "../../core/store.ts";
import type { Call } from "../../core/tool.ts";

const KEPT_FOR = 90 * DAY;

/** Where a mail was last seen. Its Message-ID finds it again once it has been moved. */
export interface Whereabouts {
  readonly folder: string;
  readonly validity: string;
  readonly uid: number;
  readonly messageId: string | null;
}

export interface Known extends Whereabouts {
  readonly connector: Connector<"mailbox">;
}

export class MailIds {
  constructor(private readonly parts: { store: Store; clock: Clock; connectors: Connectors }) {}

  name<Mail extends Whereabouts>({ id: connector }: Connector, mails: readonly Mail[]) {
    const { store, clock } = this.parts;
    if (mails.length === 0) return [];
    const now = clock.now();
    return store.transaction(() => {
      store.run("DELETE FROM mail_ids WHERE seen_at < ?", now - KEPT_FOR);
      return mails.map((mail) => {
        const key = [connector, mail.folder, mail.validity, mail.uid];
        // An upsert would use up an id each time, and they would not stay short.
        const update = `UPDATE mail_ids SET seen_at = ?
          WHERE connector = ? AND folder = ? AND validity = ? AND uid = ? RETURNING id`;
        const insert = "INSERT INTO mail_ids VALUES (NULL, ?, ?, ?, ?, ?, ?)";
        const known = store.get<{ id: number }>(update, now, ...key);
        return {
          ...mail,
          id: `m${known?.id ?? store.insert(insert, ...key, mail.messageId, now)}`,
        };
      });
    });
  }

  /** Throws a `Problem`, which is the same for someone else's mail as for none. */
  find(person: string, id: string): Known {
    const { store, connectors } = this.parts;
    const row = store.get<Whereabouts & { connector: number }>(
      "SELECT connector, folder, validity, uid, message_id AS messageId FROM mail_ids WHERE id = ?",
      Number(/^\W*m?(\d{1,15})\W*$/i.exec(id)?.[1] ?? 0),
    );
    const connector = connectors.of(person, "mailbox").find((each) => each.id === row?.connector);
    if (row && connector) return { ...row, connector };
    throw new Problem("No mail has that id. Use mail_search, and give an id such as m12.");
  }

  /** A card quotes the mail, and only a run that has read it carries its mark. */
  toActOn({ context, label }: Call, id: string): Known {
    const known = this.find(context.person.id, id);
    if (label.localOnly || !known.connector.localOnly) return known;
    throw new Problem("Look at that mail first, with mail_read.");
  }
}
