// Fails when the source names a model anywhere but in the one file of defaults.
import { readFileSync } from "node:fs";
import { productFiles } from "./source.js";

const DEFAULTS = "brain/models/defaults.ts";

// A word that also names a company or a program counts only with a version or a size after it.
const NAMES = [
  /\b(qwen|qwq|mixtral|codestral|devstral|ministral|magistral|smollm|gpt-?oss|embeddinggemma)/,
  /\b(gpt|(code|tiny)?llama|gemma|gemini|phi|grok|glm|granite|kimi-k|deepseek-[rv])[- ]?\d/,
  /\b(claude-(\d|opus|sonnet|haiku|fable|mythos)|(opus|sonnet|haiku)[- ]\d)/,
  /\b(gemini-(pro|flash|embedding)|deepseek-(chat|coder|reasoner)|o[134]-(mini|pro))/,
  /\b(mistral-(\d|large|medium|small|nemo|embed)|command-r\b|llava\b)/,
  /\b(nomic-embed|mxbai-embed|text-embedding-|all-minilm|bge-(m3|small|base|large))/,
  /\b(whisper-(1|large)|tts-1|ggml-(tiny|base|small|medium|large))/,
  // Ollama's way to name any model with its size.
  /\b[a-z][\w.-]*:\d+(\.\d+)?b\b/,
];

const files = productFiles().filter(
  (file) => /\.([jt]s|ya?ml|html)$/.test(file) && file !== DEFAULTS,
);

for (const file of files) {
  for (const [index, line] of readFileSync(file, "utf8").toLowerCase().split("\n").entries()) {
    const found = NAMES.map((name) => name.exec(line)).find(Boolean);
    if (!found) continue;
    console.error(`${file}:${index + 1} names a model (${found[0]}). Move it to ${DEFAULTS}.`);
    process.exitCode = 1;
  }
}
