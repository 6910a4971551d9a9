/** Tells the owners, on another channel, when one has been down for five minutes and when it is back. */
import { type Cancel, type Clock, MINUTE, SECOND } from "../../core/clock.ts";
import type { Log } from "../../core/log.ts";
import type { Store } from "../../core/store.ts";
import { span } from "../../core/words.ts";
import type { Reach } from "../outbox/reach.ts";
import type { People } from "../trust/people.ts";
import { type ChannelHealth, type Channels, titleOf } from "./channels.ts";

export const channelOutageTables = `
  CREATE TABLE channel_outages (
    channel TEXT PRIMARY KEY,
    since INTEGER NOT NULL,
    told INTEGER NOT NULL DEFAULT 0
  ) STRICT;
`;

const LOOK_EVERY = 10 * SECOND;
const PATIENCE = 5 * MINUTE;

export class ChannelWatch {
  #cancel: Cancel | undefined;

  constructor(
    private readonly parts: {
      store: Store;
      clock: Clock;
      log: Log;
      channels: Channels;
      people: People;
      reach: Reach;
    },
  ) {}

  start(): void {
    // The time for which Reeve itself was off says nothing about a channel.
    this.parts.store.run("DELETE FROM channel_outages WHERE NOT told");
    this.parts.channels.on("closed", (channel) =>
      this.parts.store.run("DELETE FROM channel_outages WHERE NOT told AND channel = ?", channel),
    );
    this.#lookLater();
  }

  stop(): void {
    this.#cancel?.();
  }

  #lookLater(): void {
    const { store, clock, log, channels } = this.parts;
    this.#cancel = clock.after(LOOK_EVERY, () => {
      this.#lookLater();
      try {
        const all = channels.health();
        if (all.every(({ state }) => state === "up") && !store.get("SELECT 1 FROM channel_outages"))
          return;
        store.transaction(() => all.forEach((health) => void this.#look(health)));
      } catch (err) {
        log.error({ err }, "the health of the channels cannot be stored");
      }
    });
  }

  #look({ channel, state, detail }: ChannelHealth): void {
    const { store, clock } = this.parts;
    const sql = "SELECT since, told FROM channel_outages WHERE channel = ?";
    const outage = store.get<{ since: number; told: number }>(sql, channel);
    if (!outage) {
      if (state !== "up")
        store.run("INSERT INTO channel_outages VALUES (?, ?, 0)", channel, clock.now());
      return;
    }
    const lasted = clock.now() - outage.since;
    const name = titleOf(channel);
    if (state === "up") {
      store.run("DELETE FROM channel_outages WHERE channel = ?", channel);
      if (outage.told) this.#tell(channel, `${name} is back, after ${span(lasted)}.`);
    } else if (!outage.told && lasted >= PATIENCE) {
      const news = `${name} has been down for ${span(lasted)}. ${detail} I keep trying, and I'll say when it's back.`;
      if (!this.#tell(channel, news)) return;
      store.run("UPDATE channel_outages SET told = 1 WHERE channel = ?", channel);
    }
  }

  /** False if no owner has another chat that works. */
  #tell(about: string, markdown: string): boolean {
    const { people, reach } = this.parts;
    let told = false;
    for (const { id } of people.owners()) {
      const others = reach.openChats(id).filter(({ channel }) => channel !== about);
      reach.notify(id, { kind: "notice", markdown, links: [] }, { among: others });
      told ||= others.length > 0;
    }
    return told;
  }
}
