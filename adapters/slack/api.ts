/** Calls to the Web API. None is retried, each has a deadline, and each fails with a `ChannelError`. */

import { type Logger, LogLevel, webApi } from "@slack/bolt";
import { z } from "zod";
import { ChannelError } from "../../core/channel.ts";
import { parseJson } from "../../core/json.ts";
import { messageOf, Problem } from "../../core/problem.ts";
import { delayOf, foreignAnswer, slowDown, trouble } from "../faults.ts";
import { headersOf } from "../transport.ts";
import type { Limits, Transport } from "./transport.ts";

const TOKENS = {
  bot: {
    prefix: "xoxb-",
    name: "bot token",
    remedy: "Copy it from the app's OAuth & Permissions page",
  },
  app: {
    prefix: "xapp-",
    name: "app-level token",
    remedy: "Make one with the scope connections:write on the app's Basic Information page",
  },
};
type TokenKind = keyof typeof TOKENS;

const BAD_TOKEN = /^(invalid_auth|not_authed|account_inactive|token_\w+)$/;
const TROUBLE =
  /^(internal_error|fatal_error|service_unavailable|request_timeout|team_added_to_org)$/;

const answerSchema = z.object({ ok: z.boolean() });

const nothing = () => {};
/** The SDK would log whole messages to the console. Its faults are reported by whoever called. */
export const SILENT: Logger = {
  debug: nothing,
  info: nothing,
  warn: nothing,
  error: nothing,
  setLevel: nothing,
  setName: nothing,
  getLevel: () => LogLevel.ERROR,
};

/** Slack will never do this, for the reason that its own `code` names. */
export class Refusal extends ChannelError {
  constructor(readonly code: string) {
    super("refused", `Slack refused it (${code}).`);
  }
}

export class MissingScope extends ChannelError {
  constructor(scopes: readonly string[]) {
    super(
      "unreachable",
      `The Slack app lacks ${scopes.join(", ")}. Add what is missing under Bot Token Scopes on its OAuth & Permissions page, then reinstall it there.`,
    );
  }
}

export interface Api {
  readonly url: URL;
  token(kind: TokenKind): string;
  /** For any of the SDK's clients. */
  options(limits: Limits): webApi.WebClientOptions;
  call<Result>(
    request: (client: webApi.WebClient) => Promise<Result>,
    limits?: Limits,
  ): Promise<Result>;
}

export function createApi(
  apiUrl: string,
  tokens: Record<TokenKind, () => string>,
  transport: Transport,
): Api {
  function token(kind: TokenKind): string {
    const { prefix, name } = TOKENS[kind];
    try {
      const value = tokens[kind]().trim();
      if (value.startsWith(prefix) && /^[\w.-]+$/.test(value)) return value;
      const other = TOKENS[kind === "bot" ? "app" : "bot"];
      const mixUp = value.startsWith(other.prefix) ? `, and this is the ${other.name}` : "";
      throw new Problem(
        `The Slack ${name} should start with ${prefix}${mixUp}. ${remedyFor(kind)}`,
      );
    } catch (error) {
      throw new ChannelError("unreachable", messageOf(error));
    }
  }

  function options(limits: Limits): webApi.WebClientOptions {
    return {
      slackApiUrl: apiUrl,
      retryConfig: { retries: 0 },
      async fetch(address, { method, headers, body } = {}) {
        const url = new URL(address);
        // The SDK makes anything but a string only of a file, and no file is given to it.
        const request = { method, headers, body: String(body) };
        const answer = await transport.exchange(url, request, limits);
        const text = String(answer.body);
        if (answer.status !== 200 || !answerSchema.safeParse(parseJson(text)).success) {
          throw foreignAnswer("Slack", answer.status, url.host);
        }
        return new Response(text, { headers: headersOf(answer) });
      },
    };
  }

  return {
    url: new URL(apiUrl),
    token,
    options,
    async call(request, limits = {}) {
      const client = new webApi.WebClient(token("bot"), { ...options(limits), logger: SILENT });
      return request(client).catch((error: unknown) => Promise.reject(classify(error, "bot")));
    },
  };
}

export function classify(error: unknown, kind: TokenKind): ChannelError {
  const cause = error instanceof webApi.WebAPIRequestError ? error.original : error;
  if (cause instanceof ChannelError) return cause;
  if (!(cause instanceof webApi.WebAPIPlatformError)) {
    return new ChannelError("unknown", messageOf(cause));
  }
  const { data } = cause;
  const code = String(data.error);
  if (/^rate_?limited$/.test(code))
    return slowDown("Slack", delayOf(data.response_metadata?.retryAfter));
  if (TROUBLE.test(code)) return trouble("Slack", code);
  if (code === "missing_scope" && kind === "bot") {
    return new MissingScope(["needed" in data ? String(data.needed) : "a scope"]);
  }
  // The app-level token has one use, so any refusal of that is a refusal of the token.
  if (kind === "bot" && !BAD_TOKEN.test(code)) return new Refusal(code);
  const message = `Slack does not accept the ${TOKENS[kind].name} (${code}). ${remedyFor(kind)}`;
  return new ChannelError("unreachable", message);
}

/** For `catch`: passes over a refusal with one of these codes, or with any if none is given. */
export function ignoring(...codes: string[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof Refusal && (codes.length === 0 || codes.includes(error.code))) return;
    throw error;
  };
}

function remedyFor(kind: TokenKind): string {
  const variable = `SLACK_${kind.toUpperCase()}_TOKEN`;
  return `${TOKENS[kind].remedy}, and give it to Reeve in ${variable} or with \`reeve secret set\`.`;
}
