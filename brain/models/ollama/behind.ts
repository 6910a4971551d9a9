/**
 * Ollama also speaks other providers' protocols, but in those it ignores the window and cuts long
 * prompts silently. So an entry that points at it is served through its own API.
 */
import type { ModelConfig } from "../../../core/config-schema.ts";
import { faultOf } from "../fault.ts";
import { fetchFor } from "../http.ts";
import type { Access, ServedModel } from "../provider.ts";
import { ollama } from "./entry.ts";

/** Undefined if the server at `root` doesn't say that it is Ollama. */
export async function servedByOllama(
  config: ModelConfig,
  root: string,
  access: Access,
): Promise<ServedModel | undefined> {
  try {
    const response = await fetchFor(access)(`${root}/`);
    if ((await response.text()) !== "Ollama is running") return undefined;
  } catch (error) {
    if (faultOf(error).kind === "offline") throw error;
    return undefined;
  }
  return (await ollama.load(config, root)).find(access);
}
