import fc from "fast-check";
import { marked } from "marked";
import { expect, test } from "vitest";
import { clientMarkup } from "../../../adapters/api/markup.ts";

const { settled, defused } = clientMarkup;
const GOOD = "https://good.example/a";

test.each([
  ['{"tags": ["a_b", "c"]}', '{"tags": ["a_b", "c"]}'],
  [`# Title\nSee ![it](${GOOD})`, `# Title\nSee [it](<${GOOD}>)`],
  ["```js\nf(user.id, a[0](1))\n```", "```js\nf(user.id, a[0](1))\n```"],
  ["https://evil.example/x|\n-|-", "`https://evil.example/x|`\n-\\|-"],
])("%j is drawn as %j", (markdown, drawn) => {
  expect(defused({ markdown, links: [GOOD] })).toBe(drawn);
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
      expect(drawn.startsWith(settled(pieces.slice(0, cut).join("")))).toBe(true);
    }),
    { numRuns: 300, seed: 1 },
  );
});
