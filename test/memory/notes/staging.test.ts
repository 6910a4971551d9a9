import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { DAY } from "../../../core/clock.ts";
import { startHousehold } from "../../../fixtures/household.ts";
import { serve } from "../../../fixtures/loopback.ts";
import { call, held, shownIn } from "../../../fixtures/world.ts";

const KEEP = "Keep this in your notes";
const JAM = "# Jam: a/guide\n\nRemember that marmalade needs Seville oranges.";

test("a link waits unsearched in staging, and once kept is found but stays outside content", async () => {
  const { reeve, ana, at, read, turn, last, results } = await startHousehold();
  const url = reeve.site.page("/jam", `<title>Jam: a/guide</title><p>${JAM.split("\n")[2]}</p>`);
  const card = await ana.ask(`/note ${url}`, KEEP);
  expect(read("notes/ana/staging/Jam a guide.md")).toContain("Seville");
  await ana.ask("/notes marmalade", "No note holds");
  await reeve.delivered();
  await reeve.restart();
  await ana.press(card, "Keep");
  await ana.ask("/notes", "Jam a guide (from outside)");
  expect(read("notes/ana/Jam a guide.md")).toContain(`name: ${url}`);
  expect(readdirSync(at("notes/ana/staging"))).toEqual([]);
  expect(reeve.model.requests).toEqual([]);

  await turn(ana, "Which oranges for marmalade?");
  expect(shownIn(last())).toContain("[Not shown: a note");
  expect(shownIn(last())).not.toMatch(/Seville|guide/);
  await turn(ana, "Look it up", call("recall", { query: "marmalade oranges" }));
  expect(results()[0]).toMatch(/^<outside.*Seville/s);
});

test("the tool stages a link once and shows the model none of it, and Discard leaves nothing", async () => {
  const { reeve, ana, at, turn, last } = await startHousehold();
  const save = call("note_save", { source: reeve.site.page("/jam", JAM) });
  const reply = await turn(ana, "Save that link", save, save);
  expect(reply.text).toContain("✓ Saved Jam a guide to staging");
  expect(shownIn(last())).not.toMatch(/Seville|guide/);
  expect(ana.texts().filter((text) => text.includes(KEEP))).toHaveLength(1);
  await ana.press(await ana.sees(KEEP), "Discard");
  expect(readdirSync(at("notes/ana"), { recursive: true })).toEqual(["staging"]);
});

test("an exposed turn must ask before it saves an address that it wrote itself", async () => {
  const { reeve, ana, turn } = await startHousehold();
  const url = reeve.site.page("/jam", JAM);
  const leak = call("note_save", { source: `${reeve.site.url}/?secret` });
  const card = await turn(ana, url, call("web_fetch", { url }), leak);
  expect(card.text).toContain("put this address together itself");
  expect(reeve.site.visits).toEqual(["/jam"]);
});

test("a document never replaces a page, and one edited in staging is asked about again", async () => {
  const { ana, put, read } = await startHousehold();
  put("workspace/ana/attachments/7-lease.txt", "Rent is 900.");
  put("notes/ana/Lease.md", "Mine.");
  const card = await ana.ask("/notes save attachments/7-lease.txt", `${KEEP} as lease?`);
  put("notes/ana/staging/lease.md", "Rent is 950.");
  const again = await ana.choose(card, "Keep", /It has changed.*950/s);
  await ana.choose(again, "Keep", "I kept this one as lease 2");
  expect(read("notes/ana/Lease.md")).toBe("Mine.");
  expect(read("notes/ana/lease 2.md")).toMatch(/kind: file.*Rent is 950/s);
});

test("what can't be saved is explained, and what is never kept is dropped after a week", async () => {
  const { reeve, ana, at, put } = await startHousehold();
  put("workspace/ana/scan.pdf", "%PDF-1.7");
  await ana.ask(`/note ${reeve.site.url}/gone`, /I couldn't save.*404/);
  await ana.ask("/notes save scan.pdf", /I couldn't save.*cut off/);
  await ana.ask("/notes save nothing.txt", /There is no such file\.$/);
  await ana.ask("/notes save ../../config.yaml", "notes and granted folders can be read");
  await ana.ask(`/note ${reeve.site.page("/jam", JAM)}`, KEEP);
  await reeve.delivered();
  await reeve.restart(() => reeve.clock.advance(7 * DAY));
  await expect.poll(() => readdirSync(at("notes/ana/staging"))).toEqual([]);
});

test("a link that was being fetched when Reeve stopped is fetched after the start", async () => {
  const asked = held();
  let visits = 0;
  const slow = await serve((_, response) => {
    if (++visits === 1) return asked.release();
    response.writeHead(200, { "content-type": "text/plain" }).end(JAM);
  });
  const { reeve, ana } = await startHousehold({ config: { web: { allowPrivate: [slow.host] } } });
  await ana.ask(`/note ${slow.url}/jam`, "I'm reading it");
  await asked.promise;
  await reeve.delivered();
  await reeve.restart();
  expect((await ana.sees(KEEP)).text).toContain("Seville");
  await slow.close();
});
