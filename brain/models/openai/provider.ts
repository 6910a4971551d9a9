/** Any server that speaks OpenAI's chat completions API. */
import OpenAI from "openai";
import { z } from "zod";
import type { ModelConfig } from "../../../core/config-schema.ts";
import { answerRoom, windowFor } from "../defaults.ts";
import { Fault, faultOf } from "../fault.ts";
import { fetchFor } from "../http.ts";
import type { Prompt } from "../model.ts";
import { servedByOllama } from "../ollama/behind.ts";
import { isCloud } from "../ollama/catalogue.ts";
import { placeOf } from "../place.ts";
import type { Access, Provider } from "../provider.ts";
import { OPENAI_URL } from "./entry.ts";
import { type Field, refusedField, requestFor } from "./request.ts";
import { piecesOf } from "./stream.ts";

const LONGEST_TIMER = 2 ** 31 - 1;

const tokens = z.int().positive().optional().catch(undefined);
const listing = z.object({
  data: z.array(
    z.object({
      id: z.string(),
      max_model_len: tokens,
      context_length: tokens,
      context_window: tokens,
      architecture: z
        .object({ input_modalities: z.array(z.string()) })
        .optional()
        .catch(undefined),
    }),
  ),
});

const embedded = z.object({
  data: z.array(z.object({ index: z.number().default(0), embedding: z.array(z.number()) })),
  usage: z.object({ prompt_tokens: z.number() }).optional().catch(undefined),
});

function clientFor(baseURL: string, fetch: typeof globalThis.fetch): OpenAI {
  // The key is added by `fetch`; the SDK only insists on having one. Time is kept by the caller.
  const settings = { apiKey: "unused", maxRetries: 0, timeout: LONGEST_TIMER };
  return new OpenAI({ ...settings, baseURL, fetch, logLevel: "off" });
}

export function createOpenai(config: ModelConfig, url: string): Provider {
  const left = new Set<Field>(url === OPENAI_URL ? ["max_tokens"] : []);

  async function* chat(prompt: Prompt, model: string, window: number, access: Access) {
    let done = false;
    const fetch = fetchFor(access, (line) => {
      done ||= /^data: ?\[DONE\]/.test(line);
    });
    const { completions } = clientFor(url, fetch).chat;
    const open = async (): Promise<AsyncIterable<unknown>> => {
      const leftThen = new Set(left);
      try {
        return await completions.create(requestFor(prompt, model, answerRoom(window), leftThen));
      } catch (error) {
        const field = refusedField(faultOf(error), leftThen);
        if (!field) throw error;
        left.add(field);
        return open();
      }
    };
    yield* piecesOf(await open(), () => done);
  }

  return {
    async find(access) {
      const root = url.replace(/\/v1$/, "");
      const own = url !== OPENAI_URL && (await servedByOllama(config, root, access));
      if (own) return own;
      const models = await list(clientFor(url, fetchFor(access)));
      const model = config.model ?? (models.length === 1 ? models[0]?.id : undefined);
      if (!model) {
        const advice = `Say which model to use at ${new URL(url).host}: set \`model\` in config.yaml.`;
        throw new Fault("none", { advice });
      }
      const listed = models.find(({ id }) => id === model);
      const length = listed?.max_model_len ?? listed?.context_length ?? listed?.context_window;
      const window = windowFor(config, placeOf(url) === "hosted", length);
      return {
        model,
        window,
        tools: true,
        // Few servers say, so the others are taken to see until they refuse an image.
        vision: listed?.architecture?.input_modalities.includes("image") ?? true,
        relayed: isCloud(model),
        // Many servers answer to names that they do not list.
        ...(listed ? {} : { doubt: "The server answers, but does not list this model." }),
        others: listed ? [] : models.map(({ id }) => id),
        chat: (prompt, access) => chat(prompt, model, window, access),
        async embed(input, access) {
          // Left to itself the SDK asks for base64, which not every compatible server sends.
          const request = { model, input, encoding_format: "float" as const };
          const answer = await clientFor(url, fetchFor(access)).embeddings.create(request);
          const { data, usage } = embedded.parse(answer);
          data.sort((one, other) => one.index - other.index);
          return { vectors: data.map((each) => each.embedding), tokens: usage?.prompt_tokens };
        },
      };
    },
  };
}

/** Empty if the server will not list its models, which it need not do to answer. */
async function list(client: OpenAI) {
  try {
    return listing.parse(await client.get("/models")).data;
  } catch (error) {
    const { kind, details } = faultOf(error);
    const mayOnlyChat = /scope|permission/i.test(details.said ?? "");
    if (kind === "offline" || (kind === "auth" && !mayOnlyChat)) throw error;
    return [];
  }
}
