/** What every service does alike with a message on its way out. */
import { readFile } from "node:fs/promises";
import {
  type Body,
  ChannelError,
  MAX_NOTE_LENGTH,
  type Outgoing,
  type Part,
  type Upload,
} from "../core/channel.ts";
import { codeOf } from "../core/problem.ts";
import { oneLine, shorten } from "../core/words.ts";

/** Within the room that `render` has left for it. Empty if there is none. */
export function noteOf({ note = "" }: Outgoing): string {
  return shorten(oneLine(note), MAX_NOTE_LENGTH);
}

/** The text, and then each file as a message of its own. */
export function withFilesApart(body: Body, renderText: () => Part[]): Part[] {
  const files = (body.files ?? []).map((file) => ({ rich: "", plain: "", files: [file] }));
  return files.length > 0 && !body.markdown.trim() ? files : [...renderText(), ...files];
}

/**
 * Read whole before anything is sent, so that a fault of the disk is not taken for a lost answer.
 * Only a file that is gone is given up at once.
 */
export function readUpload({ name, path }: Upload): Promise<Buffer> {
  return readFile(path).catch((error: unknown) => {
    const reason = codeOf(error);
    throw reason === "ENOENT"
      ? new ChannelError("refused", `The file ${name} is no longer on the disk.`)
      : new ChannelError("failing", `The file ${name} can't be read (${reason}).`);
  });
}
