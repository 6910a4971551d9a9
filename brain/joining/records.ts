/** The tables that everything else works on. */
import type { Audit } from "../../core/audit.ts";
import type { Clock } from "../../core/clock.ts";
import type { Config } from "../../core/config-schema.ts";
import type { Due } from "../../core/due.ts";
import type { Home } from "../../core/home.ts";
import type { Log } from "../../core/log.ts";
import type { Openers } from "../../core/openers.ts";
import type { Speech } from "../../core/speech.ts";
import type { Store } from "../../core/store.ts";
import type { Tool } from "../../core/tool.ts";
import type { Embedder } from "../../memory/search/embedder.ts";
import type { Budget } from "../budget/budget.ts";
import { Grants } from "../gate/grants.ts";
import { Channels } from "../inbox/channels.ts";
import { Inbox } from "../inbox/inbox.ts";
import { Choices } from "../models/choices.ts";
import type { Meter } from "../models/meter.ts";
import type { Models } from "../models/model.ts";
import { Outbox } from "../outbox/outbox.ts";
import { Conversations } from "../run/conversations.ts";
import type { Halt } from "../run/halt.ts";
import { Runs } from "../run/runs.ts";
import { Steps } from "../run/steps.ts";
import { Pairing } from "../trust/pairing.ts";
import { People } from "../trust/people.ts";

export interface Given {
  readonly home: Home;
  readonly store: Store;
  readonly clock: Clock;
  readonly log: Log;
  readonly due: Due;
  readonly audit: Audit;
  readonly mask: (text: string) => string;
  /** For whoever has not set their own. */
  readonly timezone: () => string;
  readonly config: () => Config;
  readonly halt: Halt;
  readonly budget: Budget;
  readonly models: Models;
  readonly embedder?: Embedder;
  readonly meter: Meter;
  readonly speech: Speech;
  readonly hasLocalAccount: (person: string) => boolean;
  readonly open: Openers;
  readonly tools: readonly Tool[];
}

export type Records = ReturnType<typeof joinRecords>;

export function joinRecords(given: Given) {
  const { store, clock, log, due, audit, mask, timezone, models } = given;
  const channels = new Channels(log);
  const people = new People(store, clock, timezone);
  const conversations = new Conversations(store, clock, channels);
  return {
    ...given,
    channels,
    people,
    conversations,
    inbox: new Inbox(store, clock),
    outbox: new Outbox(store, clock, mask),
    runs: new Runs(store, clock),
    steps: new Steps(store, clock, due),
    grants: new Grants(store, clock, audit),
    pairing: new Pairing(store, clock, people, audit),
    choices: new Choices({ models, conversations }),
  };
}
