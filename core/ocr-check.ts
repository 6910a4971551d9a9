/** The programs that read scans, for the reader of documents and for the doctor. */
import { programOn } from "./program-path.ts";

export const INSTALL = {
  tesseract: "`sudo apt install tesseract-ocr` or `brew install tesseract`",
  pdftoppm: "`sudo apt install poppler-utils` or `brew install poppler`",
};

export function pathTo(program: keyof typeof INSTALL, env: NodeJS.ProcessEnv): string | undefined {
  return programOn([program], env);
}
