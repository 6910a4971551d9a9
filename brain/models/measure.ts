/** How much a prompt holds. */
import { imagesIn, PER_IMAGE } from "../prompt/messages.ts";
import type { Prompt } from "./model.ts";

/** In tokens, roughly. */
export function sizeOf(prompt: Prompt): number {
  const texts = prompt.messages.map((message) => ({ ...message, images: undefined }));
  const bytes = Buffer.byteLength(JSON.stringify([texts, prompt.tools]));
  return bytes / 3.5 + imagesIn(prompt.messages).length * PER_IMAGE;
}
