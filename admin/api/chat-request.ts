/** Reads the body of a chat completion. Parameters that Reeve has no use for are passed over. */
import { z } from "zod";
import type { Attachment } from "../../core/channel.ts";
import { shorten } from "../../core/words.ts";
import { isStock } from "./own-words.ts";
import { MODEL_NAME, Refusal } from "./wire.ts";

const part = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("refusal"), refusal: z.string() }),
  z.object({ type: z.literal("image_url"), image_url: z.object({ url: z.string() }) }),
  z.object({
    type: z.literal("file"),
    file: z.object({ file_data: z.string(), filename: z.string().nullish() }),
  }),
]);

const message = z.object({
  role: z.enum(["system", "developer", "user", "assistant", "tool", "function"]),
  content: z.preprocess(
    (content) =>
      typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []),
    z.array(part, "expected text, or a list of parts"),
  ),
  tool_calls: z.array(z.unknown()).nullish(),
});

const body = z.object({
  model: z.string(),
  messages: z.array(message).min(1),
  stream: z.boolean().nullish(),
  stream_options: z.object({ include_usage: z.boolean().nullish() }).nullish(),
  n: z.literal(1, "Reeve gives one answer, since each one may act").nullish(),
  tools: z.array(z.unknown()).nullish(),
  functions: z.array(z.unknown()).nullish(),
  tool_choice: z.unknown().optional(),
  response_format: z.looseObject({ type: z.string() }).nullish(),
});

const DATA_URL = /^data:([^;,]*)(?:;[^;,]*)*?;base64,/i;
const BASE64 = /^[\w+/=\s-]+$/;
const OWN_TOOLS =
  "Reeve uses its own tools and can't call a client's. Leave `tools` out, or turn function calling off for this model.";

export interface Line {
  readonly role: string;
  readonly text: string;
}

export interface ChatRequest {
  /** The system messages, and the form that the answer is to take. */
  readonly setting: string;
  /** All up to the last answer. */
  readonly history: readonly Line[];
  /** The user's messages since then, and the texts and files in them. */
  readonly latest: readonly Line[];
  readonly texts: readonly string[];
  readonly files: readonly Attachment[];
  /** Of images that are named and not sent. */
  readonly addresses: readonly string[];
  readonly stream: boolean;
  readonly usage: boolean;
}

export function checkModel(name: string): void {
  if (name === MODEL_NAME) return;
  const words = `There is no model ${JSON.stringify(shorten(name, 60))} here. Ask for "${MODEL_NAME}".`;
  throw new Refusal(404, "model_not_found", words, { param: "model" });
}

export function readChatRequest(json: unknown): ChatRequest {
  const { data, error } = body.safeParse(json);
  if (!data) {
    const [{ path = [], message = "" } = {}] = error.issues;
    const param = z.core.toDotPath(path);
    const why = message
      .replace(/^Invalid \w+: /, "")
      .replace(/.*received undefined/, "it is missing");
    throw invalid(param || undefined, `${param || "The body"} can't be used: ${why}.`);
  }
  checkModel(data.model);
  if ((data.tools?.length || data.functions?.length) && data.tool_choice !== "none")
    throw new Refusal(400, "unsupported_parameter", OWN_TOOLS, { param: "tools" });

  const isSystem = ({ role }: Message) => role === "system" || role === "developer";
  const talk = data.messages.filter((each) => !isSystem(each));
  const latest = talk.slice(talk.findLastIndex(({ role }) => role !== "user") + 1);
  const parts = latest.flatMap(({ content }) => content);
  const texts = latest.flatMap(textsIn);
  const sent = parts.flatMap((each) => {
    if (each.type === "image_url") return { name: "image", data: each.image_url.url };
    return each.type === "file"
      ? { name: each.file.filename || "file", data: each.file.file_data }
      : [];
  });
  if (texts.length + sent.length === 0)
    throw invalid("messages", "The messages must end with one from the user that isn't empty.");

  const isAddress = ({ data }: { data: string }) => /^https?:\/\//i.test(data);
  const format = data.response_format;
  const form = format?.type.startsWith("json") && `Answer in JSON only: ${JSON.stringify(format)}`;
  const system = data.messages.filter(isSystem).flatMap(textsIn);
  return {
    setting: [...system.filter((text) => !isStock(text)), form].filter(Boolean).join("\n\n"),
    history: talk.slice(0, -latest.length).map(lineOf),
    latest: latest.map(lineOf),
    texts,
    files: sent.filter((each) => !isAddress(each)).map(attachmentOf),
    addresses: sent.filter(isAddress).map(({ data }) => data),
    stream: data.stream ?? false,
    usage: data.stream_options?.include_usage ?? false,
  };
}

type Message = z.output<typeof message>;

function textsIn({ content }: Message): string[] {
  return content.flatMap((each) => (each.type === "text" && each.text.trim()) || []);
}

function lineOf(message: Message): Line {
  const { role, content, tool_calls } = message;
  const files = content.filter(({ type }) => type === "image_url" || type === "file");
  const calls = (tool_calls ?? []).map((call) => JSON.stringify(call));
  return { role, text: [...textsIn(message), ...files.map(() => "[a file]"), ...calls].join("\n") };
}

function attachmentOf({ name, data }: { name: string; data: string }): Attachment {
  const [start = "", type = ""] = DATA_URL.exec(data.slice(0, 500)) ?? [];
  const reference = data.slice(start.length);
  if (!BASE64.test(reference))
    throw invalid("messages", "Send an image or a file in base64, as `data:TYPE;base64,…`.");
  const ending = name === "image" && /^image\/(\w+)$/.exec(type)?.[1];
  return { name: ending ? `${name}.${ending}` : name, type, reference };
}

function invalid(param: string | undefined, words: string): Refusal {
  return new Refusal(400, "invalid_request", words, { param });
}
