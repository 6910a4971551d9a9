/** Puts messages in a shape that every chat template accepts. */
import type { Image, Message } from "../models/model.ts";
import { tokensInMessages } from "./tokens.ts";

/** Models differ widely here. One that needs more refuses the prompt, which is then fitted again. */
export const PER_IMAGE = 1000;

const FILLER: Message = { role: "assistant", text: "…", calls: [] };

/** Tokens that a turn adds to a prompt, with the filler that may have to follow it. */
export function costOf(turn: readonly Message[]): number {
  return tokensInMessages([...alternate(turn), FILLER]) + imagesIn(turn).length * PER_IMAGE;
}

export function imagesIn(messages: readonly Message[]): Image[] {
  const images: Image[] = [];
  for (const message of messages) {
    if (message.role === "user" && message.images) images.push(...message.images);
  }
  return images;
}

/** Some chat templates refuse two messages in a row from one side, or a person after a result. */
export function alternate(messages: readonly Message[]): Message[] {
  const joined: Message[] = [];
  for (const message of messages) {
    const last = joined.at(-1);
    if (last?.role === message.role && last.role !== "tool") {
      const text = [last.text, message.text].filter(Boolean).join("\n\n");
      const images = imagesIn([last, message]);
      joined[joined.length - 1] = { ...message, text, ...(images.length > 0 && { images }) };
    } else if (last?.role === "tool" && message.role === "user") {
      joined.push(FILLER, message);
    } else {
      joined.push(message);
    }
  }
  return joined;
}

/** Joins the last thing that the person said, since many models accept a system message only first. */
export function withContext(messages: readonly Message[], context: string): Message[] {
  const last = messages.findLastIndex((message) => message.role === "user");
  return messages.map((message, index) =>
    index === last ? { ...message, text: `${message.text}\n\n${context}` } : message,
  );
}
