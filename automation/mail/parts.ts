import type { Clock } from "../../core/clock.ts";
import type { Openers } from "../../core/openers.ts";
import type { Fence } from "../files/fence.ts";
import type { Shelf } from "../files/shelf.ts";
import type { MailIds } from "./ids.ts";
import type { PostOffice } from "./post-office.ts";
import type { Tidying } from "./tidying.ts";

/** What the mail tools work with. */
export interface MailParts {
  readonly clock: Clock;
  readonly office: PostOffice;
  readonly ids: MailIds;
  readonly tidying: Tidying;
  readonly open: Pick<Openers, "document">;
  readonly fence: Fence;
  /** Holds a file until the reply that carries it has been delivered. */
  readonly outgoing: Shelf;
  mask(text: string): string;
}
