/** Reading and changing one file of a copy, in which a worker may have planted links. */
import { isAbsolute, sep } from "node:path";
import { charsetOf, decodeAs, decodeText, isBinary } from "../../core/decode.ts";
import { explained, readBytes, writeAtomically } from "../../core/disk.ts";
import { ifThere, pinned } from "../../core/held-folder.ts";
import { Problem } from "../../core/problem.ts";
import { isWithin, realPath } from "../../core/real-path.ts";
import { encode } from "../files/append.ts";
import { WORKSPACE } from "../shell/view.ts";

const NO_FILE = "There is no such file. Find it with code_search, or with code_run and ls.";

export function readIn(tree: string, written: string): string {
  return withFile(tree, written, (_path, bytes) => {
    if (!bytes) throw new Problem(NO_FILE);
    return decodeText(bytes);
  });
}

/** Every byte beyond the replaced text stays as it is, and so do the file's line endings. */
export function editIn(tree: string, written: string, old: string, replacement: string): void {
  withFile(tree, written, (path, bytes) => {
    if (old && !bytes) throw new Problem(NO_FILE);
    if (!old && bytes?.length) throw new Problem("That file exists. Give the text to replace.");
    const after = old && bytes ? replaced(bytes, old, replacement) : Buffer.from(replacement);
    pinned(path, (held) => writeAtomically(held, after), 0o777);
  });
}

function replaced(bytes: Buffer, old: string, replacement: string): Buffer {
  const charset = charsetOf(bytes);
  const ending = /\r\n?|\n/.exec(decodeAs(bytes, charset))?.[0] ?? "\n";
  const spelt = (text: string) => encode(text.replace(/\r\n?|\n/g, ending), charset);
  const sought = [spelt(old), encode(old, charset)]
    .map((each) => Buffer.from(each))
    .find((each) => bytes.includes(each));
  if (!sought)
    throw new Problem("That text isn't in the file. Read it, and copy the text exactly.");
  const at = bytes.indexOf(sought);
  if (bytes.includes(sought, at + 1))
    throw new Problem("That text is in the file more than once. Give more of the lines around it.");
  const rest = bytes.subarray(at + sought.length);
  return Buffer.concat([bytes.subarray(0, at), spelt(replacement), rest]);
}

function withFile<Value>(
  tree: string,
  written: string,
  use: (path: string, bytes: Buffer | undefined) => Value,
): Value {
  const inside = isWithin(WORKSPACE, written) ? `.${written.slice(WORKSPACE.length)}` : written;
  const { path, resolved } = realPath(tree + sep + inside);
  if (isAbsolute(inside) || !resolved || !isWithin(tree, path) || path === tree)
    throw new Problem("Give the path of a file within the project, such as src/main.js.");
  return explained(() => {
    const bytes = ifThere(path, readBytes);
    if (bytes && isBinary(bytes)) throw new Problem("That file isn't text.");
    return use(path, bytes);
  });
}
