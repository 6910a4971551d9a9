/**
 * Lends each browser to one holder at a time. A lease that has ended can do nothing, since its
 * browser ends with it. Leases live in memory alone: after a restart a run finds its page gone.
 */
import { type Cancel, type Clock, MINUTE } from "../../core/clock.ts";
import type { Touch } from "../../core/handed-page.ts";
import { Problem } from "../../core/problem.ts";
import { span } from "../../core/words.ts";
import type { Driver, Profile, Touched } from "./driver.ts";
import type { BrowserThread } from "./thread.ts";

/** Without being used. */
export const LEASE_LIFE = 30 * MINUTE;
/** How long a page outlasts its run, for "yes, go on". */
export const LEFT_OPEN = 5 * MINUTE;
const AT_ONCE: Record<Profile, number> = { fresh: 3, "signed-in": 1, chrome: 1 };

/** A run's id, or a name for something else that needs a browser. */
export type Holder = number | string;

export interface HandOver {
  /** Plain words for the person, on what to do. */
  readonly task: string;
  onTouch?(touch: Touch, touched: Touched): void;
}

export interface Lease {
  readonly person: string;
  readonly profile: Profile;
  readonly driver: Driver;
  /** While it is set, its person can see and use the page from the admin page. */
  handOver?: HandOver;
  /** Closes the browser. `why` is what its holder is told. */
  end(why: string): Promise<void>;
}

interface Loan {
  readonly lease: Lease;
  holder?: Holder;
  /** The chat whose next run may take it over. */
  leftFor?: string;
  cancel?: Cancel;
}

type Start = (profile: Profile, onLost: (why: string) => void) => Promise<BrowserThread>;

export class Broker {
  readonly #loans = new Set<Loan>();
  readonly #lost = new Map<Holder, string>();
  readonly #closing = new Set<Promise<void>>();
  #turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly clock: Clock,
    private readonly start: Start,
  ) {}

  /** A new browser, in place of any that the holder has. Throws a `Problem` if it is taken. */
  lend(holder: Holder, person: string, profile: Profile): Promise<Lease> {
    const lent = this.#turn.then(() => this.#lend(holder, person, profile));
    this.#turn = lent.catch(() => {});
    return lent;
  }

  /** The holder's lease, or else the one that was left for its chat. Asking for it renews it. */
  held(holder: Holder, chat?: string): Lease | undefined {
    const loan =
      this.#find((each) => each.holder === holder) ??
      this.#find((each) => chat !== undefined && each.leftFor === chat);
    if (!loan) return undefined;
    Object.assign(loan, { holder, leftFor: undefined });
    this.#keep(loan, LEASE_LIFE);
    return loan.lease;
  }

  /** Why the holder's last lease ended, if that is known. */
  lost(holder: Holder): string | undefined {
    return this.#lost.get(holder);
  }

  /** The page that waits for this person. Their own Chrome is in front of them already. */
  handedTo(person: string): Lease | undefined {
    const waits = ({ lease }: Loan) =>
      lease.person === person && lease.handOver !== undefined && lease.profile !== "chrome";
    return this.#find(waits)?.lease;
  }

  renew(lease: Lease): void {
    const loan = this.#find((each) => each.lease === lease);
    if (loan) this.#keep(loan, LEASE_LIFE);
  }

  /** With `chat`, the page stays a little longer for that chat's next run. */
  release(holder: Holder, chat?: string): void {
    const loan = this.#find((each) => each.holder === holder);
    if (loan && chat) {
      void this.#find((each) => each.leftFor === chat)?.lease.end("A newer page took its place.");
      Object.assign(loan, { holder: undefined, leftFor: chat });
      loan.lease.handOver = undefined;
      this.#keep(loan, LEFT_OPEN);
    } else void loan?.lease.end("The browser was given back.");
    this.#lost.delete(holder);
  }

  async stop(): Promise<void> {
    await this.#turn;
    for (const { lease } of this.#loans) void lease.end("Reeve is stopping.");
    await Promise.all(this.#closing);
  }

  async #lend(holder: Holder, person: string, profile: Profile): Promise<Lease> {
    const others = [...this.#loans].filter(
      (each) => each.lease.profile === profile && each.holder !== holder,
    );
    if (others.length >= AT_ONCE[profile]) {
      const spare = others.find((each) => each.holder === undefined);
      if (!spare) throw new Problem("That browser is in use by another task. Try again later.");
      void spare.lease.end("Another task needed the browser.");
    }
    void this.#find((each) => each.holder === holder)?.lease.end("Another browser was opened.");
    // A profile's folder is locked until its last browser has gone.
    if (profile !== "fresh") await Promise.all(this.#closing);
    const thread = await this.start(profile, (why) => end(why));
    const end = (why: string) => {
      if (!this.#loans.delete(loan)) return Promise.resolve();
      loan.cancel?.();
      if (loan.holder !== undefined) this.#lost.set(loan.holder, why);
      const closed: Promise<void> = thread.close(why).then(() => void this.#closing.delete(closed));
      this.#closing.add(closed);
      return closed;
    };
    const loan: Loan = { holder, lease: { person, profile, driver: thread.driver, end } };
    this.#loans.add(loan);
    this.#keep(loan, LEASE_LIFE);
    return loan.lease;
  }

  #keep(loan: Loan, life: number): void {
    loan.cancel?.();
    loan.cancel = this.clock.after(life, () =>
      loan.lease.end(`The browser was closed after ${span(life)} without use.`),
    );
  }

  #find(matches: (loan: Loan) => boolean): Loan | undefined {
    return [...this.#loans].find(matches);
  }
}
