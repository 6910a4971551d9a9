/** The models, and which of them serves what. */
import { z } from "zod";
import { amount, credential, list, section, text, url, wholeNumber } from "./config-values.ts";
import { webModel } from "./config-web-model.ts";

/** For a million tokens. One number serves for both ways. */
const price = z.preprocess(
  (given) => (typeof given === "object" ? given : { input: given, output: given }),
  section({ input: amount(0), output: amount(0) }),
);

const provider = text.toLowerCase().default("ollama");

const endpoint = {
  model: text.optional(),
  url: url.optional(),
  key: credential.optional(),
  price: price.optional(),
  /** By default, a hosted endpoint is paid, and so is one with a price. */
  paid: z.boolean("write true or false, without quotes").optional(),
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
})
  .refine(namesItsModel, MODEL_NEEDED)
  .refine(agreesOnPay, PRICED_IS_PAID);

export const models = list(model).superRefine((entries, context) => {
  for (const [index, { name }] of entries.entries()) {
    if (name === undefined || entries.findIndex((each) => each.name === name) === index) continue;
    const message = "an earlier model has this name, so choose another";
    context.addIssue({ code: "custom", path: [index, "name"], message });
  }
});

export const embeddings = section({
  provider: provider.pipe(z.enum(["ollama", "openai"], "write ollama or openai")),
  ...endpoint,
})
  .refine(namesItsModel, MODEL_NEEDED)
  .refine(agreesOnPay, PRICED_IS_PAID);

export const routing = {};

export type ModelConfig = z.output<typeof model>;
export type Price = z.output<typeof price>;
