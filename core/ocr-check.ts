/** The programs that read scans, for the reader of documents and for the doctor. */
import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

export const INSTALL = {
  tesseract: "`sudo apt install tesseract-ocr` or `brew install tesseract`",
  pdftoppm: "`sudo apt install poppler-utils` or `brew install poppler`",
};

export function pathTo(program: keyof typeof INSTALL, env: NodeJS.ProcessEnv): string | undefined {
  const folders = (env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return folders.map((folder) => join(folder, program)).find((path) => existsSync(path));
}
