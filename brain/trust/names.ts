/** A name picks a person in commands and on cards, and an id names their folder, so neither is shared. */
import { head, INVISIBLE } from "../../core/words.ts";

const MAX_NAME_LENGTH = 60;
/** Names that mean something else where a person's id is used as a folder. */
const RESERVED_IDS = /^(shared|con|prn|aux|nul|com\d|lpt\d)$/;

type IsTaken = (candidate: string) => boolean;

export function tidyName(name: string): string {
  const visible = name.replace(/\s+/g, " ").replace(INVISIBLE, "");
  return head(visible.trim(), MAX_NAME_LENGTH);
}

export function freeName(wanted: string, isTaken: IsTaken): string {
  return firstFree(tidyName(wanted) || "Someone", " ", isTaken);
}

export function freeId(name: string, isTaken: IsTaken): string {
  const words = name
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  const base = words?.join("-").slice(0, 30) ?? "person";
  return firstFree(base, "-", (id) => RESERVED_IDS.test(id) || isTaken(id));
}

function firstFree(base: string, separator: string, isTaken: IsTaken): string {
  let candidate = base;
  for (let number = 2; isTaken(candidate); number++) candidate = `${base}${separator}${number}`;
  return candidate;
}
