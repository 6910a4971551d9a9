import { chmodSync, readdirSync, readFileSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MAX_FILE_BYTES } from "../../../core/channel.ts";
import { DAY } from "../../../core/clock.ts";
import { MAX_TEXT_BYTES } from "../../../core/disk.ts";
import { household } from "./household.ts";

const refused = (reason) => ({ ok: false, output: expect.stringContaining(reason) });

test("a file is saved only when the action is performed, and reads back as outside", async () => {
  const { ana, at } = household();
  const action = await ana.plan("reports/summary.md", "Olá\n```");
  expect(action).toMatchObject({
    target: at("reports/summary.md"),
    effect: "write",
    card: "Create `reports/summary.md` in your workspace:\n\n````\nOlá\n```\n````",
    scope: { target: at("reports"), name: "workspace/reports" },
  });
  expect(readdirSync(at("."))).toEqual([]);
  expect((await action.perform()).receipt).toBe("Saved `reports/summary.md` (8 bytes)");
  expect(await ana.read("reports/summary.md")).toEqual({
    ok: true,
    output: { source: { kind: "file", name: "reports/summary.md" }, content: "Olá\n```" },
  });
});

test("the card tells replacing from appending, and its state follows the file", async () => {
  const { ana, put, at } = household();
  put("a.txt");
  const replacing = await ana.plan("a.txt");
  expect(replacing.card).toMatch(/^Replace `a.txt` in your workspace \(now 3 bytes\)/);
  expect(replacing.scope.name).toBe("your workspace");
  expect((await ana.plan("a.txt", "new", true)).card).toMatch(/^Append to `a.txt`/);
  put("a.txt", "edited");
  expect((await ana.plan("a.txt")).state).not.toBe(replacing.state);
  expect(await replacing.perform()).toEqual(refused("nothing was saved"));
  expect(readFileSync(at("a.txt"), "utf8")).toBe("edited");
});

test("a replaced file keeps its mode, and a read-only one is left alone", async () => {
  const { ana, put, at } = household();
  chmodSync(put("run.sh"), 0o750);
  await ana.write("run.sh");
  expect(statSync(at("run.sh")).mode & 0o777).toBe(0o750);
  expect(readdirSync(at("."))).toEqual(["run.sh"]);
  chmodSync(at("run.sh"), 0o444);
  expect(await ana.plan("run.sh")).toEqual(refused("read-only"));
});

const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const windows = (text) => Buffer.from(text.replaceAll("€", "\x80"), "latin1");

test.each([
  ["UTF-8 with a mark", (text) => Buffer.from(`\ufeff${text}`)],
  ["UTF-16LE", utf16],
  ["UTF-16BE", (text) => utf16(text).swap16()],
  ["Windows-1252", windows],
])("a %s file with CRLF reads cleanly, and keeps its form when added to", async (_name, encode) => {
  const { ana, put, at } = household();
  put("list.txt", encode("café\r\nchá"));
  await ana.write("list.txt", "pão 2 €\n", true);
  expect(readFileSync(at("list.txt"))).toEqual(encode("café\r\nchá\r\npão 2 €\r\n"));
  expect((await ana.read("list.txt")).output.content).toBe("café\nchá\npão 2 €\n");
});

test("an append that would damage the file is refused", async () => {
  const { ana, put } = household();
  expect(await ana.plan(put("a", windows("café")), "茶", true)).toEqual(refused("older encoding"));
  expect(await ana.plan(put("b", Buffer.alloc(9)), "x", true)).toEqual(refused("isn't text"));
});

test("what cannot be read or written gets a clear message", async () => {
  const { ana, put } = household();
  truncateSync(put("huge.log"), MAX_TEXT_BYTES + 1);
  put("full.log", "a".repeat(MAX_TEXT_BYTES));
  truncateSync(put("huge.pdf"), MAX_FILE_BYTES + 1);
  put("folder/program", Buffer.from("\x7fELF\x02\x01\x01\0\0\0", "latin1"));
  expect(await ana.read("huge.pdf")).toEqual(refused("over 25 MB"));
  expect(await ana.read("folder/program")).toEqual(refused("isn't text"));
  expect(await ana.read("absent.txt")).toEqual(refused("no such file"));
  expect(await ana.read("folder")).toEqual(refused("Use file_list"));
  expect(await ana.list("huge.log")).toEqual(refused("Use file_read"));
  expect(await ana.list("absent")).toEqual(refused("no such folder"));
  expect(await ana.plan("huge.log")).toEqual(refused("over 10 MB"));
  expect(await ana.plan("full.log", "a", true)).toEqual(refused("past 10 MB"));
  expect(await ana.plan("a.txt", "a".repeat(1_000_001))).toEqual(refused("at most 1,000,000"));
  for (const path of ["", "folder", "new/"]) {
    expect(await ana.plan(path)).toEqual(refused("Give a file name"));
  }
  expect((await ana.read("full.log")).output.content).toMatch(/^\[Cut: /);
});

test("a listing is outside content, one name a line", async () => {
  const { ana, as, put } = household();
  put("b\nc.txt");
  put("a/inner.txt");
  expect((await ana.list()).output).toEqual({
    source: { kind: "folder", name: "your workspace" },
    content: "a/\nb\\nc.txt (3 bytes)",
  });
  expect(await as("ben", "member").list()).toEqual({ ok: true, output: "The folder is empty." });
});

test("after a restart, Undo restores the exact bytes and removes what was created", async () => {
  const { ana, as, put, at } = household();
  put("a.txt", utf16("old"));
  const [replaced, created] = [await ana.write("a.txt"), await ana.write("x/y/b.txt")];
  const restarted = as("ana", "owner");
  expect(restarted.undo(replaced)).toBe("Restored the earlier `a.txt`");
  expect(restarted.undo(created)).toBe("Removed `x/y/b.txt`");
  expect(readFileSync(at("a.txt"))).toEqual(utf16("old"));
  expect(readdirSync(at("."))).toEqual(["a.txt"]);
  expect(() => restarted.undo(replaced)).toThrow("already undone");
});

test("Undo refuses a file that has changed, until the later change is undone", async () => {
  const { ana, put, at } = household();
  put("a.txt", "");
  const [first, second] = [await ana.write("a.txt", "1"), await ana.write("a.txt", "2", true)];
  expect(() => ana.undo(first)).toThrow("has changed since");
  ana.undo(second);
  ana.undo(first);
  expect(readFileSync(at("a.txt"), "utf8")).toBe("");
});

test("Undo is the writer's alone, and lasts seven days", async () => {
  const { ana, as, clock, home, at } = household();
  const [first, second] = [await ana.write("a.txt"), await ana.write("b.txt")];
  expect(() => as("ben", "owner").undo(first)).toThrow("already undone");
  clock.advance(7 * DAY);
  ana.undo(first);
  clock.advance(1);
  expect(() => ana.undo(second)).toThrow("7 days");
  expect(readdirSync(join(home.root, "undo"))).toEqual([]);
  expect(readdirSync(at("."))).toEqual(["b.txt"]);
});
