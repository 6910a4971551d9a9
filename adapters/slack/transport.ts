/** HTTP as Slack speaks it, for its API and its file servers alike. */
import { type Clock, SECOND } from "../../core/clock.ts";
import { within } from "../../core/deadline.ts";
import { delayOf, slowDown, trouble } from "../faults.ts";
import { type Answer, Transport as Http, type Request } from "../transport.ts";

const CALL_TIMEOUT = 30 * SECOND;
const MAX_ANSWER_BYTES = 32 * 1024 * 1024;

export interface Limits {
  readonly timeout?: number;
  readonly signal?: AbortSignal;
  readonly bytes?: number;
}

export interface Transport {
  /** Follows no redirect. Fails with a `ChannelError`, as it does for a 429 or a 5xx. */
  exchange(url: URL, request: Omit<Request, "signal">, limits: Limits): Promise<Answer>;
  /** The time of the latest answer by Slack's clock, which dates messages. Ours may be wrong. */
  answeredAt(): number;
  closeIdle(): void;
}

export function createTransport(clock: Clock): Transport {
  const http = new Http("Slack");
  let answeredAt = Number.NaN;
  return {
    async exchange(url, request, { timeout = CALL_TIMEOUT, signal, bytes = MAX_ANSWER_BYTES }) {
      const answer = await within(clock, timeout, signal, (signal) =>
        http.exchange(url, { ...request, signal }, bytes),
      );
      const { status, headers } = answer;
      answeredAt = Date.parse(headers.date ?? "");
      if (status === 429) throw slowDown("Slack", delayOf(headers["retry-after"]));
      if (status >= 500) throw trouble("Slack", `HTTP ${status} from ${url.host}`);
      return answer;
    },
    answeredAt: () => answeredAt || clock.now(),
    closeIdle: () => http.closeIdle(),
  };
}
