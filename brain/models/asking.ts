/** One exchange with one model: an answer, or embeddings. Whatever goes wrong comes back as a failure. */
import { MINUTE, SECOND } from "../../core/clock.ts";
import { imagesIn } from "../prompt/messages.ts";
import { gather } from "./answer.ts";
import type { ConfiguredModel } from "./configured-model.ts";
import { HOSTED_SILENCE, LOCAL_SILENCE } from "./defaults.ts";
import { blamingImages, Fault, faultOf, malformed, refusesTools } from "./fault.ts";
import { maskPrompt } from "./masking.ts";
import type { ModelRequest, ModelResult, Prompt } from "./model.ts";
import { inPlainText, type Way } from "./prompted-tools.ts";
import type { ServedModel } from "./provider.ts";
import { refusingSubstitutes } from "./substitutes.ts";
import type { Tally } from "./tally.ts";

export interface Attempt<Fitted extends Prompt> extends ModelRequest<Fitted> {
  /** No other model is likely to answer. */
  readonly isLast: boolean;
  /** How the prompt was fitted to give tools. */
  readonly way: Way;
  /** Its last answer to this prompt was a call that could not be read. */
  readonly slipped: boolean;
}

const EMBEDDING_SILENCE = 2 * MINUTE;

export async function askForAnswer<Fitted extends Prompt>(
  model: ConfiguredModel,
  served: ServedModel,
  prompt: Fitted,
  { signal, isTool, onText, thread, isLast, way, slipped }: Attempt<Fitted>,
  tally: Tally,
): Promise<ModelResult<Fitted>> {
  const { config, startsThinking, toolUse } = model;
  const isHosted = model.place === "hosted";
  const usual = isHosted ? HOSTED_SILENCE : LOCAL_SILENCE;
  const limit = config.timeout ? config.timeout * SECOND : usual;
  const prompted = way === "prompt" && prompt.tools.length > 0;
  const listener = { prompt, isTool, onText, isLast, startsThinking, prompted };
  try {
    const masked = maskPrompt(way === "none" ? { ...prompt, tools: [] } : prompt, model.mask);
    const sent = way === "native" ? masked : inPlainText(masked, prompted && slipped);
    const { startedThinking, garbled, ...answer } = await model.reach(
      { signal, limit, onSilence: "timeout" },
      (access, alive) => {
        const pieces = tally.of(served.chat(sent, { ...access, thread }));
        // A hosted service refuses a name that it lacks, so any other that it gives is an alias.
        const own = isHosted || config.alias ? pieces : refusingSubstitutes(served, pieces);
        return gather(own, { ...listener, alive });
      },
    );
    model.wasHeard(startedThinking);
    const { text, calls, cutOff } = answer;
    if (garbled) throw new Fault(cutOff ? "cut-off" : "tools");
    if (!text && calls.length === 0) throw new Fault(cutOff ? "cut-off" : "empty");
    if (calls.length > 0) toolUse.managed();
    model.rest.end();
    return { ok: true, model: model.health.name, prompt, ...answer };
  } catch (error) {
    const fault = faultOf(error);
    if (way === "native" && refusesTools(fault)) {
      toolUse.refused();
      return model.fail(new Fault("tools", fault.details));
    }
    return model.fail(imagesIn(prompt.messages).length > 0 ? blamingImages(fault) : fault);
  }
}

export async function askForVectors(
  model: ConfiguredModel,
  served: ServedModel,
  texts: string[],
  signal: AbortSignal,
  tally: Tally,
) {
  try {
    const patience = { signal, limit: EMBEDDING_SILENCE, onSilence: "timeout" } as const;
    const answer = await model.reach(patience, async (access) => served.embed?.(texts, access));
    const { vectors = [], tokens = 0 } = answer ?? {};
    tally.hear({ input: tokens, output: 0 });
    const width = vectors[0]?.length;
    if (!width || vectors.length !== texts.length || vectors.some((v) => v.length !== width)) {
      throw malformed();
    }
    return { ok: true as const, vectors: vectors.map((vector) => Float32Array.from(vector)) };
  } catch (error) {
    return model.fail(faultOf(error));
  }
}
