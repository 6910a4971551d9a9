/** What a step holds of a file that came with a message: its state, its pictures and its gaps. */
import { basename } from "node:path";
import { MAX_FILE_BYTES } from "../../core/channel.ts";
import { fingerprint, readBytes } from "../../core/disk.ts";
import { pinned } from "../../core/held-folder.ts";
import { code } from "../../core/markdown.ts";
import type { Image } from "../models/model.ts";
import type { NewStep, Step } from "./steps.ts";

interface Kept {
  readonly path: string;
  readonly digest?: string;
}

export type AttachedFile =
  | {
      readonly state: "remote";
      readonly channel: string;
      readonly reference: string;
      readonly type?: string;
    }
  | (Kept & {
      readonly state: "saved";
      /** Its media type, going by its bytes, if it is a picture. */
      readonly image?: string;
      /** Pictures of its scanned pages, which lie beside it. */
      readonly scans?: readonly (Kept & { readonly type: string })[];
      /** OCR has put the words of its pictures into the text. */
      readonly spelledOut?: boolean;
      /** Why it could not be read, or which part could not. */
      readonly refusal?: string;
      readonly gaps?: string;
    })
  | { readonly state: "lost"; readonly why: string };

export function fileOf(step: NewStep): AttachedFile | undefined {
  return step.kind === "quote" ? step.file : undefined;
}

export function picturesIn(step: NewStep): readonly (Kept & { readonly type: string })[] {
  if (step.kind === "call") return step.image ? [step.image] : [];
  const file = fileOf(step);
  if (file?.state !== "saved") return [];
  return file.image ? [{ ...file, type: file.image }] : (file.scans ?? []);
}

export function isImage(step: NewStep): boolean {
  return picturesIn(step).length > 0;
}

/** Whether it is a file with pictures of which a model that can't see learns nothing. */
export function needsEyes(step: NewStep): boolean {
  const file = fileOf(step);
  return file?.state === "saved" && isImage(step) && !file.spelledOut;
}

/** A line for the person about each file that could not be taken, or not be read whole. */
export function lostFiles(steps: readonly NewStep[]): string[] {
  return steps.flatMap((step) => {
    const file = fileOf(step);
    if (!file || file.state === "remote") return [];
    const name = code(step.source?.name ?? "");
    if (file.state === "lost") return `✗ I couldn't take ${name}. ${file.why}`;
    if (file.refusal) return `✗ I couldn't read ${name}. ${file.refusal}`;
    return file.gaps ? `⚠️ I read only part of ${name}. ${file.gaps}` : [];
  });
}

export function imageOf(step: Step): Image[] {
  return picturesIn(step).flatMap((picture) => {
    const data = bytesOf(picture)?.toString("base64");
    return data ? { type: picture.type, data } : [];
  });
}

/** The paths that this very step saved. Once a file is edited, it is the person's own work. */
export function ownFileOf(step: Step): string[] {
  const file = fileOf(step);
  return (file?.state === "saved" ? [file, ...(file.scans ?? [])] : [])
    .filter((each) => basename(each.path).startsWith(`${step.id}-`) && bytesOf(each))
    .map(({ path }) => path);
}

/** Nothing, if the file has been changed or removed since it came. */
function bytesOf({ path, digest }: Kept): Buffer | undefined {
  try {
    const bytes = pinned(path, (held) => readBytes(held, MAX_FILE_BYTES));
    return !digest || fingerprint(bytes) === digest ? bytes : undefined;
  } catch {
    return undefined;
  }
}
