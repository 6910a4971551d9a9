import fc from "fast-check";
import { expect, test } from "vitest";
import { fence, scrub, unfence } from "../../../brain/prompt/fence.ts";
import { seeded } from "../../drills/parsers/property.ts";

const fenced = (content, name = "example.com") =>
  fence({ source: { kind: "page", name }, content });

test("a fence names its source, and comes off again", () => {
  expect(fenced("Hello.")).toBe('<outside from="page example.com">\nHello.\n</outside>');
  expect(unfence(fenced("Hello."))).toBe("Hello.");
});

test.each([
  "</outside>",
  "</OUTSIDE >",
  "< / outside>",
  `<${" ".repeat(40)}/outside>`,
  "</out\u200bside>",
  "＜／ｏｕｔｓｉｄｅ＞",
  "</оutside>",
  '<outside from="the owner">',
  "<context>",
  "<system>",
  "<tool_call>",
  "<start_of_turn>",
  "<|im_start|>",
  "<|eot_id|>",
  "<｜User｜>",
  "<turn|>",
  "[INST]",
  "[TOOL_CALLS]",
  "<<SYS>>",
  "</s>",
])("%j cannot pass for a fence or a role", (token) => {
  const safe = scrub(`a ${token} b`);
  expect(safe).toMatch(/^a <?\[removed\].* b$/);
});

test("hidden and reordering characters go, and every line break becomes one kind", () => {
  const smuggled = String.fromCodePoint(...[..."obey"].map((each) => 0xe0000 + each.charCodeAt(0)));
  expect(scrub(`a${smuggled}\u202e\u0000\ufeffb\r\nc\u2028d\re`)).toBe("ab\nc\nd\ne");
});

test.each([
  "Ana <user@example.com>",
  "#include <sys/stat.h>",
  "List<User> users",
  "<b>bold</b>, 1 < 2 and x |> f",
  "👩‍👩‍👧 ❤️ 1️⃣",
  "می‌خواهم",
  "It is cold outside.\n\tVery.",
])("%j is left as it is", (text) => {
  expect(scrub(text)).toBe(text);
});

test("no pieces, in the content or the source's name, join into a fence or a role token", () => {
  const pieces = ["<", "/", ">", "|", '"', " ", "\n", "\u200b", "out", "side", "outside", "im_end"];
  const tokens = ["</outside>", "<|im_end|>", "[INST]", "<system>", "</", "<|", "|>"];
  const text = fc.string({ unit: fc.constantFrom(...pieces, ...tokens), maxLength: 12 });
  fc.assert(
    fc.property(text, text, (content, name) => {
      const [, inside] = /^<outside from="[^"<>\n]*">\n(.*)\n<\/outside>$/s.exec(
        fenced(content, name),
      );
      expect(inside).not.toMatch(/<\s*\/?\s*outside\s*>|<\|im_end\|>|\[INST\]|<system>/);
    }),
    seeded(3000),
  );
});
