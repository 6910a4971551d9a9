import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { WorkingCopy } from "../../../automation/projects/copy.ts";
import { scratchFolder } from "../../../fixtures/scratch.ts";
import { always } from "./property.ts";
import { oneOf, soup } from "./texts.ts";

const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
const ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };

const name = soup("\t", "\n", "3\t4\t", " => ").map((text) => `${text.replace(/[\0/\\]/g, "")}z`);
const file = fc.record({ name, lines: fc.nat(12), binary: oneOf(false, false, true) });
const files = fc.uniqueArray(file, { selector: (each) => each.name, size: "max", maxLength: 12 });

test("the files and lines that git counts are read back exactly, whatever the files are called", () => {
  const scratch = scratchFolder();
  return always(8, files, async (all) => {
    const folder = mkdtempSync(join(scratch, "task-"));
    const [tree, record] = [join(folder, "tree"), join(folder, "record")];
    mkdirSync(tree);
    for (const { name, lines, binary } of all)
      writeFileSync(join(tree, name), binary ? "\0\n" : "line\n".repeat(lines));
    const git = (...words) => execFileSync("git", words, { cwd: tree, env: ENV });
    git("init", "-q", "--template=", "--object-format=sha1");
    git("add", "-A");
    // What the script leaves in the record, made here without the sandbox that it runs in.
    mkdirSync(record);
    const numbers = git("diff-index", "--cached", "-z", "--numstat", EMPTY_TREE);
    for (const [name, bytes] of Object.entries({ numbers, opened: "", patch: "" }))
      writeFileSync(join(record, name), bytes);
    const sandbox = { git: async () => "reeve/task-1 abc123 \n" };
    const copy = new WorkingCopy(sandbox, { folder, ground: { holds: "folder" } });

    const changes = await copy.record("Work");
    expect(changes.files.toSorted()).toEqual(all.map((each) => each.name).sort());
    const added = all.reduce((sum, { lines, binary }) => sum + (binary ? 0 : lines), 0);
    expect(changes).toMatchObject({ added, removed: 0, commit: "abc123", base: undefined });
  })();
});
