/** The files that Reeve sends: one a message, as a photo where Telegram may take it as one. */

import { InputFile } from "grammy";
import type { Body, Part, Upload } from "../../core/channel.ts";
import { code } from "../../core/markdown.ts";
import { readUpload } from "../outgoing.ts";
import { fitsCaption, renderTelegram } from "./html.ts";

const MAX_PHOTO = 10 * 1024 * 1024;
const PHOTO_TYPES = ["image/jpeg", "image/png", "image/webp"];

/** Short text is the first file's caption. Longer text goes ahead of the files. */
export function renderWithFiles({ files = [], ...body }: Body): Part[] {
  if (files.length === 0) return renderTelegram(body);
  // Telegram would refuse an empty file, and its caption with it.
  const remarks = files
    .filter(({ size }) => size === 0)
    .map(({ name }) => `${code(name)} is empty, and Telegram takes no empty file.`);
  const texts = [body.markdown, ...remarks]
    .filter((markdown) => markdown.trim() !== "")
    .flatMap((markdown) => renderTelegram({ ...body, markdown }));
  const carriers = files
    .filter(({ size }) => size > 0)
    .map((file): Part => ({ rich: "", plain: "", files: [file] }));

  const [text] = texts;
  const [first, ...rest] = carriers;
  const isCaption = first && text && texts.length === 1 && fitsCaption(text);
  return isCaption ? [{ ...first, ...text }, ...rest] : [...texts, ...carriers];
}

export function mayBePhoto({ type, size }: Upload): boolean {
  return PHOTO_TYPES.includes(type) && size <= MAX_PHOTO;
}

export async function inputFileOf(file: Upload): Promise<InputFile> {
  // grammy writes the name into a header as it stands, where these would end it.
  return new InputFile(await readUpload(file), file.name.replace(/[;"\\\p{Cc}]/gu, "_"));
}
