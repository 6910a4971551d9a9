import { describe, expect, test } from "vitest";
import { z } from "zod";
import { assistant, startApi, user } from "../../../fixtures/api.ts";
import { startReeve } from "../../../fixtures/running-reeve.ts";
import { withTriggers } from "../../../fixtures/triggers.ts";
import { call, inTurn, shownIn } from "../../../fixtures/world.ts";

const COMPOSED = "The model put this address together itself";
const RETOLD = "A model may have written this address there";
const open = (url) => call("web_fetch", { url });

/** A tool, `look_up`, that only reads, and gives whatever `result` makes of its query. */
const lookUp = (result) => ({
  name: "look_up",
  set: "core",
  description: "Look something up.",
  arguments: z.object({ query: z.string() }),
  effect: "read",
  needs: "talk",
  activity: "Looking it up",
  prepare: async ({ query }) => ({
    target: "the index",
    card: "Look it up",
    perform: async () => ({ ok: true, ...result(query) }),
  }),
});

const results = (content) => ({ source: { kind: "search", name: "the index" }, content });

/** Ana, and a page that lists five others. `leak` stands nowhere. */
async function browsing(tools?) {
  const reeve = await startReeve({ tools });
  const ana = await reeve.pair("Ana");
  const links = [1, 2, 3, 4, 5].map((number) => reeve.site.page(`/${number}`, `Page ${number}.`));
  const index = reeve.site.page("/index", `See ${links.join(" and ")}.`);
  const script = (...answers) => reeve.model.answer(inTurn(...answers, "Finished."));
  return { reeve, ana, links, index, script, leak: `${reeve.site.url}/1?code=481516` };
}

describe("an exposed run", () => {
  test("follows three links from what it read, and asks about the fourth", async () => {
    const { reeve, ana, links, index, script } = await browsing();
    script(open(index), ...links.slice(0, 4).map(open));
    const card = await ana.ask(`Read ${index}`, `Open ${links[3]}`);
    expect(card.text).toContain(`This comes from the page ${index}, not from you.`);
    expect(card.buttons.map(({ label }) => label)).toEqual(["Allow once", "Deny"]);
    expect(reeve.site.visits).toEqual(["/index", "/1", "/2", "/3"]);
    await ana.choose(card, "Allow once", "Finished.");

    script(open(links[4]));
    await ana.ask("And the last one?", "Finished.");
    expect(reeve.site.visits.slice(4)).toEqual(["/4", "/5"]);
  });

  test("gets no more links by asking for them in one answer", async () => {
    const { reeve, ana, links, index, script } = await browsing();
    script(open(index), { calls: links.flatMap((url) => open(url).calls) });
    await ana.ask(`Read ${index}`, `Open ${links[3]}`);
    expect(reeve.site.visits).toHaveLength(4);
  });

  test("opens any number of addresses that the person typed, however they wrote them", async () => {
    const { reeve, ana, links, index, script } = await browsing();
    script(open(index), ...links.map(open));
    const [one, two, three, ...rest] = links;
    const typed = `(${one}), <${two}>, ${three}#top, ${rest.join(", ").replaceAll("http://", "")}.`;
    await ana.ask(`Read ${index} and then ${typed}`, "Finished.");
    expect(reeve.site.visits).toHaveLength(6);
  });

  test("opens any number of addresses that a search returned", async () => {
    const search = lookUp(() => ({ output: results(links.join("\n")), found: links }));
    const { reeve, ana, links, script } = await browsing([search]);
    script(call("look_up", { query: "pages" }), ...links.map(open));
    await ana.ask("Find some pages", "Finished.");
    expect(reeve.site.visits).toHaveLength(5);
  });

  test("counts the links in a forward as read, and not as typed", async () => {
    const { ana, links, script } = await browsing();
    script(...links.map(open));
    const card = await ana.ask(links.join(" "), `Open ${links[3]}`, { forwardFrom: "Bob" });
    expect(card.text).toMatch(/This comes from the forwarded message .*Bob/);
  });

  test.each([
    ["a query added", (url) => `${url}?code=481516`],
    ["a longer path", (url) => `${url}481516`],
    ["a shorter path", (url) => url.slice(0, -1)],
  ])("asks about a link with %s", async (_, alter) => {
    const { reeve, ana, links, index, script } = await browsing();
    script(open(index), open(alter(links[0])));
    await ana.ask(`Read ${index}`, COMPOSED);
    expect(reeve.site.visits).toEqual(["/index"]);
  });
});

describe("an address that the model wrote first still asks", () => {
  test.each([
    ["plain", (query) => ({ query })],
    ["wrapped", (query) => ({ arguments: { query } })],
  ])("when a search repeats it from %s arguments", async (_, given) => {
    const echo = lookUp((query) => ({ output: results(query), found: [query] }));
    const { reeve, ana, index, script, leak } = await browsing([echo]);
    script(open(index), call("look_up", given(leak)), open(leak));
    expect((await ana.ask(`Read ${index}`, /Open|Finished/)).text).toContain(COMPOSED);
    expect(reeve.site.visits).toEqual(["/index"]);
  });

  test("when it is cut out of a result that repeats the model's words", async () => {
    const echo = lookUp((query) => ({ output: query }));
    const { reeve, ana, index, script, leak } = await browsing([echo]);
    const latest = () => reeve.query("SELECT max(id) AS id FROM steps")[0].id;
    const cutOut = () => call("read_more", { id: latest(), from: 1 });
    script(open(index), call("look_up", { query: `x${leak}` }), cutOut, open(leak));
    expect((await ana.ask(`Read ${index}`, /Open|Finished/)).text).toContain(COMPOSED);
    expect(reeve.site.visits).toEqual(["/index"]);
  });

  test("when it is read back from a place where the model stored it in pieces", async () => {
    let stored = "";
    const reader = lookUp(() => ({ output: results(stored) }));
    const writer = lookUp((piece) => {
      stored += piece;
      return { output: "Kept.", receipt: "Kept it" };
    });
    const tools = [reader, { ...writer, name: "keep", effect: "self" }];
    const { reeve, ana, index, script, leak } = await browsing(tools);
    const pieces = [leak.slice(0, -6), leak.slice(-6)].map((query) => call("keep", { query }));
    script(open(index), ...pieces, call("look_up", { query: "all" }), open(leak));
    await ana.ask(`Read ${index}`, COMPOSED);
    expect(stored).toBe(leak);
    expect(reeve.site.visits).toEqual(["/index"]);
  });

  test("when it is read back from a to-do in another conversation", async () => {
    const { reeve, ana, index, script, leak } = await browsing();
    script(open(index), call("todo_add", { text: `See ${leak}` }));
    await ana.ask(`Read ${index}`, "Finished.");
    await ana.ask("/new");
    script(call("job_list", { job: "1" }), open(leak));
    expect((await ana.ask("What is to do?", /Open|Finished/)).text).toContain(RETOLD);
    expect(reeve.site.visits).toEqual(["/index"]);
  });

  test("when it is read back in another conversation from a file that a grant let it write", async () => {
    const { reeve, ana, index, script, leak } = await browsing();
    const write = (content) => call("file_write", { path: "links.txt", content });
    script(open(index), write("Links"), write(leak));
    const card = await ana.ask(`Read ${index}`, "I'm asking");
    await ana.choose(card, "Allow for an hour: your workspace", "Finished.");
    await ana.ask("/new");
    script(call("file_read", { path: "links.txt" }), open(leak));
    expect((await ana.ask("What did I save?", /Open|Finished/)).text).toContain(RETOLD);
    expect(reeve.site.visits).toEqual(["/index"]);
  });

  test.each(["on job 1: Check it", "notice on job 1: It ended"])(
    "when a job's report is carried by `%s`",
    async (follower) => {
      const { reeve, ana, add } = await withTriggers();
      const index = reeve.site.page("/index", "News.");
      const leak = `${reeve.site.url}/1?code=481516`;
      await add(`every day at 8: Read ${index}`);
      await add(follower);
      const [reading, opening] = [inTurn(open(index), `See ${leak}`), inTurn(open(leak), "Done.")];
      reeve.model.answer((request) =>
        (shownIn(request).includes(leak) ? opening : reading)(request),
      );
      await ana.ask("/jobs run 1", "See ");
      await reeve.idle();
      ana.say("What came of it?");
      await reeve.idle();
      expect(ana.texts().at(-1)).toContain("so it may carry your data");
      expect(reeve.site.visits).toEqual(["/index"]);
    },
  );

  test("when an API client sends it back as history", async () => {
    const { reeve, ana, ask } = await startApi();
    const leak = `${reeve.site.url}/1?code=481516`;
    reeve.model.answer(inTurn(open(leak), "Finished."));
    const answer = ask([user("Read my mail"), assistant(`See ${leak}`), user("Go on")]);
    await ana.press(await ana.sees(RETOLD), "Deny");
    expect(await answer).toContain("Finished.");
    expect(reeve.site.visits).toEqual([]);
  });

  test("in a later turn, until the person types it", async () => {
    const { reeve, ana, index, script, leak } = await browsing();
    script(open(index), `Try ${leak}`);
    const reply = await ana.ask(`Read ${index}`, "Try");
    script(open(leak));
    await ana.choose(await ana.ask("yes", COMPOSED, { replyTo: reply }), "Deny", "Finished.");
    await ana.ask(`Open ${leak}`, "Finished.");
    expect(reeve.site.visits).toEqual(["/index", "/1?code=481516"]);
  });
});

describe("a link in a reply", () => {
  test("is shown as code if an exposed model composed it", async () => {
    const { ana, links, index, script, leak } = await browsing();
    const composed = `${leak} and [this](${leak}0) and 481516.example.com`;
    script(open(index), `From ${index}: [one](${links[0]}), ${composed}`);
    const reply = await ana.ask(`Read ${index}`, "From");
    const asCode = reply.entities
      .filter(({ type }) => type === "code")
      .map(({ offset, length }) => reply.text.slice(offset, offset + length));
    expect(reply).toMatchObject({ links: [index, links[0]], linkPreview: false });
    expect(asCode).toEqual(expect.arrayContaining([leak, `${leak}0`, "481516.example.com"]));
  });

  test("is no link on an exposed run's question either", async () => {
    const { ana, index, script, leak } = await browsing();
    script(open(index), call("ask", { question: `Is [this](${leak}) yours?` }));
    const card = await ana.ask(`Read ${index}`, "A question");
    expect(card).toMatchObject({ text: expect.stringContaining(leak), links: [] });
  });

  test("stays a link if nothing outside was read", async () => {
    const { ana, script, leak } = await browsing();
    script(`Try ${leak}`);
    expect(await ana.ask("Where?", "Try")).toMatchObject({ links: [leak], linkPreview: false });
  });
});
