/** DuckDuckGo's page of results. */
import { escapeUTF8 } from "entities";
import fc from "fast-check";
import { expect, test } from "vitest";
import { PROVIDERS } from "../../../automation/search/providers.ts";
import { duckDuckGoResult } from "../../../fixtures/search.ts";
import { always, outcomeOf } from "./property.ts";
import { anyText, damaged, oneOf, soup } from "./texts.ts";

const read = (text, status = 200) =>
  outcomeOf(() => PROVIDERS.duckduckgo.read("DuckDuckGo", { status, text }));

const text = fc.oneof(anyText, soup("</a>", "&amp;", '<form id="challenge-form">'));
const hit = fc.record({
  title: text,
  url: soup("&uddg=", "%20", "+").map((path) => `https://example.com/${path}`),
  snippet: text,
});
const results = fc.array(fc.tuple(hit, oneOf("", "", "result--ad")), { maxLength: 4 });
const markupOf = ([{ url, title, snippet }, kind]) =>
  duckDuckGoResult(url, escapeUTF8(title), `<b>${escapeUTF8(snippet)}</b>`, kind);
const pageOf = (all) => all.map(markupOf).join("\n");

test(
  "each result reads back in order, and no advert does",
  always(30, hit, results, async (last, others) => {
    const all = [...others, [last, ""]];
    const meant = all.filter(([, kind]) => !kind).map(([each]) => each);
    expect(await read(pageOf(all))).toEqual({ value: meant });
  }),
);

test(
  "a page that turns Reeve away is a refusal, whatever results it shows",
  always(20, results, oneOf(200, 202, 403, 418, 429), async (all, status) => {
    const challenge = status === 200 ? '<form id="challenge-form"></form>' : "";
    expect((await read(pageOf(all) + challenge, status)).problem).toContain("robot");
  }),
);

test(
  "a damaged page gives results or can't be read, and never passes for one that found nothing",
  always(50, results, fc.gen(), async (all, draw) => {
    const { value, problem } = await read(draw(damaged, oneOf(pageOf(all))));
    if (!value) return expect(problem).toContain("can't read");
    expect(value.length).toBeGreaterThan(0);
    expect(value.length).toBeLessThanOrEqual(all.length);
  }),
);

test("a title is read however deeply it is nested", async () => {
  const page = duckDuckGoResult("https://example.com/", `${"<b>".repeat(10_000)}Deep`, "");
  expect(await read(page)).toMatchObject({ value: [{ title: "Deep" }] });
});
