/** When the model fails, the person hears so at once, and their message waits for it to come back. */
import { backoff, type Clock, HOUR, MINUTE, SECOND } from "../../core/clock.ts";
import type { Due, Timetable } from "../../core/due.ts";
import type { Store } from "../../core/store.ts";
import { USELESS } from "../models/fault.ts";
import type { ModelFailure, ModelFault, Models } from "../models/model.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Reach } from "../outbox/reach.ts";
import type { Replies } from "./replies.ts";
import type { Run, Runs } from "./runs.ts";

export const outageTables = `
  CREATE TABLE outages (
    run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    since INTEGER NOT NULL,
    failures INTEGER NOT NULL,
    told INTEGER NOT NULL
  ) STRICT;
`;

const PATIENCE = HOUR;
const LONGEST_BACKOFF = 15 * SECOND;
/** Somebody has to mend these, and asking often would only annoy the service. */
const SLOW_RETRIES: Partial<Record<ModelFault, number>> = { auth: MINUTE, page: 5 * MINUTE };
/** A stumble that is over this soon is not worth a message. */
const STUMBLE = 3 * SECOND;
const PROMISE = "I'll answer as soon as it's back, if that is within the hour.";
const NONE_FOR_A_GROUP = "I have no model that may answer here. The owner can add one.";

interface Outage {
  since: number;
  failures: number;
  told: number;
}

export class Outages {
  readonly #retries: Timetable;

  constructor(
    private readonly parts: {
      store: Store;
      clock: Clock;
      due: Due;
      runs: Runs;
      replies: Replies;
      outbox: Outbox;
      reach: Reach;
      models: Models;
    },
  ) {
    const { due, runs, models, reach } = parts;
    this.#retries = due.timetable("model", (id) => {
      if (runs.get(Number(id))?.waitingFor === "model") runs.wake(Number(id));
    });
    runs.on("ended", (run) => this.forget(run));
    models.onScreenshot(({ message, screenshot }, { person, owner, background }) => {
      if (!person || !owner || !screenshot) return;
      const notice = { kind: "notice", markdown: message, links: [], files: [screenshot] } as const;
      reach.notify(person, notice, { urgent: !background });
    });
  }

  wasTold(run: Run): boolean {
    return this.#of(run)?.told === 1;
  }

  /** The model has answered, or the person has written again and the hour starts anew. */
  forget(run: Run): void {
    if (this.parts.store.run("DELETE FROM outages WHERE run = ?", run.id) === 0) return;
    this.#retries.clear(String(run.id));
  }

  suffer(run: Run, failure: ModelFailure, took: number): void {
    const { fault, retryAfter, lasting } = failure;
    const { store, clock, runs, replies, outbox, reach } = this.parts;
    const now = clock.now();
    // The details name this machine's servers, which is no business of a group.
    const forGroup = lasting ? NONE_FOR_A_GROUP : "The model isn't answering.";
    const message = run.context.audience === "group" ? forGroup : failure.message;
    const { since, failures, told } = this.#of(run) ?? { since: now, failures: 0, told: 0 };
    // Those commands act on a chat, and would not bring back a run that no message began.
    const fail = (why: string, remedy: string) =>
      replies.fail(run, run.context.attended ? `${why} ${remedy}` : why);
    if (lasting) {
      fail(message, "Once there is a model for this, send /retry.");
      return;
    }
    const isUseless = USELESS.includes(fault);
    // Work that named its model is told at once that it cannot have it.
    const isUnserved = run.context.model?.only && ["none", "missing", "auth"].includes(fault);
    if (fault === "overflow" || fault === "rejected" || isUnserved || (isUseless && failures > 0)) {
      fail(message, "Send /retry to try again, or /new to start afresh.");
      return;
    }
    if (now - since >= PATIENCE) {
      fail(`I've stopped waiting for the model. ${message}`, "Then send /retry.");
      return;
    }
    const delay = retryAfter ?? SLOW_RETRIES[fault] ?? backoff(failures + 1, LONGEST_BACKOFF);
    const passing = isUseless || ["server", "rate-limit"].includes(fault);
    const tell = !told && !(passing && failures === 0 && took + delay <= STUMBLE);
    store.transaction(() => {
      const sql = "INSERT OR REPLACE INTO outages VALUES (?, ?, ?, ?)";
      store.run(sql, run.id, since, failures + 1, Number(told || tell));
      this.#retries.set(String(run.id), Math.min(now + Math.max(delay, SECOND), since + PATIENCE));
      runs.wait(run.id, "model");
      const { address, audience, attended } = run.context;
      const to = audience === "group" ? address : reach.aside(run.context);
      if (!tell || !attended || !to) return;
      const answers = to === address ? run.answers : undefined;
      outbox.post({ to, kind: "failure", markdown: `${message} ${PROMISE}`, links: [], answers });
    });
  }

  #of(run: Run): Outage | undefined {
    return this.parts.store.get<Outage>("SELECT * FROM outages WHERE run = ?", run.id);
  }
}
