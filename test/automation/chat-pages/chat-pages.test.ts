import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { answerMarkdown } from "../../../automation/chat-pages/answer-markdown.ts";
import { reachOf } from "../../../automation/chat-pages/reach.ts";
import { web } from "../../../brain/models/web/entry.ts";
import { parseConfig } from "../../../core/config.ts";
import { readProfile } from "../../../core/page-profile-file.ts";
import { exampleProfile, rendered } from "../../../fixtures/chat-page.ts";
import { ManualClock } from "../../../fixtures/manual-clock.ts";
import { cli } from "../../../fixtures/reeve-process.ts";
import { createWorld } from "../../../fixtures/world.ts";

const EXAMPLE = exampleProfile("http://chat.lan:8080/");
const profileWith = (changes) => readProfile(JSON.stringify({ ...EXAMPLE, ...changes })).profile;

describe("an answer is read back", () => {
  const read = (html, keepsSpace = false) =>
    answerMarkdown({ html, keepsSpace }, EXAMPLE.url, EXAMPLE.ignore);

  test.each([
    '```json\n{"a":  "*b* <i> &amp; $& \\n\u00a0"}\n```',
    "Before\n\n```py\nif a:\n\tb  \n\n\n    c\n```\n\nAfter",
    "````\n```\ninner\n```\n````",
    "```\none\n```\n\n```\ntwo\n```",
    "## Title\n\nSome **bold**, _slanted_ and `a  b`, [a link](https://example.com/).\n\n> Quoted",
    "`first`\n\n1. one\n2. `two`",
    "| a | b |\n| --- | --- |\n| 1 | 2 |",
  ])("as it was written: %j", (markdown) => {
    expect(read(rendered(markdown))).toBe(markdown);
  });

  test("from code that is set line by line, and from a page that renders nothing", () => {
    const lines = "<pre><code><div>a</div><div><br></div><div>  b<br>c</div></code></pre>";
    expect(read(lines)).toBe("```\na\n\n  b\nc\n```");
    expect(read("```\n a &lt; b\n```<button>Copy</button>", true)).toBe("```\n a < b\n```");
  });
});

describe("a profile", () => {
  test.each([
    [{ answer: undefined }, "For answer, add it."],
    [{ sumbit: "#send" }, 'Did you mean "submit"?'],
    [{ url: "file:///chat.html" }, "For url, write an address"],
    [{ url: "https://ana:secret@chat.example/" }, "without a user name"],
    [{ busy: "#send" }, "For busy, write a selector of its own"],
    ...["#a\0", "#a\n#b", "[b='\r']"].map((busy) => [{ busy }, "For busy, write it on one line"]),
    [{ personaEvery: 0 }, "from 1 to 1000"],
    ...["div[role=x", "a >", "div..x", "#", "<textarea>", "//div", "a:has-text('x)", "a,,b"].map(
      (input) => [{ input }, "For input, write a CSS selector"],
    ),
  ])("with %j is refused", (changes, words) => {
    expect(() => profileWith(changes)).toThrow(words);
  });

  test.each([
    'main > div[data-role="a]"]:not(.b, [c]) ~ p',
    "button:has-text('Go on (more)'), #a\\:b",
    "li:nth-child(2n+1):has(> svg) *",
  ])("may name %s", (input) => {
    expect(profileWith({ input }).input).toBe(input);
  });

  test("is needed by a web model, and by no other", () => {
    const load = (entry) => () => parseConfig(Buffer.from(JSON.stringify({ models: [entry] })));
    expect(load({ provider: "web" })).toThrow("For models[0].profile, add it");
    expect(load({ profile: EXAMPLE })).toThrow("set provider to web");
  });

  test("is saved by the command only if it is sound", async () => {
    const world = await createWorld();
    onTestFinished(world.close);
    const [file, config] = ["page.json", "config.yaml"].map((name) => join(world.home, name));
    const before = readFileSync(config, "utf8");
    writeFileSync(file, '{\n  "url": "http://chat.lan/",\n}');
    const refused = await cli(world.env, ["web-model", "save", "parlour", file]);
    expect(refused).toMatchObject({ code: 1, errors: expect.stringContaining("JSON at line 3") });
    expect(readFileSync(config, "utf8")).toBe(before);
    writeFileSync(file, Buffer.from(`\ufeff${JSON.stringify(EXAMPLE)}\r\n`, "utf16le"));
    const saved = await cli(world.env, ["web-model", "save", "parlour", file]);
    expect(saved.output).toContain("/model parlour");
    expect(parseConfig(readFileSync(config)).config.models[1].profile).toMatchObject(EXAMPLE);
  });
});

describe("a chat page", () => {
  const ADDRESSES = {
    "chat.lan": "10.0.0.5",
    "nas.lan": "10.0.0.6",
    "cdn.example": "93.184.216.34",
  };
  const network = {
    allowPrivate: () => [],
    deny: () => ["chat.lan"],
    clock: new ManualClock(),
    resolve: async (name) => [ADDRESSES[name]],
  };

  test.each([
    [false, "http://chat.lan:8080/api", true],
    [false, "https://cdn.example/", true],
    [false, "http://chat.lan:22/", false],
    [false, "http://nas.lan:8080/", false],
    [true, "http://chat.lan:8080/api", true],
    [true, "https://cdn.example/", false],
  ])("with local: %s reaches %s: %s", async (local, address, reaches) => {
    const reach = reachOf(profileWith({ local }), network);
    expect(await reach.addresses(new URL(address)).then(Boolean, () => false)).toBe(reaches);
  });

  test("shows signs of life while a call waits behind another conversation", async () => {
    const profile = profileWith({});
    const pages = { use: () => new Promise(() => {}) };
    const provider = await web.load({ provider: "web", profile }, profile.url, { web: { pages } });
    const pieces = (await provider.find()).chat({ messages: [] }, {});
    expect(await pieces[Symbol.asyncIterator]().next()).toEqual({ value: {}, done: false });
  });

  test.each([false, true])("on this machine is hosted unless it is local: %s", async (local) => {
    const profile = profileWith({ url: "http://localhost:8080/", local });
    const provider = await web.load({ provider: "web", profile }, profile.url, { web: {} });
    expect((await provider.find()).relayed).toBe(!local);
  });
});
