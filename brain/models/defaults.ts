/** The only place in the source that names a model. */
import { MINUTE } from "../../core/clock.ts";

export const DEFAULT_MODEL = "qwen3.5:9b";
export const SMALL_MODEL = "qwen3.5:4b";
/** With less memory than this, in bytes, a machine is better off with the small model. */
export const SMALL_MACHINE = 12 * 2 ** 30;

export const DEFAULT_EMBEDDER = "nomic-embed-text";
/** Families that were trained to be told whether a text is a query or a document. */
export const EMBEDDING_PREFIXES = [
  { family: /nomic-embed/i, query: "search_query: ", document: "search_document: " },
  { family: /\be5-(small|base|large)(?!-instruct)/i, query: "query: ", document: "passage: " },
  {
    family: /embeddinggemma/i,
    query: "task: search result | query: ",
    document: "title: none | text: ",
  },
  {
    family: /mxbai-embed-large/i,
    query: "Represent this sentence for searching relevant passages: ",
    document: "",
  },
];

/** Families whose thinking can be turned down, but not off. */
export const ALWAYS_THINKING: readonly string[] = ["gptoss"];

/** In tokens, where neither the config nor the server names a window. */
const LOCAL_WINDOW = 8192;
const HOSTED_WINDOW = 32_768;

/** In tokens: what the config asks for, up to the `length` that the model has. */
export function windowFor(
  { context }: { context?: number },
  hosted: boolean,
  length?: number,
): number {
  const wanted = context ?? (hosted ? HOSTED_WINDOW : LOCAL_WINDOW);
  return Math.min(wanted, length ?? wanted);
}

/** A cold model on a CPU says nothing while it loads and reads the prompt. */
export const LOCAL_SILENCE = 10 * MINUTE;
export const HOSTED_SILENCE = 3 * MINUTE;

/** A quarter of the window is kept for the answer, up to a length that no reply needs to pass. */
export function answerRoom(window: number): number {
  return Math.min(Math.floor(window / 4), 8192);
}
