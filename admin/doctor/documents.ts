/** Documents that hold text need no program, so nothing here is a fault. */
import { INSTALL, pathTo } from "../../core/ocr-check.ts";
import { type Check, ok, warning } from "./check.ts";

const WITHOUT = [
  ["tesseract", "Without Tesseract, only a model that can see reads scans and photos"],
  ["pdftoppm", "Without Poppler, the pages of some scanned PDFs can't be read"],
] as const;

export const documents: Check = {
  name: "Documents",
  look({ env }) {
    const wants = WITHOUT.filter(([program]) => !pathTo(program, env)).map(
      ([program, loss]) => `${loss}: ${INSTALL[program]}.`,
    );
    return [
      wants.length > 0
        ? warning(wants.join(" "))
        : ok("Tesseract and Poppler are there for scans."),
    ];
  },
};
