import fc from "fast-check";
import { expect, test } from "vitest";
import { gather } from "../../../brain/models/answer.ts";
import { readArguments } from "../../../brain/models/arguments.ts";
import { TIME_TOOL } from "../../../fixtures/model-server-client.ts";
import { always } from "./property.ts";
import { anyText, chunkLengths, chunksOf, damaged, joined, oneOf, soup, words } from "./texts.ts";

async function read(chunks) {
  const previews = [];
  const { text, calls } = await gather(
    chunks.map((each) => ({ text: each })),
    {
      prompt: { messages: [], tools: [TIME_TOOL], localOnly: false },
      isTool: (name) => name === "get_time",
      onText: (shown) => previews.push(shown),
      startsThinking: false,
      alive() {},
    },
  );
  return { text, calls: calls.map((call) => call.arguments), previews };
}

const asJson = (zone) => JSON.stringify({ name: "get_time", arguments: { zone } });
const asXml = (zone) => `<function=get_time>\n<parameter=zone>\n${zone}\n</parameter>\n</function>`;
const part = fc.oneof(
  words.map((text) => ({ raw: text, text })),
  soup("{", '"').map((noise) => ({ raw: `<think>SECRET ${noise}</think>` })),
  soup("</think>", "```", "}").map((zone) => ({ raw: asJson(zone), zone })),
  anyText.map((zone) => ({ raw: `<tool_call>\n${asJson(zone)}\n</tool_call>`, zone })),
  words.map((zone) => ({ raw: `\`\`\`json\n${asJson(zone)}\n\`\`\``, zone })),
  words.map((zone) => ({ raw: asXml(zone), zone })),
);
const parts = fc.uniqueArray(part, {
  minLength: 1,
  maxLength: 4,
  selector: ({ raw, zone }) => zone ?? raw,
});

test(
  "an answer's words are shown, its calls made and its thinking hidden, however it streams",
  always(200, parts, chunkLengths, async (all, lengths) => {
    const raw = `Well.\n${all.map((each) => each.raw).join("\n")}`;
    const { text, calls, previews } = await read(chunksOf(raw, lengths));
    expect(text.split(/\n+/)).toEqual(["Well.", ...all.flatMap((each) => each.text ?? [])]);
    expect(calls).toEqual(all.filter((each) => "zone" in each).map(({ zone }) => ({ zone })));
    // Until its call is whole, an argument that holds this tag can't be told from the end of thinking.
    if (all.some(({ zone }) => zone?.includes("</think>"))) return;
    expect(previews.filter((shown) => !text.startsWith(shown))).toEqual([]);
  }),
);

test(
  "a damaged answer reads the same in any pieces as whole",
  always(
    200,
    damaged(
      joined(
        part.map(({ raw }) => raw),
        "\n",
        3,
      ),
    ),
    chunkLengths,
    async (raw, lengths) => {
      const { text, calls } = await read([`Well. ${raw}`]);
      expect(await read(chunksOf(`Well. ${raw}`, lengths))).toMatchObject({ text, calls });
    },
  ),
);

const given = fc.dictionary(words, fc.oneof(words, fc.integer(), fc.array(fc.boolean())), {
  minKeys: 1,
  noNullPrototype: true,
});
const slip = oneOf(
  (json) => JSON.stringify(json),
  (json) => json.replaceAll('"', "'"),
  (json) => json.replace(/}$/, ",}"),
  (json) => json.replace(/\btrue\b/g, "True"),
  (json) => `\`\`\`json\n${json}\n\`\`\``,
);

test(
  "arguments with a common slip are mended, and ones that were cut off never are",
  always(given, slip, fc.nat(), (values, slipped, at) => {
    const json = JSON.stringify(values);
    expect(readArguments(slipped(json), false)).toEqual(values);
    const cut = json.slice(0, at % json.length);
    expect(readArguments(cut, true)).toBe(cut);
  }),
);
