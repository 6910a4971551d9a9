/** Draws a PDF's pages with Poppler, and reads the words in pictures with Tesseract. */
import { execFile } from "node:child_process";
import type { Picture } from "../../core/document.ts";
import { pathTo } from "../../core/ocr-check.ts";

/** The limit on processor seconds also ends a program that outlives a Reeve that was killed. */
const LIMITED = 'ulimit -t 120; ulimit -v 1500000; exec "$@"';
const MOST_PRINTED = 20 * 1024 * 1024;
const LONGEST_SIDE = "2400";
/** Each language slows it down, and some packages install them all. */
const MAX_LANGUAGES = 4;
/** Below this, a line is the grain of a photo and not writing. */
const LEAST_CONFIDENCE = 45;

export function ocrWith(env: NodeJS.ProcessEnv, signal: AbortSignal) {
  /** What it printed. Nothing, if it is missing, fails or is stopped. */
  function run(program: "tesseract" | "pdftoppm", args: string[], input?: Uint8Array) {
    const path = pathTo(program, env);
    return new Promise<Buffer | undefined>((resolve) => {
      if (!path || signal.aborted) return resolve(undefined);
      const options = {
        env: { TESSDATA_PREFIX: env.TESSDATA_PREFIX, OMP_THREAD_LIMIT: "1" },
        encoding: "buffer",
        maxBuffer: MOST_PRINTED,
        killSignal: "SIGKILL",
      } as const;
      const child = execFile(
        "/bin/sh",
        ["-c", LIMITED, "sh", path, ...args],
        options,
        (error, printed) => {
          signal.removeEventListener("abort", stop);
          resolve(error ? undefined : printed);
        },
      );
      const stop = () => child.kill("SIGKILL");
      signal.addEventListener("abort", stop);
      child.stdin?.on("error", () => {}).end(input);
    });
  }

  async function languages(): Promise<string> {
    const listed = String((await run("tesseract", ["--list-langs"])) ?? "").split("\n");
    const names = listed.filter((name) => /^\w+$/.test(name) && !/^(osd|snum|equ)$/.test(name));
    return names.length > 0 && names.length <= MAX_LANGUAGES ? names.join("+") : "eng";
  }

  return {
    async draw(pdf: Uint8Array, page: number): Promise<Picture | undefined> {
      const pages = ["-f", String(page), "-l", String(page)];
      const bytes = await run("pdftoppm", [...pages, "-scale-to", LONGEST_SIDE, "-jpeg", "-"], pdf);
      return bytes?.length ? { type: "image/jpeg", bytes } : undefined;
    },

    /** Give it only what is known to be a picture: it takes anything else for a list of paths. */
    async wordsIn(picture: Uint8Array): Promise<string[] | undefined> {
      // Mode 1 turns a page that lies on its side.
      const args = ["stdin", "stdout", "-l", await languages(), "--psm", "1", "tsv"];
      const table = await run("tesseract", args, picture);
      return table && pagesIn(table.toString());
    },
  };
}

/** Each row of the table is a page, a block, a paragraph, a line or a word, by its first cell. */
function pagesIn(table: string): string[] {
  const pages: { words: string[]; confidence: number }[][] = [];
  for (const row of table.split("\n")) {
    const { 0: level, 10: confidence, 11: word = "" } = row.split("\t");
    if (level === "1") pages.push([]);
    if (level === "4") pages.at(-1)?.push({ words: [], confidence: 0 });
    const line = pages.at(-1)?.at(-1);
    if (level !== "5" || !line || !word.trim()) continue;
    line.words.push(word);
    line.confidence += Number(confidence);
  }
  return pages.map((lines) =>
    lines
      .filter(({ words, confidence }) => confidence / words.length >= LEAST_CONFIDENCE)
      .map(({ words }) => words.join(" "))
      .join("\n"),
  );
}

export type Ocr = ReturnType<typeof ocrWith>;
