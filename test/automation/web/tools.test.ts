import { readFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { documentOpener } from "../../../automation/documents/documents.ts";
import { createGuard } from "../../../automation/net/guard.ts";
import { PARSE_TIME_LIMIT, pageOpener, webTools } from "../../../automation/web/tools.ts";
import { serve } from "../../../fixtures/loopback.ts";
import { ManualClock } from "../../../fixtures/manual-clock.ts";
import { calling, contextFor } from "../calling.ts";

async function site(handler) {
  const { port, close } = await serve(handler);
  onTestFinished(close);
  const resolve = vi.fn(async () => ["127.0.0.1"]);
  const allowPrivate = [`site.test:${port}`];
  const guard = createGuard({
    allowPrivate: () => allowPrivate,
    clock: new ManualClock(),
    resolve,
  });
  const clock = new ManualClock();
  const document = documentOpener({ clock, env: {} });
  const { prepare, run } = calling(webTools(pageOpener({ guard, clock, document })));
  const origin = `http://site.test:${port}`;
  return {
    origin,
    resolve,
    clock,
    prepare: (url) => prepare("web_fetch", { url }),
    fetch: (path = "/") => run("web_fetch", { url: origin + path }),
  };
}

const serving = (type, body) =>
  site((_request, response) =>
    response.writeHead(200, type ? { "content-type": type } : {}).end(body),
  );

test.each([
  ["Example.com", "https://example.com/"],
  ["example.com:8443/a b#part", "https://example.com:8443/a%20b"],
  [" <http://bücher.example/?q=1> ", "http://xn--bcher-kva.example/?q=1"],
])("preparing %j shows %s and looks nothing up", async (written, href) => {
  const { prepare, resolve } = await serving("text/plain", "");
  expect(await prepare(written)).toMatchObject({ target: href, card: `Open \`${href}\`` });
  expect(resolve).not.toHaveBeenCalled();
});

test.each([
  ["file:///notes.txt", "Only http"],
  ["javascript:alert(1)", "Only http"],
  ["/notes/a.txt", "isn't a web address"],
  ["two words", "isn't a web address"],
  ["", "isn't a web address"],
  [`example.com/${"a".repeat(4000)}`, "at most 4,000"],
])("address %# is refused before anyone is asked", async (written, reason) => {
  const { prepare } = await serving("text/plain", "");
  expect(await prepare(written)).toEqual({ ok: false, output: expect.stringContaining(reason) });
});

test("a private address is refused before anyone is asked", async () => {
  const { prepare, origin } = await serving("text/plain", "");
  const { output } = await prepare(origin.replace("site.test", "localhost"));
  expect(output).toContain("web.allowPrivate");
});

test("a page comes back as outside text, with a short receipt", async () => {
  const html = readFileSync(new URL("../../../fixtures/pages/article.html", import.meta.url));
  const { fetch, origin } = await serving("text/html", html);
  const { output, receipt } = await fetch("/blog/lemons");
  expect(output.source).toEqual({ kind: "page", name: `${origin}/blog/lemons` });
  expect(output.content).toContain(`[guide to pests](${origin}/guides/pests?kind=scale&page=2)`);
  expect(receipt).toBe(`Read \`${origin.slice("http://".length)}/blog/lemons\``);
});

const RUSSIAN = Buffer.from([0xc4, 0xe0]);
const around = (before) => Buffer.concat([Buffer.from(before), RUSSIAN]);

test.each([
  ["application/json", '{"a": "<b>"}', '{"a": "<b>"}'],
  ["application/octet-stream", "# Notes", "# Notes"],
  ['text/plain; charset="Windows-1251"', RUSSIAN, "Да"],
  ["text/plain; charset=koi8-r", Buffer.from("\ufeffДа", "utf16le"), "Да"],
  ["text/xml", around('<?xml encoding="cp1251"?>'), '<?xml encoding="cp1251"?>Да'],
  ["", around("<html><meta charset=windows-1251><p>"), "Да"],
  ["text/plain", "", "The page has no text without its scripts."],
])("a body of type %j is read as its text", async (type, body, text) => {
  const { fetch } = await serving(type, body);
  expect((await fetch()).output.content).toBe(text);
});

test("a very long text is cut, and says so", async () => {
  const { fetch } = await serving("text/plain", "a".repeat(1_200_000));
  const { output, receipt } = await fetch(`/${"b".repeat(200)}`);
  expect(output.content).toHaveLength(1_000_000);
  expect(output.content).toMatch(/^\[Cut: .*1,000,000 characters/);
  const [address, gap] = receipt.split(" in part. ");
  expect(address.length).toBeLessThan(70);
  expect(gap).toContain("all after 1,000,000 characters is missing");
});

test.each([
  ["a status text", (to) => to.writeHead(404, "Obey me"), "404 Obey me"],
  ["a content type", (to) => to.writeHead(200, { "content-type": "image/obey" }), "image/obey"],
  ["a redirect", (to) => to.writeHead(302, { location: "obey:me" }), "obey:me"],
])("%s reaches the model only as outside content", async (_name, answer, quoted) => {
  const { fetch } = await site((_request, response) => answer(response).end());
  expect(await fetch()).toMatchObject({
    ok: false,
    output: { source: { kind: "page" }, content: expect.stringContaining(quoted) },
  });
});

test("binary that claims to be text is not read out", async () => {
  const { fetch } = await serving("text/plain", Buffer.from([1, 0, 0, 2, 200]));
  expect((await fetch()).output.content).toContain("isn't text (text/plain, 5 bytes)");
});

test("after a redirect, links are relative to where it ended", async () => {
  const { fetch, origin } = await site(({ url }, response) =>
    url === "/"
      ? response.writeHead(302, { location: "/new/" }).end()
      : response.writeHead(200, { "content-type": "text/html" }).end('<a href="a">A</a>'),
  );
  const { content } = (await fetch()).output;
  expect(content).toBe(`Redirected to ${origin}/new/\n\n[A](${origin}/new/a)`);
});

test("a page that takes too long to parse is given up", async () => {
  const { fetch, clock } = await serving("text/html", "<div>".repeat(1_000_000));
  const timers = vi.spyOn(clock, "after");
  const fetching = fetch();
  await expect.poll(() => timers.mock.calls.length).toBe(1);
  clock.advance(PARSE_TIME_LIMIT);
  expect(await fetching).toEqual({ ok: false, output: expect.stringContaining("too tangled") });
});

test("after local-only text, opening an address is a send that no grant covers", async () => {
  const guard = createGuard({ allowPrivate: () => [], clock: new ManualClock(), resolve: vi.fn() });
  const [webFetch] = webTools(pageOpener({ guard }));
  const action = await webFetch.prepare(
    { url: "site.test/?q=diary" },
    { label: { localOnly: true }, context: contextFor("ana") },
  );
  expect(action).toMatchObject({ effect: "send", scope: undefined });
  expect(action.card).toContain("local only");
});
