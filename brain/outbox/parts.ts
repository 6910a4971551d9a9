/** A message as the parts in which it leaves: its text, and its speech. */
import type { Adapter, Address, Part } from "../../core/channel.ts";
import type { Parcel } from "./deliveries.ts";
import type { Written } from "./letter.ts";

/** Reads messages aloud to those who want that. */
export interface Voicing {
  speaks(letter: Written): boolean;
  /** Whether speech takes the place of the text there. */
  isUnwritten(to: Address): boolean;
  /** The message's parts with its speech, or without it if there can be none. */
  render(letter: Written, adapter: Adapter, signal: AbortSignal): Promise<Part[]>;
}

export function partsOf({ parts }: Parcel): Part[] {
  return JSON.parse(parts ?? "[]") as Part[];
}

export function isSpeech(part: Part | undefined): boolean {
  return part?.files?.some(({ voice }) => voice) === true;
}

/** Whether any of its words have gone out in writing. */
export function isBegun(parcel: Parcel): boolean {
  return !partsOf(parcel).slice(0, parcel.next_part).every(isSpeech);
}

export function render(letter: Written, adapter: Adapter): Part[] {
  const instead = !adapter.capabilities.buttons && letter.withoutButtons;
  return adapter.render(
    instead ? { ...letter, markdown: `${letter.markdown}\n\n${instead}` } : letter,
  );
}
