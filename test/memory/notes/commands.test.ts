import { chmodSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { DAY } from "../../../core/clock.ts";
import { startHousehold } from "../../../fixtures/household.ts";

test("notes are written, linked, read, found and deleted with no model", async () => {
  const { reeve, ana, read } = await startHousehold();
  await ana.ask("/notes", "You have no notes yet");
  await ana.ask("/note call Rui at 10:30", "✓ Saved the note Inbox");
  await ana.ask("/note delete the old photos", "✓ Added to the note Inbox");
  await ana.ask("/note Trips/Porto: stay at the Ribeira, see [[inbox|my list]]", "Trips/Porto");
  await ana.ask("/note porto: pack boots", "Added to the note Trips/Porto");
  await ana.ask("/note 買い物：牛乳", "Saved the note 買い物");

  expect(read("notes/ana/Inbox.md")).toBe("- call Rui at 10:30\n- delete the old photos\n");
  expect(read("notes/ana/index.md")).toContain(
    "- [[Inbox]]: call Rui at 10:30\n- [[Trips/Porto]]: stay at the Ribeira",
  );
  expect(read("notes/ana/log.md")).toContain("- Mon 2 Mar 2026, 09:00: Ana saved [[Inbox]]\n");
  await ana.ask("/notes inbox", /call Rui.*Linked from Trips\/Porto/s);
  await ana.ask("/notes boots", "Trips/Porto: - pack boots");
  await ana.ask("/notes search 牛乳", "買い物");
  await ana.ask("/notes save-the-boots", "Trips/Porto: - stay at the Ribeira");
  await ana.ask("/notes delete Inbx", "Did you mean Inbox?");
  await ana.ask("/notes delete Inbox", "✓ Deleted the note Inbox");
  await ana.ask("/notes photos", "No note holds those words");
  expect(read("notes/ana/index.md")).not.toContain("[[Inbox]]");
  expect(reeve.model.requests).toEqual([]);
});

test("Undo works once, after a restart, for its owner, and never over a later edit", async () => {
  const { reeve, ana, read, put } = await startHousehold();
  const ben = await reeve.pair("Ben", "member");
  const first = await ana.ask("/note List: eggs", "Saved");
  const second = await ana.ask("/note List: milk", "Added");
  await reeve.delivered();
  await reeve.restart();
  const bens = await ben.ask("/notes undo", "no change to your notes");
  expect(await ben.pressData(bens, second.buttons[0].data)).toContain("already undone");
  expect(await ana.press(first, "Undo")).toContain("changed since then");
  await ana.choose(second, "Undo", "Restored the earlier note List");
  expect(read("notes/ana/List.md")).toBe("- eggs\n");
  expect(await ana.press(second, "Undo")).toContain("already undone");
  await ana.ask("/notes undo", "Removed the note List");
  expect(read("notes/ana/List.md")).toBeUndefined();

  const bytes = Buffer.from("\ufeffcafé\r\n", "utf16le");
  put("notes/ana/Old.md", bytes);
  await ana.ask("/notes delete old", "Deleted");
  await ana.ask("/notes undo", "Restored");
  expect(read("notes/ana/Old.md")).toBe(bytes.toString());
});

test("what Undo needs is dropped after a week", async () => {
  const { reeve, ana } = await startHousehold();
  await ana.ask("/note eggs", "Saved");
  await reeve.delivered();
  await reeve.restart(() => reeve.clock.advance(7 * DAY));
  await ana.ask("/notes undo", "no change to your notes");
  expect(reeve.query("SELECT * FROM note_changes")).toEqual([]);
});

test("a person's pages are theirs alone, and a shared page is shared only when named so", async () => {
  const { reeve, ana, read } = await startHousehold();
  const ben = await reeve.pair("Ben", "member");
  const gus = await reeve.pair("Gus", "guest");
  await ana.ask("/note Diary: the surprise is a kayak", "Saved");
  await ana.ask("/note shared/Wifi: the router is in the hall", "Saved the note shared/Wifi");
  expect((await ben.ask("/notes", "shared/Wifi")).text).not.toContain("Diary");
  await ben.ask("/notes kayak", "No note holds");
  await ben.ask("/notes delete ../ana/Diary", "no such page");
  await ben.ask("/notes router", "shared/Wifi: - the router");
  await ben.ask("/note Wifi: my own", "That is your own page. The household's is shared/Wifi");
  expect(read("notes/shared/Wifi.md")).not.toContain("my own");
  await gus.ask("/notes", "A guest can't use /notes");

  await ana.ask("/people approver me for Ben", "now approves");
  await ben.ask("/note shared/Wifi: changed", "Ana approves your changes");
  await ben.ask("/notes delete shared/Wifi", "Ana approves your changes");
});

test("a name that is no page's, a full page and a read-only one are refused with the reason", async () => {
  const { ana, at, put, read } = await startHousehold();
  for (const name of ["../ben/x", "/etc/x", ".git/config", "a|b", "a\\b", "a\u202eb"]) {
    await ana.ask(`/note ${name}: text`, "Name the page in plain words");
  }
  for (const name of ["index", "LOG.md", "staging/x", "shared/shared/x"]) {
    await ana.ask(`/note ${name}: text`, "Reeve keeps that name");
  }
  await ana.ask(`/note ${"語".repeat(70)}: text`, "too long for a page's name");
  expect(readdirSync(at("."))).not.toContain("notes");

  put("notes/ana/Full.md", "x".repeat(1024 * 1024));
  await ana.ask("/note Full: more", "A page holds up to 1 MB");
  put("notes/ana/Fixed.md", "so\n");
  chmodSync(at("notes/ana/Fixed.md"), 0o444);
  await ana.ask("/note Fixed: more", "read-only");
  expect(read("notes/ana/Fixed.md")).toBe("so\n");
});

test("a file that comes with a command is not dropped in silence", async () => {
  const { ana, read } = await startHousehold();
  const files = [{ name: "ticket.txt", type: "text/plain", data: Buffer.from("Seat 12") }];
  await ana.ask("/note Trip: the ticket", "Saved the note Trip", { files });
  await ana.sees(/didn't keep what you attached.*save this in my notes/s);
  expect(read("notes/ana/Trip.md")).toBe("- the ticket\n");
});
