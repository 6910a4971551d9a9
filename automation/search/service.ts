/** One question to a search or weather service. Every message here is Reeve's own, never the service's. */
import type { z } from "zod";
import type { Clock } from "../../core/clock.ts";
import { within } from "../../core/deadline.ts";
import { Problem } from "../../core/problem.ts";
import { TOOL_AGENT } from "../../core/user-agent.ts";
import { span } from "../../core/words.ts";
import { answerTo, readBody } from "../net/exchange.ts";
import { type Guard, TIME_LIMIT } from "../net/guard.ts";
import { explain } from "../net/network-problem.ts";

export interface Inquiry {
  readonly address: string;
  readonly query?: Readonly<Record<string, string>>;
  readonly headers?: Readonly<Record<string, string>>;
  /** Makes it a POST. */
  readonly json?: object;
}

export interface Reply {
  readonly status: number;
  readonly text: string;
}

export interface Service {
  readonly name: string;
  /** The owner chose it. It may then be private, and is reached with no guard and no redirect. */
  readonly configured: boolean;
}

export type Ask = (service: Service, inquiry: Inquiry, signal: AbortSignal) => Promise<Reply>;

export function createAsk(guard: Guard, clock: Clock): Ask {
  return async ({ name, configured }, inquiry, outer) => {
    const url = URL.parse(inquiry.address);
    if (!url || !/^https?:$/.test(url.protocol)) {
      throw new Problem(`The address of ${name} must start with http:// or https://.`);
    }
    url.search = String(new URLSearchParams(inquiry.query));
    return within(clock, TIME_LIMIT, outer, async (signal) => {
      try {
        const { status, body } = await (configured
          ? directly(url, inquiry, signal)
          : guard.fetch(url, signal));
        return { status, text: body.toString() };
      } catch (error) {
        if (signal.aborted) throw new Problem(`${name} didn't answer in ${span(TIME_LIMIT)}.`);
        throw new Problem(`${name} couldn't be asked at ${url.host}. ${explain(error)}`);
      }
    });
  };
}

async function directly(url: URL, { headers, json }: Inquiry, signal: AbortSignal) {
  const { request } = await (url.protocol === "https:"
    ? import("node:https")
    : import("node:http"));
  const options = {
    method: json ? "POST" : "GET",
    headers: {
      "user-agent": TOOL_AGENT,
      accept: "application/json",
      ...(json && { "content-type": "application/json" }),
      ...headers,
    },
    agent: false,
    signal,
  };
  const response = await answerTo(request(url, options), JSON.stringify(json));
  try {
    return { status: response.statusCode ?? 0, body: await readBody(response) };
  } finally {
    response.destroy();
  }
}

export function refuseFailure(name: string, { status }: Reply): void {
  if (status === 200) return;
  if (status === 429 || status === 402) {
    throw new Problem(`${name} allows no more requests for now (${status}). Try again later.`);
  }
  const advice = status >= 500 ? "Try again later." : "The owner should check its settings.";
  throw new Problem(`${name} answered ${status}. ${advice}`);
}

export function parsed<Shape>(name: string, reply: Reply, shape: z.ZodType<Shape>): Shape {
  refuseFailure(name, reply);
  try {
    return shape.parse(JSON.parse(reply.text));
  } catch {
    throw unreadable(name);
  }
}

export function unreadable(name: string): Problem {
  return new Problem(`${name} gave an answer that Reeve can't read, so nothing is known from it.`);
}
