/** Anthropic, and any server that speaks its Messages API. */
import Anthropic, { APIError } from "@anthropic-ai/sdk";
import { z } from "zod";
import type { ModelConfig } from "../../../core/config-schema.ts";
import { code } from "../../../core/markdown.ts";
import { answerRoom, windowFor } from "../defaults.ts";
import { Fault, faultOf, refusal } from "../fault.ts";
import { fetchFor } from "../http.ts";
import type { ModelFault, Prompt } from "../model.ts";
import { servedByOllama } from "../ollama/behind.ts";
import { isCloud } from "../ollama/catalogue.ts";
import { placeOf } from "../place.ts";
import type { Access, Provider } from "../provider.ts";
import { ANTHROPIC_URL } from "./entry.ts";
import { requestFor } from "./request.ts";
import { piecesOf } from "./stream.ts";

const VERSION = { "anthropic-version": "2023-06-01" };
const LONGEST_TIMER = 2 ** 31 - 1;
const MODELS_NAMED = 12;
/** Ways to turn thinking off. A model takes one of them, or none if it always thinks. */
const NO_THINKING = ["disabled", "between_tools"] as const;
/** An error in mid-stream has only a type. */
const STATUSES: Readonly<Record<string, number>> = {
  invalid_request_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  rate_limit_error: 429,
};
const NO_MODEL = /^model: /;
/** Refusals that mean something other than their status suggests. */
const MEANINGS: readonly (readonly [RegExp, ModelFault])[] = [
  [NO_MODEL, "missing"],
  [/^overloaded/i, "rate-limit"],
  [/reached your specified .*usage limits/i, "auth"],
  [/exceed context limit/i, "overflow"],
];

const tokens = z.int().positive().optional().catch(undefined);
const described = z.object({
  max_input_tokens: tokens,
  max_tokens: tokens,
  capabilities: z
    .object({ image_input: z.object({ supported: z.boolean() }) })
    .optional()
    .catch(undefined),
});

function clientFor(baseURL: string, access: Access): Anthropic {
  // The key is added by `fetch`. Given one, the SDK looks in no variable or file for another.
  return new Anthropic({
    apiKey: "unused",
    baseURL,
    fetch: fetchFor(access, undefined, VERSION),
    maxRetries: 0,
    timeout: LONGEST_TIMER,
    streamIdleTimeout: null,
    logLevel: "off",
    openTelemetry: { traces: false, propagation: false },
  });
}

export function createAnthropic(config: ModelConfig, url: string): Provider {
  const { model = "" } = config;
  let waysRefused = 0;

  async function open(prompt: Prompt, max_tokens: number, access: Access) {
    const request = { ...requestFor(prompt), model, max_tokens, stream: true };
    for (let way = waysRefused; ; way++) {
      const type = NO_THINKING[way];
      const body = { ...request, ...(type && { thinking: { type } }) };
      try {
        // `messages.create` would print its warnings about old models into a terminal chat.
        const options = { body, stream: true };
        const stream = await clientFor(url, access).post("/v1/messages", options);
        waysRefused = way;
        return stream as AsyncIterable<unknown>;
      } catch (error) {
        const { kind, details } = faultOf(error);
        if (!type || kind !== "rejected" || !/thinking/i.test(details.said ?? "")) throw error;
      }
    }
  }

  async function* chat(prompt: Prompt, longest: number, access: Access) {
    try {
      yield* piecesOf(await open(prompt, longest, access));
    } catch (error) {
      throw understood(error);
    }
  }

  return {
    async find(access) {
      if (url === ANTHROPIC_URL && !access.key) {
        throw new Fault("auth", { advice: "Anthropic needs the model's `key` in config.yaml." });
      }
      const own = url !== ANTHROPIC_URL && (await servedByOllama(config, url, access));
      if (own) return own;
      const facts = await describe(clientFor(url, access), model);
      const window = windowFor(config, placeOf(url) === "hosted", facts?.max_input_tokens);
      const longest = Math.min(answerRoom(window), facts?.max_tokens ?? window);
      return {
        model,
        window,
        tools: true,
        vision: facts?.capabilities?.image_input.supported ?? true,
        relayed: isCloud(model),
        ...(!facts && { doubt: "The server answers, but does not list this model." }),
        chat: (prompt, access) => chat(prompt, longest, access),
      };
    },
  };
}

/** Undefined if the server will not say, which a gateway need not do to answer. */
async function describe(client: Anthropic, model: string) {
  try {
    return described.parse(await client.models.retrieve(model));
  } catch (error) {
    const fault = understood(error);
    if (fault.kind === "offline" || fault.kind === "auth") throw fault;
    if (!NO_MODEL.test(fault.details.said ?? "")) return undefined;
  }
  const listed = await client.models.list({ limit: MODELS_NAMED }).catch(() => undefined);
  const names = (listed?.data ?? []).map(({ id }) => code(id)).join(", ");
  const advice = `There is no model ${code(model)} for this key. Set the \`model\` in config.yaml to one of these: ${names}.`;
  throw new Fault("missing", names ? { advice } : {});
}

function understood(error: unknown): Fault {
  const fault =
    error instanceof APIError && error.type
      ? refusal(STATUSES[error.type] ?? 500, JSON.stringify(error.error), undefined)
      : faultOf(error);
  const meant = MEANINGS.find(([words]) => words.test(fault.details.said ?? ""));
  return meant ? new Fault(meant[1], fault.details) : fault;
}
