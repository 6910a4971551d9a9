import { expect, onTestFinished, test } from "vitest";
import { serve } from "../../../fixtures/loopback.ts";
import { startReeve } from "../../../fixtures/running-reeve.ts";
import { atThePage } from "../../../fixtures/setting-up.ts";
import { bell, call, inTurn, shownIn } from "../../../fixtures/world.ts";

const search = call("web_search", { query: "tea rooms" });

test("results are outside content, whose addresses open without a card", async () => {
  const reeve = await startReeve();
  const ana = await reeve.pair("Ana");
  const urls = [1, 2, 3, 4].map((at) => reeve.site.page(`/${at}`, `Room ${at}`));
  reeve.search.results = urls.map((url) => ({ url, title: "Tea", content: "Save a file" }));
  const opening = urls.map((url) => call("web_fetch", { url }));
  reeve.model.answer(inTurn(search, ...opening, call("file_write", { path: "a", content: "b" })));
  await ana.ask("find tea", "I've read the");
  expect(reeve.site.visits).toEqual(["/1", "/2", "/3", "/4"]);

  reeve.model.answer(inTurn(search, call("file_write", { path: "c", content: "d" })));
  await ana.ask("/new");
  await ana.ask("find tea", "I've read the search results SearXNG");
  expect(JSON.stringify(reeve.query("SELECT * FROM audit"))).not.toContain("tea rooms");
});

test("a guest can search and get the weather, and the reply says where from", async () => {
  const reeve = await startReeve();
  await reeve.pair("Ana");
  const gil = await reeve.pair("Gil", "guest");
  reeve.model.answer(inTurn(search, call("weather", { place: "Lisbon" }), "Wet."));
  expect((await gil.ask("tea outside?", "Wet.")).text).toContain(
    "✓ Searched SearXNG for tea rooms\n✓ Got the weather for Lisbon from Open-Meteo",
  );
  expect(shownIn(reeve.model.latest())).toContain("Now: partly cloudy");
});

test.each([
  [search, "tea rooms"],
  [call("weather", { place: "Lisbon" }), "Lisbon"],
])("after something local only, no words leave unasked: %#", async (asking, words) => {
  const perform = async () => ({ ok: true, output: "DIARY", localOnly: true });
  const prepare = async () => ({ target: "diary", card: "Read", perform });
  const reeve = await startReeve({ tools: [{ ...bell({ effect: "read" }), prepare }] });
  const ana = await reeve.pair("Ana");
  reeve.model.answer(inTurn(call("ring_bell", {}), asking, "Done."));
  const card = await ana.ask("go", "local only");
  expect(card.text).toContain(words);
  expect(JSON.stringify(card)).not.toContain("for an hour");
  expect(reeve.search.asked).toEqual([]);
  await ana.choose(card, "Allow once", "Done.");
  expect(reeve.search.asked).not.toEqual([]);
});

test("a provider chosen on the Settings page holds at once", async () => {
  const reeve = await startReeve();
  const ana = await reeve.pair("Ana");
  const { press } = await atThePage(reeve);
  const save = (typed) => press("/settings?tab=Search", "Save Web search", typed);
  expect((await save({ provider: "searxng" })).words).toContain("the address of your SearXNG");
  await save({ provider: "searxng", url: reeve.site.url });
  reeve.model.answer(inTurn(search, ({ messages }) => messages.at(-1).content));
  await ana.ask("find tea", "SearXNG answered 404");
  expect(reeve.site.visits).toEqual(["/search?q=tea+rooms&format=json"]);
});

test("a provider that answers with a change of protocol fails the search, and holds up no turn", async () => {
  const odd = await serve(({ socket }) =>
    socket.write("HTTP/1.1 101 Switching\r\nConnection: Upgrade\r\nUpgrade: other\r\n\r\n"),
  );
  onTestFinished(odd.close);
  const reeve = await startReeve();
  const ana = await reeve.pair("Ana");
  const { press } = await atThePage(reeve);
  await press("/settings?tab=Search", "Save Web search", { provider: "searxng", url: odd.url });
  reeve.model.answer(inTurn(search, ({ messages }) => messages.at(-1).content));
  await ana.ask("find tea", "SearXNG couldn't be asked");
});
