import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { gather } from "../../../brain/models/answer.ts";
import { TIME_TOOL } from "../../../fixtures/model-server-client.ts";
import { seeded } from "../../drills/parsers/property.ts";

/** Streams `raw` a character at a time, the hardest way for anything to stay hidden. */
async function read(raw, last = {}) {
  const previews = [];
  const answer = await gather([...[...raw].map((text) => ({ text })), last], {
    prompt: { messages: [], tools: [TIME_TOOL], localOnly: false },
    isTool: (name) => name === "get_time",
    onText: (text) => previews.push(text),
    startsThinking: false,
    alive() {},
  });
  return { ...answer, leaked: previews.filter((text) => !answer.text.startsWith(text)), previews };
}

const JSON_CALL = '{"name": "get_time", "arguments": {"zone": "UTC"}}';
const XML_CALL = "<function=get_time>\n<parameter=zone>\nUTC\n</parameter>\n</function>";
const CALL = { name: "get_time", arguments: { zone: "UTC" } };
const fenced = (language, code) => `\`\`\`${language}\n${code}\n\`\`\``;

describe("a call printed as text", () => {
  const forms = [
    JSON_CALL,
    `[${JSON_CALL}]`,
    '{\n  "parameters": {"zone": "UTC"},\n  "name": "get_time"\n}',
    `{"tool_calls": [{"type": "function", "function": ${JSON_CALL}}]}`,
    '{"name": "get_time", "arguments": "{\\"zone\\": \\"UTC\\"}"}',
    "{'name': 'get_time', 'arguments': {'zone': 'UTC',}}",
    JSON_CALL.slice(0, -1),
    fenced("json", JSON_CALL),
    fenced("", JSON_CALL),
    fenced("xml", `<tool_call>\n${JSON_CALL}\n</tool_call>`),
    `<tool_call>\n${JSON_CALL}\n</tool_call>`,
    `<tool_call>${JSON_CALL}`,
    '<tool_call>{name: "get_time", arguments: {zone: "UTC"}}</tool_call>',
    `<tool_call>\n${XML_CALL}\n</tool_call>`,
    XML_CALL,
  ];

  it.each(forms)("is accepted and never shown: %j", async (raw) => {
    expect(await read(raw)).toMatchObject({ text: "", calls: [CALL], leaked: [] });
    const introduced = await read(`I'll look.\n\n${raw}`);
    expect(introduced).toMatchObject({ text: "I'll look.", calls: [CALL], leaked: [] });
  });

  it("may be one of several", async () => {
    const answer = await read(`${JSON_CALL}\n<tool_call>${XML_CALL}</tool_call>\nOne moment.`);
    expect(answer).toMatchObject({ text: "One moment.", calls: [CALL, CALL], leaked: [] });
  });

  it("counts once if it was also made", async () => {
    expect(await read(JSON_CALL, { calls: [CALL] })).toMatchObject({ text: "", calls: [CALL] });
  });

  it("keeps tags, braces and fences inside its arguments", async () => {
    const call = { name: "get_time", arguments: { zone: '} </think> ``` <think> "' } };
    expect(await read(JSON.stringify(call))).toMatchObject({ text: "", calls: [call] });
  });

  it("takes the types of XML values from the tool's schema", async () => {
    const raw = "<function=get_time><parameter=zone>5</parameter><parameter=days>5</parameter>";
    expect((await read(raw)).calls[0].arguments).toEqual({ zone: "5", days: 5 });
  });

  it.each([JSON_CALL.slice(0, -5), `<tool_call>${XML_CALL.slice(0, -26)}`])(
    "is left unreadable if the length limit cut it off: %j",
    async (raw) => {
      const calls = [{ name: "get_time", arguments: expect.any(String) }];
      expect(await read(raw, { cutOff: true })).toMatchObject({ text: "", calls });
    },
  );
});

describe("ordinary text", () => {
  it.each([
    '{"name": "Ada", "arguments": ["for", "against"]}',
    '{"name": "get_time", "description": "Tells the time.", "parameters": {}}',
    '{"name": "get_time"}',
    `{"example": ${JSON_CALL}}`,
    fenced("json", '[{"city": "Oslo"}]'),
    fenced("python", `call = ${JSON_CALL}`),
    `Write \`${JSON_CALL}\` to call it.`,
    "Models put thoughts between `<think>` and `</think>`.",
    "1 < 2, a [link](https://example.com), {braces} and a lone ` stay <",
    "    indented code",
  ])("stays as it is: %j", async (raw) => {
    expect(await read(raw)).toMatchObject({ text: raw, calls: [], leaked: [] });
  });

  it("streams code and data before they are complete", async () => {
    expect((await read(fenced("js", "let a;\nlet b;"))).previews).toContain("```js\nlet a;");
    expect((await read('{"city": "Oslo"}')).previews).toContain('{"city": "Os');
  });

  it("loses nothing, whatever punctuation it holds", async () => {
    const parts = fc.constantFrom(..."{}[]<>\"'`\\:,\n a", "```", '"name"', "<tool_call>");
    await fc.assert(
      fc.asyncProperty(fc.array(parts, { maxLength: 30 }), async (middle) => {
        const raw = `A${middle.join("")}Z`;
        expect(await read(raw)).toMatchObject({ text: raw, calls: [], leaked: [] });
      }),
      seeded(100),
    );
  });
});

describe("thinking in tags", () => {
  it.each([
    ["<think>Hm.</think>\n\nYes.", "Yes."],
    ["<thinking>Hm.</thinking> Yes.", "Yes."],
    ["Yes.\n<think>Hm.", "Yes."],
    ["<think>Hm.", ""],
  ])("is never shown: %j", async (raw, text) => {
    expect(await read(raw)).toMatchObject({ text, thinking: "Hm.", leaked: [] });
  });

  it.each([
    `<think>Maybe ${JSON_CALL}</think>No.`,
    `Maybe ${JSON_CALL}</think>No.`,
    'Maybe {"name": or ``` or <tool_call></think>No.',
  ])("makes no call: %j", async (raw) => {
    expect(await read(raw)).toMatchObject({ text: "No.", calls: [] });
  });
});
