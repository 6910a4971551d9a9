/**
 * Connects, reads what is new, idles, and starts over after any failure. A mail that cannot be
 * fetched or checked is set aside in the cursor and tried again, so it holds up no other.
 */

import type { IncomingMessage } from "../../core/channel.ts";
import { backoff, MINUTE, pause } from "../../core/clock.ts";
import type { Account } from "../../core/mail/account.ts";
import { Mailbox } from "../../core/mail/imap.ts";
import { messageOf } from "../../core/problem.ts";
import { storing } from "../faults.ts";
import type { Loop } from "../listening.ts";
import { MAX_MAIL_BYTES, type Translation, translate } from "./incoming.ts";
import { markOf, type Pending, type Position, past, postponing, resume } from "./position.ts";
import type { Checker } from "./proof.ts";

/** Well within what servers and home routers allow. It is also how soon a dead line is noticed. */
const RENEW_IDLE = 4 * MINUTE;
const LONGEST_BACKOFF = MINUTE;
const RETRY_DELAY = MINUTE;
const MAX_TRIES = 60;
/** Each try can take seconds, and anybody can send mail whose DNS never answers. */
const MAX_AWAITING_DNS = 30;

interface Watching extends Checker, Omit<Loop, "menu"> {
  readonly account: Account;
}

/** Runs until the signal aborts. It never rejects. */
export async function watch(watching: Watching): Promise<void> {
  const { account, address, inlet, clock, signal, report } = watching;
  let failures = 0;
  while (!signal.aborted) {
    let mailbox: Mailbox | undefined;
    try {
      mailbox = await Mailbox.open(account, signal);
      const name = `inbox ${address}`;
      const reading = new Reading(
        watching,
        mailbox,
        name,
        await resume(mailbox, inlet.cursor(name)),
      );
      await reading.catchUp();
      signal.throwIfAborted();
      report({ state: "up", detail: address });
      inlet.reachable();
      for (;;) {
        failures = 0;
        await mailbox.wait(reading.nextLook());
        await reading.catchUp();
      }
    } catch (error) {
      if (!signal.aborted) report({ state: "down", detail: messageOf(error) });
    } finally {
      mailbox?.close();
    }
    await pause(clock, backoff(++failures, LONGEST_BACKOFF), signal);
  }
}

class Reading {
  #position: Position;

  constructor(
    private readonly watching: Watching,
    private readonly mailbox: Mailbox,
    private readonly cursor: string,
    position: Position,
  ) {
    this.#position = position;
    this.#save(position);
  }

  async catchUp(): Promise<void> {
    const now = this.watching.clock.now();
    for (const mail of this.#position.pending) if (mail.due <= now) await this.#take(mail);
    for (const uid of await this.mailbox.uidsAfter(this.#position.uid)) {
      await this.#take({ uid, tries: 0, due: now });
    }
  }

  nextLook(): number {
    const now = this.watching.clock.now();
    return this.#position.pending.reduce((wait, { due }) => Math.min(wait, due - now), RENEW_IDLE);
  }

  async #take(mail: Pending): Promise<void> {
    const { log, clock } = this.watching;
    const { uid } = mail;
    const tries = mail.tries + 1;
    const later = { ...mail, tries, due: clock.now() + RETRY_DELAY };
    const stored = await this.mailbox.read(uid, MAX_MAIL_BYTES).catch((error) => {
      // The first failure is most likely the line's, so the mail keeps its turn.
      const kept = postponing(this.#position, tries === 1 ? { ...mail, tries } : later);
      this.#save(tries < MAX_TRIES ? kept : past(this.#position, uid, mail.mark));
      log.warn({ uid, tries, reason: messageOf(error) }, "A mail could not be fetched");
      throw error;
    });
    if (!stored) return this.#save(past(this.#position, uid));

    const mark = markOf(stored);
    const { validity, pending } = this.#position;
    const others = pending.filter((each) => each.tries > 0 && each.uid !== uid).length;
    const patient = tries < MAX_TRIES && others < MAX_AWAITING_DNS;
    const arrival = { validity, uid, at: mark.at, source: stored.bytes };
    const outcome = await translate(arrival, this.watching, patient).catch(
      (error): Translation => ({ kind: patient ? "later" : "skip", reason: messageOf(error) }),
    );
    if (outcome.kind === "later") this.#save(postponing(this.#position, { ...later, mark }));
    else this.#save(past(this.#position, uid, mark), outcome.event);
    if (outcome.reason) log.info({ uid, reason: outcome.reason }, NOTES[outcome.kind]);
  }

  #save(position: Position, event?: IncomingMessage): void {
    const { inlet, signal } = this.watching;
    signal.throwIfAborted();
    const cursor = { name: this.cursor, value: JSON.stringify(position) };
    storing("it waits on the mail server", () =>
      event ? inlet.receive(event, cursor) : inlet.skip(cursor),
    );
    this.#position = position;
  }
}

const NOTES = {
  message: "A mail's sender is unproven",
  later: "A mail will be checked again",
  skip: "Skipped a mail",
};
