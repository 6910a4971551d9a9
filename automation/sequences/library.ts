/** Where a person's sequences are kept, and how one is read. */
import * as kept from "../../core/library.ts";
import type { Person } from "../../core/person.ts";
import { parseSequence } from "./format.ts";
import { checkVariables } from "./variables.ts";

export const SEQUENCES: kept.Kind = {
  noun: "sequence",
  extension: ".json",
  maxBytes: 2 * 1024 * 1024,
};

export type Kept = ReturnType<typeof readSequence>;

export const fileOf = (name: string) => kept.fileOf(SEQUENCES, name);
export const refusal = (name: string, markdown: string) => kept.refusal(SEQUENCES, name, markdown);

export function readSequence(library: kept.Library, person: Person, name: string) {
  return library.read(person, name, (text) => {
    const sequence = parseSequence(text);
    checkVariables(sequence);
    return sequence;
  });
}
