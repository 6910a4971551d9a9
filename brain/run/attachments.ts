/**
 * Files that come with a message. Each is a step that names it until the run fetches it into the
 * sender's workspace, so a slow download holds up no other chat and a crash loses nothing.
 */
import { realpathSync } from "node:fs";
import { basename, join } from "node:path";
import { API, type Attachment, ChannelError, MAX_FILE_BYTES } from "../../core/channel.ts";
import { backoff, type Clock, pause, SECOND } from "../../core/clock.ts";
import { explain, fingerprint, makeFolder, writeAtomically } from "../../core/disk.ts";
import type { Reading } from "../../core/document.ts";
import { safeName } from "../../core/file-kinds.ts";
import { pinned } from "../../core/held-folder.ts";
import type { Home } from "../../core/home.ts";
import { outside } from "../../core/label.ts";
import type { Openers } from "../../core/openers.ts";
import { ABILITIES } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { shorten, size } from "../../core/words.ts";
import type { Channels } from "../inbox/channels.ts";
import type { Screening } from "../inbox/screening.ts";
import { fileOf } from "./attached-file.ts";
import type { Venue } from "./conversations.ts";
import type { Shift } from "./shift.ts";
import type { Said, Step, Steps } from "./steps.ts";

const FOLDER = "attachments";
const MAX_FILES = 20;
const TRIES = 4;

export class Attachments {
  constructor(
    private readonly parts: {
      clock: Clock;
      home: Home;
      channels: Channels;
      steps: Steps;
      screening: Screening;
      open: Pick<Openers, "document">;
    },
  ) {}

  stepsFor({ person, address: { channel } }: Venue, attachments: readonly Attachment[]): Said[] {
    const limit =
      channel === API ? MAX_FILE_BYTES : this.parts.channels.fileLimit(channel, "download");
    return attachments
      .slice(0, MAX_FILES + 1)
      .map(({ name, type, size: bytes = 0, reference }, index) => {
        const source = { kind: "attachment", name: shorten(name, 200) };
        const step = { kind: "quote", text: "", source, label: outside(source) } as const;
        if (!ABILITIES[person.role].includes("files"))
          return lost(step, `A ${person.role} can't send me files.`);
        if (bytes > limit) return lost(step, tooLarge(bytes, limit));
        if (index === MAX_FILES)
          return lost(
            step,
            `I take ${MAX_FILES} files in a message, so send this and any after it again.`,
          );
        return { ...step, file: { state: "remote", channel, reference, type } };
      });
  }

  async fetch({ run, signal, progress }: Shift, step: Step): Promise<void> {
    const file = fileOf(step);
    if (step.kind !== "quote" || file?.state !== "remote") return;
    progress.using("Fetching your file");
    let fetched: Said;
    try {
      const bytes = await this.#download(file, signal);
      const { id, timezone } = run.context.person;
      const sheaf = { name: step.source?.name ?? "", type: file.type, bytes };
      const reading = await this.parts.open.document(sheaf, { timezone, signal });
      if (signal.aborted) return;
      fetched = this.#save(step, bytes, reading, id);
    } catch (error) {
      if (signal.aborted) return;
      fetched = lost(
        step,
        error instanceof ChannelError
          ? error.message + (error.fault === "refused" ? "" : " Send it again.")
          : explain(error),
      );
    }
    this.parts.steps.rewrite(step, fetched);
  }

  async #download(
    { channel, reference }: { channel: string; reference: string },
    signal: AbortSignal,
  ): Promise<Buffer> {
    const { channels, clock } = this.parts;
    // A request brings its files along.
    if (channel === API) return Buffer.from(reference, "base64");
    for (let tries = 1; ; tries++) {
      try {
        const bytes = await channels.get(channel)?.download?.(reference, signal);
        if (!bytes) throw new Problem("Its channel is switched off.");
        if (bytes.length > MAX_FILE_BYTES)
          throw new Problem(tooLarge(bytes.length, MAX_FILE_BYTES));
        return bytes;
      } catch (error) {
        const passing = error instanceof ChannelError && error.fault !== "refused";
        if (!passing || tries === TRIES || signal.aborted) throw error;
        await pause(
          clock,
          Math.min(error.retryAfter ?? backoff(tries, 8 * SECOND), 30 * SECOND),
          signal,
        );
      }
    }
  }

  /** The step's id is in the name, so a repeat after a crash lands on the same file and no other. */
  #save(step: Said & Step, bytes: Buffer, reading: Reading, person: string): Said {
    const { home, screening } = this.parts;
    const workspace = home.workspace(person);
    makeFolder(join(workspace, FOLDER), 0o700);
    const folder = join(realpathSync.native(workspace), FOLDER);
    if (realpathSync.native(folder) !== folder) {
      throw new Problem(
        `The ${FOLDER} folder in your workspace is a link. Remove it, then send the file again.`,
      );
    }
    const name = `${step.id}-${safeName(step.source?.name ?? "")}`;
    const keep = (as: string, content: Uint8Array) => {
      const path = join(folder, as);
      pinned(path, (held) => writeAtomically(held, content, 0o600));
      return { path, digest: fingerprint(content) };
    };
    const { what, words, scans = [], ...found } = accountOf(reading);
    const file = {
      ...({ state: "saved", ...keep(name, bytes), ...found } as const),
      scans: scans.map(({ type, bytes: picture }, index) => ({
        ...keep(`${name}.scan-${index + 1}.${basename(type)}`, picture),
        type,
      })),
    };
    const heading = `${what}, ${size(bytes.length)}, saved as ${FOLDER}/${name}`;
    const about = [heading, found.refusal, found.gaps].filter(Boolean).join(". ");
    return { ...step, text: `[${about}]\n${screening.hide(words ?? "")}`.trim(), file };
  }
}

function accountOf(reading: Reading) {
  if (reading.kind === "other") return { what: "A file that is not text" };
  if (reading.kind === "refused")
    return { what: "A file that can't be read", refusal: reading.why };
  if (reading.kind === "image") {
    const words = reading.text && `[OCR read this in it:]\n${reading.text}`;
    return { what: "An image", words, image: reading.type, spelledOut: Boolean(words) };
  }
  const { what, text: words, scans, gaps } = reading;
  return { what, words, scans, gaps, spelledOut: !reading.needsEyes };
}

function lost(step: Said, why: string): Said {
  return {
    ...step,
    text: "[This file could not be taken. They are told why.]",
    file: { state: "lost", why },
  };
}

export function tooLarge(bytes: number, limit: number): string {
  return `It is ${size(bytes)}, and I take up to ${size(limit)} here.`;
}
