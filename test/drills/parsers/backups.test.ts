import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { create } from "tar";
import { expect, test } from "vitest";
import { unpack } from "../../../admin/backup/archive.ts";
import { DATABASE, FORMAT, MANIFEST } from "../../../admin/backup/contents.ts";
import { scratchFolder } from "../../../fixtures/scratch.ts";
import { always, outcomeOf } from "./property.ts";
import { anyText, damaged, misshapen } from "./texts.ts";

const manifest = fc.record({
  format: fc.constant(FORMAT),
  version: fc.integer({ min: 1, max: 500 }),
  takenAt: fc.nat().map((seconds) => new Date(seconds * 1000).toISOString()),
  root: anyText.map((name) => `/${name}`),
  files: fc.constant(1),
  lacks: fc.array(anyText, { maxLength: 2 }),
});

/** Reads an archive of one file under a manifest with this text. */
function unpacked(scratch, text) {
  const cwd = mkdtempSync(join(scratch, "from-"));
  writeFileSync(join(cwd, MANIFEST), text);
  writeFileSync(join(cwd, DATABASE), "");
  const file = join(cwd, "backup");
  writeFileSync(file, gzipSync(create({ cwd, sync: true }, [MANIFEST, DATABASE]).read()));
  return outcomeOf(() => unpack({ file }, mkdtempSync(join(scratch, "to-"))));
}

test("a manifest is read as it was written", () => {
  const scratch = scratchFolder();
  return always(15, manifest, async (written) => {
    expect(await unpacked(scratch, JSON.stringify(written))).toEqual({ value: written });
  })();
});

test("a misshapen or damaged manifest is refused with a reason, unless it still fits its archive", () => {
  const scratch = scratchFolder();
  const spoilt = fc.oneof(
    misshapen(manifest).map(JSON.stringify),
    damaged(manifest.map(JSON.stringify)),
  );
  return always(40, spoilt, async (text) => {
    const { value, problem } = await unpacked(scratch, text);
    if (problem) return expect(problem).toMatch(/is damaged|newer/);
    expect(value).toMatchObject({ format: FORMAT, files: 1, lacks: expect.any(Array) });
    expect(Date.parse(value.takenAt)).not.toBeNaN();
  })();
});

test("a manifest whose format is no number is damaged", async () => {
  const { problem } = await unpacked(scratchFolder(), '{"format": {"toString": 1}}');
  expect(problem).toMatch(/is damaged/);
});
