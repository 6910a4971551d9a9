import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readUpload } from "../../adapters/outgoing.ts";
import { scratchFolder } from "../../fixtures/scratch.ts";

test("a file is given up if it is gone, and tried again if it only can't be read just now", async () => {
  const file = { name: "report.pdf", path: join(scratchFolder(), "report.pdf") };
  await expect(readUpload(file)).rejects.toMatchObject({ fault: "refused" });
  symlinkSync(file.path, file.path);
  await expect(readUpload(file)).rejects.toMatchObject({ fault: "failing" });
});
