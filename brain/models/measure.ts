/** How much a prompt holds. */
import { imagesIn, PER_IMAGE } from "../prompt/messages.ts";
import type { Prompt } from "./model.ts";

/** In tokens, roughly. */
export function sizeOf(prompt: Prompt): number {
  const images = imagesIn(prompt.messages).length;
  const texts =
    images > 0 ? prompt.messages.map((each) => ({ ...each, images: undefined })) : prompt.messages;
  return Buffer.byteLength(JSON.stringify([texts, prompt.tools])) / 3.5 + images * PER_IMAGE;
}
