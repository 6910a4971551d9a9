import fc from "fast-check";
import { marked } from "marked";
import { expect, test } from "vitest";
import { clientMarkup } from "../../../adapters/api/markup.ts";
import { seeded } from "../../drills/parsers/property.ts";

const { sendable, defused } = clientMarkup;
const GOOD = "https://good.example/a";

test.each([
  ['{"tags": ["a_b", "c"]}', '{"tags": ["a_b", "c"]}'],
  [`# Title\nSee ![it](${GOOD})`, `# Title\nSee [it](<${GOOD}>)`],
  ["```js\nf(user.id, a[0](1))\n```", "```js\nf(user.id, a[0](1))\n```"],
  ["https://evil.example/x|\n-|-", "`https://evil.example/x|`\n-\\|-"],
])("%j is drawn as %j", (markdown, drawn) => {
  expect(defused({ markdown, links: [GOOD] })).toBe(drawn);
});

test.each([
  ["One.\nIt rains (a bit), so", "One.\nIt rains (a bit), so"],
  ["One.\nSee evil.com and", "One.\n"],
  ["One.\nIt is **very", "One.\n"],
])("of the draft %j, %j is sent, and stands", (draft, sent) => {
  expect(sendable(draft)).toBe(sent);
  const whole = defused({ markdown: `${draft} on** https://evil.example`, links: [] });
  expect(whole.slice(0, sent.length)).toBe(sent);
});

test("no client is led to an address that isn't listed, and what was settled stays", () => {
  const piece = fc.constantFrom(
    ...[
      "![a](",
      "[a]",
      "[a]: ",
      "(",
      ")",
      "!",
      "`",
      "```",
      "~~~",
      "\n",
      "\n\n",
      " ",
      "    ",
      "> ",
      "- ",
    ],
    ...[
      "https://evil.example/x",
      "//evil%2eexample",
      "evil&#46;com",
      "www.evil.com",
      "\\",
      "**",
      "x",
    ],
    ...['<img src="', '">', "<", ">", "|", "\n-|-\n"],
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 14, size: "max" }), fc.nat(14), (pieces, cut) => {
      const drawn = defused({ markdown: pieces.join(""), links: [] });
      expect(marked.parse(drawn)).not.toMatch(/<(?:a|img)\b/);
      const draft = pieces.slice(0, cut).join("");
      expect(drawn.startsWith(sendable(draft.slice(0, draft.lastIndexOf("\n") + 1)))).toBe(true);
      expect(marked.parse(sendable(draft))).not.toMatch(/<(?:a|img)\b/);
    }),
    seeded(300),
  );
});
