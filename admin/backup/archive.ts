/** The archive: a gzipped tar of files and folders alone, sealed if there is a passphrase. */
import fs from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { constants, createGunzip, createGzip, gunzipSync } from "node:zlib";
import { Pack, type ReadEntry, UnpackSync } from "tar";
import { reveal } from "../../core/markdown.ts";
import { codeOf, messageOf, Problem } from "../../core/problem.ts";
import { shorten } from "../../core/words.ts";
import { belongs, FORMAT, MANIFEST, type Manifest, manifestSchema } from "./contents.ts";
import { HEADER_BYTES, MARK, NEWER, sealing, unsealing, WrongPassphrase } from "./seal.ts";

const HEAD_BYTES = 4096;
const MOST_MANIFEST_BYTES = 64 * 1024;
/** The machine's fault, and not the archive's. */
const DISK_FAULT = /^E(NOSPC|DQUOT|ROFS|ACCES|PERM|MFILE)$/;

export interface Archive {
  readonly file: string;
  readonly passphrase?: string;
}

/** Judged by how the file begins. */
export function kindOf(file: string): "plain" | "sealed" | undefined {
  const head = headOf(file);
  if (head.subarray(0, MARK.length).equals(MARK)) return "sealed";
  try {
    const start = gunzipSync(head, { finishFlush: constants.Z_SYNC_FLUSH });
    return start.subarray(0, 512).includes(MANIFEST) ? "plain" : undefined;
  } catch {
    return undefined;
  }
}

/** Of a sealed archive. Whatever else is wrong with it is left for `unpack` to say. */
export function isWrongPassphrase(file: string, passphrase: string): boolean {
  try {
    unsealing(file, headOf(file), passphrase);
    return false;
  } catch (error) {
    return error instanceof WrongPassphrase;
  }
}

export async function pack(folder: string, { file, passphrase }: Archive, signal?: AbortSignal) {
  const tar = new Pack({ cwd: folder, strict: true });
  const others = fs.readdirSync(folder).filter((name) => name !== MANIFEST);
  for (const name of [MANIFEST, ...others]) tar.add(name);
  const seal = passphrase ? sealing(passphrase) : (plain: AsyncIterable<Buffer>) => plain;
  const output = fs.createWriteStream(file, { flags: "wx", mode: 0o600, flush: true });
  await pipeline(tar.end(), createGzip(), seal, output, { signal });
}

/** Fills an empty folder, and writes nowhere else. It is read to the end, where its checksum is. */
export async function unpack(
  archive: Archive,
  folder: string,
  signal?: AbortSignal,
): Promise<Manifest> {
  const { file, passphrase } = archive;
  const { bavail, bsize } = fs.statfsSync(folder);
  let room = bavail * bsize;
  let files = -1;
  let fault: unknown;
  let stray: string | undefined;
  const filter = (path: string, { type, size }: ReadEntry) => {
    room -= size;
    if (room < 0) fault ??= new Problem(`The disk has no room to unpack ${file}. Free some space.`);
    const fits = path !== MANIFEST || size <= MOST_MANIFEST_BYTES;
    if (!fits || !belongs(path) || (type !== "File" && type !== "Directory")) stray ??= path;
    if (type === "File") files++;
    return !fault && stray === undefined;
  };
  const tar = new UnpackSync({
    cwd: folder,
    strict: true,
    preserveOwner: false,
    filter: (path, entry) => filter(path, entry as ReadEntry),
  });
  tar.on("error", (error: unknown) => {
    fault ??= error;
  });
  const extract = async (chunks: AsyncIterable<Buffer>) => {
    for await (const chunk of chunks) {
      // Damage can garble a name too, and only the checksum at the end tells which it is.
      if (stray === undefined) tar.write(chunk);
      else room -= chunk.length;
      if (stray === undefined ? fault : room < 0) return;
    }
    if (stray === undefined) tar.end();
  };
  try {
    const sealed = kindOf(file) === "sealed";
    const open = sealed
      ? unsealing(file, headOf(file), passphrase ?? "")
      : (plain: AsyncIterable<Buffer>) => plain;
    const input = fs.createReadStream(file, { start: sealed ? HEADER_BYTES : 0 });
    await pipeline(input, open, createGunzip(), extract, { signal });
  } catch (error) {
    fault ??= error;
    if (room >= 0) stray = undefined;
  }
  signal?.throwIfAborted();
  if (fault instanceof Problem || DISK_FAULT.test(codeOf(fault) ?? "")) throw fault;
  const said = manifestIn(folder);
  // A later format may hold what this one would refuse.
  if (typeof said?.format === "number" && said.format > FORMAT)
    throw new Problem(`${file} ${NEWER}`);
  if (stray !== undefined) {
    const name = reveal(shorten(stray, 100));
    throw new Problem(
      `${file} holds ${name}, which is a link or lies outside Reeve's data. No backup of Reeve's does, so use another.`,
    );
  }
  if (fault) throw damaged(file, messageOf(fault));
  const manifest = manifestSchema.safeParse(said).data;
  if (manifest?.files !== files) throw damaged(file, "it doesn't hold the files that it should");
  return manifest;
}

export function damaged(file: string, why: string): Problem {
  return new Problem(`${file} is damaged (${why}). Use another copy, or an earlier backup.`);
}

function manifestIn(folder: string): Partial<Manifest> | undefined {
  try {
    return JSON.parse(fs.readFileSync(join(folder, MANIFEST), "utf8"));
  } catch {
    return undefined;
  }
}

function headOf(file: string): Buffer {
  const head = Buffer.alloc(HEAD_BYTES);
  const descriptor = fs.openSync(file, "r");
  try {
    return head.subarray(0, fs.readSync(descriptor, head));
  } finally {
    fs.closeSync(descriptor);
  }
}
