/** What an Ollama server has, and which of it Reeve would choose. */
import { totalmem } from "node:os";
import type { Ollama } from "ollama/browser";
import { z } from "zod";
import { DEFAULT_MODEL, SMALL_MACHINE, SMALL_MODEL } from "../defaults.ts";
import { Fault, faultOf } from "../fault.ts";
import { HOW_TO_GET_A_MODEL } from "./entry.ts";

const listed = z.object({
  name: z.string(),
  digest: z.string().default(""),
  size: z.number().default(0),
  remote_host: z.string().nullish(),
});
type Listed = z.output<typeof listed>;

export const listing = z.object({ models: z.array(listed).nullable() });

const shown = z.object({
  // Old servers name no capabilities, and refuse tools themselves where a model has none.
  capabilities: z.array(z.string()).default(["completion", "tools"]),
  details: z.object({ family: z.string().optional() }).nullish(),
  model_info: z.record(z.string(), z.unknown()).nullish(),
  remote_host: z.string().nullish(),
});

export interface Description {
  readonly name: string;
  readonly family: string;
  readonly capabilities: readonly string[];
  /** The window that the model was trained for. */
  readonly length: number | undefined;
  readonly cloud: boolean;
}

export const isCloud = (name: string, remoteHost?: unknown) =>
  !!remoteHost || /[:-]cloud$/i.test(name);

export async function describe(client: Ollama, name: string): Promise<Description> {
  const model = shown.parse(await client.show({ model: name }));
  const facts = Object.entries(model.model_info ?? {});
  const length = facts.find(([key]) => /^[^.]+\.context_length$/.test(key))?.[1];
  return {
    name,
    family: model.details?.family ?? "",
    capabilities: model.capabilities,
    length: typeof length === "number" && length > 0 ? length : undefined,
    cloud: isCloud(name, model.remote_host),
  };
}

/** The defaults, then whatever fits in memory, then the rest; each in Ollama's order, newest first. */
export function byPreference(models: readonly Listed[], memory: number): Listed[] {
  const defaults = [DEFAULT_MODEL, SMALL_MODEL];
  if (memory < SMALL_MACHINE) defaults.reverse();
  const rank = ({ name, size }: Listed) => {
    if (defaults.includes(name)) return defaults.indexOf(name);
    return defaults.length + (size < memory * 0.7 ? 0 : 1);
  };
  return models.toSorted((one, other) => rank(one) - rank(other));
}

/** `known` keeps descriptions between looks, since Ollama reads a model's file for each. */
export async function choose(client: Ollama, known: Map<string, Description>) {
  const models = listing.parse(await client.list()).models ?? [];
  const local = models.filter((model) => !isCloud(model.name, model.remote_host));
  for (const { name, digest } of byPreference(local, totalmem())) {
    const key = `${name} ${digest}`;
    const model = known.get(key) ?? (await describe(client, name).catch(skipIfBroken));
    if (!model) continue;
    known.set(key, model);
    const able = ["completion", "tools"].every((need) => model.capabilities.includes(need));
    if (able && !model.cloud) return model;
  }
  const advice = `Ollama has no local model that can use tools. To get one, ${HOW_TO_GET_A_MODEL}.`;
  throw new Fault("none", { advice });
}

export function skipIfBroken(error: unknown): undefined {
  if (!["missing", "rejected", "server"].includes(faultOf(error).kind)) throw error;
}
