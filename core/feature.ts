/** The contract between the brain and a feature that it knows nothing about. */
import type { Audit } from "./audit.ts";
import type { Address, Health } from "./channel.ts";
import type { Clock } from "./clock.ts";
import type { Answer, ButtonHandler, Command, Recogniser, Request } from "./command.ts";
import type { Card, Deciding } from "./decision.ts";
import type { Due } from "./due.ts";
import type { Home } from "./home.ts";
import type { Log } from "./log.ts";
import type { Openers } from "./openers.ts";
import type { Person } from "./person.ts";
import type { Store } from "./store.ts";
import type { Tool, Trace } from "./tool.ts";
import type { Catalogue } from "./tool-limits.ts";

/** What a feature may ask for. Each takes only the part that it needs. */
export interface Services {
  readonly home: Home;
  readonly store: Store;
  readonly clock: Clock;
  readonly log: Log;
  readonly due: Due;
  readonly audit: Audit;
  readonly decisions: Deciding;
  readonly open: Openers;
  readonly people: {
    get(id: string): Person | undefined;
    all(): Person[];
    owners(): Person[];
    /** Whoever answers their approval cards, if they are supervised. */
    approverOf(id: string): Person | undefined;
  };
  /** Every tool there is. It is whole only once all features are installed. */
  catalogue(): Catalogue;
  /** Puts these in the place of all the tools that a set has. */
  offer(set: string, tools: readonly Tool[]): void;
  /** For letting go of whatever a run holds. The listener is called once the end is stored. */
  onRunEnd(listener: (run: number) => void): void;
  /** Ends a run as /stop does. The remark is Markdown that tells the person why. */
  stopRun(run: number, remark: string): void;
  /** Of the latest calls in the person's chats that left one, oldest first. */
  tracesOf(person: string): (Trace & { readonly run: number })[];
  /** A long action on the person's screen has to look before each of its steps. */
  cardWaitsFor(person: string): boolean;
  /** Goes to the person's home chat. Unless it is `urgent`, it waits out their quiet hours. */
  notify(person: string, notice: Answer, urgent?: boolean): void;
  /** Goes to the chat in which someone has just pressed a button. */
  tell(to: Address, markdown: string): void;
  /** Where a card goes that the person's own request has raised. */
  cardPlace(asked: Pick<Request, "person" | "address" | "audience">): Pick<Card, "people" | "to">;
}

export interface Feature {
  readonly tools?: readonly Tool[];
  readonly commands?: readonly Command[];
  readonly buttons?: readonly ButtonHandler[];
  /** Each may recognise a whole message that needs no model. */
  readonly shortcuts?: readonly Recogniser[];
  /** Serves `/why` with an argument. `run` is the latest one of the thing that it names. */
  explain?(request: Request): { markdown: string; run?: number } | undefined;
  /** For `/status`, which shows it under `name` as it shows a channel. */
  health?(): (Health & { readonly name: string }) | undefined;
  /** Called only in the process that runs Reeve, once the channels are open. It must not block. */
  start?(): void;
  stop?(): void | Promise<void>;
}
