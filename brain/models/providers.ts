import type { ModelConfig } from "../../core/config-schema.ts";
import { anthropic } from "./anthropic/entry.ts";
import { ollama } from "./ollama/entry.ts";
import { openai } from "./openai/entry.ts";
import type { ProviderEntry } from "./provider.ts";
import { web } from "./web/entry.ts";

export const PROVIDERS: Record<ModelConfig["provider"], ProviderEntry> = {
  ollama,
  openai,
  anthropic,
  web,
};
