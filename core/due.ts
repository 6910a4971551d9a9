/** Everything that must happen later is a row here, and one timer serves them all. */
import { EventEmitter } from "node:events";
import { type Cancel, type Clock, MINUTE, SECOND } from "./clock.ts";
import type { Log } from "./log.ts";
import type { Store } from "./store.ts";

export const dueTables = `
  CREATE TABLE due (
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (kind, key)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX due_by_time ON due (at);
`;

/** Timers stand still while the machine sleeps, so the wall clock is read at least this often. */
const LONGEST_SLEEP = 30 * SECOND;
const AFTER_FAILURE = MINUTE;
/** Rows served before other work gets a turn. */
const BATCH = 50;

interface Row {
  kind: string;
  key: string;
  at: number;
}

/** The due times of one kind, at most one for each key. */
export interface Timetable {
  set(key: string, at: number): void;
  get(key: string): number | undefined;
  clear(key: string): void;
  keys(): string[];
}

/** `rewound` says that the clock has been set back. */
export class Due extends EventEmitter<{ rewound: [] }> {
  readonly #handlers = new Map<string, (key: string, at: number) => void>();
  #cancel: Cancel | undefined;
  #running = false;
  #lastLook = 0;

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {
    super();
  }

  /** `handler` runs in the transaction that removes the row, so it takes effect exactly once. */
  timetable(kind: string, handler: (key: string, at: number) => void): Timetable {
    this.#handlers.set(kind, handler);
    return {
      set: (key, at) => this.#set({ kind, key, at }),
      get: (key) =>
        this.store.get<Row>("SELECT at FROM due WHERE kind = ? AND key = ?", kind, key)?.at,
      clear: (key) => void this.#remove(kind, key),
      keys: () =>
        this.store.all<Row>("SELECT key FROM due WHERE kind = ?", kind).map((row) => row.key),
    };
  }

  start(): void {
    this.#running = true;
    this.#serve();
  }

  stop(): void {
    this.#running = false;
    this.#cancel?.();
  }

  #set({ kind, key, at }: Row): void {
    this.store.run("INSERT OR REPLACE INTO due VALUES (?, ?, ?)", kind, key, Math.ceil(at));
    this.store.afterCommit(() => this.#arm());
  }

  #remove(kind: string, key: string): number {
    return this.store.run("DELETE FROM due WHERE kind = ? AND key = ?", kind, key);
  }

  #next(): Row | undefined {
    return this.store.get<Row>("SELECT kind, key, at FROM due ORDER BY at LIMIT 1");
  }

  #arm(): void {
    this.#cancel?.();
    const next = this.#running ? this.#next() : undefined;
    if (!next) return;
    const delay = Math.max(0, Math.min(next.at - this.clock.now(), LONGEST_SLEEP));
    this.#cancel = this.clock.after(delay, () => this.#serve());
  }

  #serve(): void {
    try {
      const rewound = this.clock.now() < this.#lastLook - MINUTE;
      this.#lastLook = this.clock.now();
      if (rewound) this.emit("rewound");
      for (let served = 0; served < BATCH; served++) {
        const row = this.#next();
        if (!row || row.at > this.clock.now()) break;
        this.#fire(row);
      }
      this.#arm();
    } catch (err) {
      this.log.error({ err }, "due times cannot be stored");
      // Without a look at the table, which may be what has just failed.
      this.#cancel?.();
      if (this.#running) this.#cancel = this.clock.after(LONGEST_SLEEP, () => this.#serve());
    }
  }

  #fire(row: Row): void {
    try {
      this.store.transaction(() => {
        this.#remove(row.kind, row.key);
        const handler = this.#handlers.get(row.kind);
        if (!handler) throw new Error("nothing serves this kind");
        handler(row.key, row.at);
      });
    } catch (err) {
      this.log.error({ err, ...row }, "a due time failed and is put off");
      this.#set({ ...row, at: this.clock.now() + AFTER_FAILURE });
    }
  }
}
