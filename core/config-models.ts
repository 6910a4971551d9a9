/** The models, and which of them serves what. */
import { z } from "zod";
import {
  amount,
  credential,
  flag,
  list,
  refuseRepeatedNames,
  refuser,
  section,
  text,
  url,
  wholeNumber,
} from "./config-values.ts";
import { checkWebModel, webModel } from "./config-web-model.ts";

/** For a million tokens. One number serves for both ways. */
const price = z.preprocess(
  (given) => (typeof given === "object" ? given : { input: given, output: given }),
  section({
    input: amount(0),
    output: amount(0),
    cacheRead: amount(0).optional(),
    cacheWrite: amount(0).optional(),
  }),
);

const provider = text.toLowerCase().default("ollama");

const endpoint = {
  model: text.optional(),
  url: url.optional(),
  key: credential.optional(),
  price: price.optional(),
  /** By default, a hosted endpoint is paid, and so is one with a price. */
  paid: flag.optional(),
};

function agreesOnPay({ price, paid }: { price?: Price; paid?: boolean }): boolean {
  return !price || paid !== false;
}

const PRICED_IS_PAID = { path: ["paid"], error: "remove it: a model with a price is paid" };

function namesItsModel({ provider, model }: { provider: string; model?: string }): boolean {
  return !["openai", "anthropic"].includes(provider) || model !== undefined;
}

const MODEL_NEEDED = {
  path: ["model"],
  error: "add it: this provider must be told which model",
};

export const NEEDS = ["chat", "tools", "vision", "cheap", "deep"] as const;
export type Need = (typeof NEEDS)[number];

const model = section({
  name: text.optional(),
  provider: provider.pipe(
    z.enum(["ollama", "openai", "anthropic", "web"], "write ollama, openai, anthropic or web"),
  ),
  ...endpoint,
  ...webModel,
  context: wholeNumber(2048, 100_000_000).optional(),
  /** Seconds of silence after which a call is given up. */
  timeout: wholeNumber(1, 86_400).optional(),
  /** By default they are native where the server takes them, and otherwise in the prompt. */
  tools: z.enum(["prompt", "none"], "write prompt or none, or leave it out").optional(),
  /** Whichever model the server answers with will do. */
  alias: flag.optional(),
})
  .refine(namesItsModel, MODEL_NEEDED)
  .refine(agreesOnPay, PRICED_IS_PAID)
  .superRefine(checkWebModel);

export const models = list(model).superRefine(refuseRepeatedNames("model"));

export const embeddings = section({
  provider: provider.pipe(z.enum(["ollama", "openai"], "write ollama or openai")),
  ...endpoint,
})
  .refine(namesItsModel, MODEL_NEEDED)
  .refine(agreesOnPay, PRICED_IS_PAID);

const route = z
  .preprocess((given) => (typeof given === "string" ? [given] : given), list(text))
  .optional();

export const routing = {
  routing: section({
    chat: route,
    tools: route,
    vision: route,
    cheap: route,
    deep: route,
    /** The owner's standing consent that a hosted model takes over from one of their own. */
    allowHosted: flag.optional(),
  }).optional(),
};

export function nameOf({ name, model, provider }: ModelConfig): string {
  return name ?? model ?? provider;
}

export function checkRoutes(
  config: { models: readonly ModelConfig[]; routing?: Routing },
  context: z.RefinementCtx,
): void {
  const names = config.models.map(nameOf);
  for (const need of NEEDS) {
    const stray = config.routing?.[need]?.find(
      (name) => !names.some((each) => each.toLowerCase() === name.toLowerCase()),
    );
    if (stray === undefined) continue;
    const message = `no model is called "${stray}", so ${names.length > 0 ? `write one of ${names.join(", ")}` : "add it to models"}`;
    refuser(context, "routing")(need, message);
  }
}

export type ModelConfig = z.output<typeof model>;
export type Routing = z.output<typeof routing.routing>;
export type Price = z.output<typeof price>;
