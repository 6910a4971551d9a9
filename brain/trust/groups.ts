/** Reeve says and keeps nothing in a group until an owner has enabled it by card. */
import { EventEmitter } from "node:events";
import type { Audit } from "../../core/audit.ts";
import type { Address } from "../../core/channel.ts";
import type { Asker, Ending } from "../../core/decision.ts";
import { code } from "../../core/markdown.ts";
import type { Person } from "../../core/person.ts";
import type { Store } from "../../core/store.ts";
import { shorten } from "../../core/words.ts";
import type { Decisions } from "../decisions/decisions.ts";
import { titleOf } from "../inbox/channels.ts";
import type { Outbox } from "../outbox/outbox.ts";
import { CARD_LIFE, type Strangers } from "./strangers.ts";

export const groupTables = `
  CREATE TABLE groups (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL,
    chat TEXT NOT NULL,
    -- As the owner saw it on the card, so that renaming a group cannot make it pass for another.
    title TEXT NOT NULL,
    state TEXT NOT NULL,
    reads_shared INTEGER NOT NULL DEFAULT 0,
    UNIQUE (channel, chat)
  ) STRICT;
`;

interface Group extends Address {
  readonly id: number;
  readonly title: string;
  readonly state: "asked" | "on" | "off";
  readonly reads_shared: 0 | 1;
}

const KIND = "group";
const GREETING =
  "I'm on in this group now. If you're paired with me, mention me or reply to me. When you do, I " +
  "read the latest lines here. I bring nothing private into it.";

export class Groups extends EventEmitter<{ narrowed: [group: Group] }> {
  readonly #ask: Asker<Address>;

  constructor(
    private readonly parts: {
      store: Store;
      audit: Audit;
      decisions: Decisions;
      strangers: Strangers;
      outbox: Outbox;
    },
  ) {
    super();
    this.#ask = parts.decisions.define(KIND, (address: Address, ending) =>
      this.#decided(address, ending),
    );
  }

  isEnabled(address: Address): boolean {
    return this.#at(address)?.state === "on";
  }

  readsShared(address: Address): boolean {
    return this.#at(address)?.reads_shared === 1;
  }

  enabled(): Group[] {
    return this.parts.store.all<Group>("SELECT * FROM groups WHERE state = 'on' ORDER BY id");
  }

  /** Someone has addressed Reeve there. The owners are asked once, unless one of them calls again. */
  request(address: Address, named: string, by: Person | undefined): void {
    const { store, strangers } = this.parts;
    const byOwner = by?.role === "owner";
    if (byOwner) this.#withdrawOthersCard(address, by);
    const state = this.#at(address)?.state;
    const people = byOwner ? [by.id] : strangers.ownersToAsk(KIND);
    if (people.length === 0 || (state && !(state === "off" && byOwner))) return;
    const title = shorten(named, 80);
    const { channel, chat, thread } = address;
    const sql =
      "INSERT OR REPLACE INTO groups (channel, chat, title, state) VALUES (?, ?, ?, 'asked')";
    store.run(sql, channel, chat, title);
    this.#ask({
      people,
      urgent: byOwner,
      markdown:
        `**Shall I take part in the ${titleOf(channel)} group ${code(title)}?**\n\n` +
        `${by ? code(by.name) : "Someone I don't know"} addressed me there. If you enable it, I ` +
        "answer paired people who mention me. I use no private memory or file there.",
      gist: "whether to enable a group",
      choices: [
        { id: "on", label: "Enable", outcome: "Enabled" },
        { id: "off", label: "Ignore", outcome: "Ignored" },
      ],
      life: CARD_LIFE,
      data: { channel, chat, thread },
    });
  }

  disable(actor: Person, group: Group): void {
    this.#set(actor, group, "off");
    this.emit("narrowed", group);
  }

  /** Whether members' turns there may read the household's shared memory. */
  share(actor: Person, group: Group, shared: boolean): void {
    const { store, audit } = this.parts;
    store.run("UPDATE groups SET reads_shared = ? WHERE id = ?", Number(shared), group.id);
    audit.record({
      actor: actor.id,
      action: "group",
      target: `${group.channel}:${group.chat}`,
      outcome: shared ? "shared" : "unshared",
    });
    if (group.reads_shared && !shared) this.emit("narrowed", group);
  }

  /** A card that someone else's call raised may be days old, or held back until the morning. */
  #withdrawOthersCard({ channel, chat }: Address, owner: Person): void {
    const { decisions } = this.parts;
    for (const { id, kind, card } of decisions.pending()) {
      if (kind !== KIND || (card.urgent && card.people.includes(owner.id))) continue;
      const about = card.data as Address;
      if (about.channel === channel && about.chat === chat) decisions.cancel(id, "Asked again");
    }
  }

  #decided(address: Address, ending: Ending): void {
    const { store, outbox } = this.parts;
    if (ending.state !== "answered") {
      store.run("DELETE FROM groups WHERE channel = ? AND chat = ?", address.channel, address.chat);
      return;
    }
    const enabled = ending.choice === "on";
    this.#set(ending.by, address, enabled ? "on" : "off");
    if (enabled) outbox.post({ to: address, kind: "notice", markdown: GREETING });
  }

  #set(actor: Person, { channel, chat }: Address, state: Group["state"]): void {
    const { store, audit } = this.parts;
    store.run("UPDATE groups SET state = ? WHERE channel = ? AND chat = ?", state, channel, chat);
    audit.record({
      actor: actor.id,
      action: "group",
      target: `${channel}:${chat}`,
      outcome: state,
    });
  }

  #at({ channel, chat }: Address): Group | undefined {
    return this.parts.store.get(
      "SELECT * FROM groups WHERE channel = ? AND chat = ?",
      channel,
      chat,
    );
  }
}
