import type { Address } from "../../core/channel.ts";
import type { Store } from "../../core/store.ts";

export interface Preference {
  readonly replies: "text" | "summary" | "both";
  /** A transcript waits for them to send it. */
  readonly confirms: boolean;
}

export class Preferences {
  constructor(private readonly store: Store) {}

  of(person: string): Preference {
    const sql = "SELECT replies, confirms FROM voice_preferences WHERE person = ?";
    const row = this.store.get<Pick<Preference, "replies"> & { confirms: number }>(sql, person);
    return { replies: row?.replies ?? "text", confirms: row?.confirms === 1 };
  }

  /** Nobody, for a group or a stranger's chat. */
  readerAt({ channel, chat }: Address): string | undefined {
    const sql = "SELECT person FROM identities WHERE channel = ? AND chat = ?";
    return this.store.get<{ person: string }>(sql, channel, chat)?.person;
  }

  change(person: string, change: Partial<Preference>): void {
    const { replies, confirms } = { ...this.of(person), ...change };
    const sql = "INSERT OR REPLACE INTO voice_preferences VALUES (?, ?, ?)";
    this.store.run(sql, person, replies, Number(confirms));
  }
}
