import { expect, test } from "vitest";
import { find } from "../../../brain/tools/finding.ts";

const TEXT = `[Page 1]\n# Terms\nThe café's monthly\nrent is 950 (net).\n\n[Sheet: Costs]\n| Item | Cost |\n| Rope | 9 |\n| Tar | 3 |`;
const TERMS =
  "1 match.\n\n[Page 1, under “Terms”, from 0]\n[Page 1]\n# Terms\nThe café's monthly\nrent is 950 (net).";

test.each([
  ["CAFE’S", TERMS],
  ['"monthly rent"', TERMS],
  ["950 monthly", TERMS],
  ["(net)", TERMS],
  ["tar", "1 match.\n\n[Sheet: Costs, from 100]\n| Item | Cost |\n| Tar | 3 |"],
  [".*", expect.stringContaining("Nothing matches")],
  ['""', expect.stringContaining("Nothing matches")],
  ["https://a.example/secret", expect.not.stringContaining("secret")],
])("finding %s", (wanted, answer) => {
  expect(find(TEXT, wanted, 0)).toEqual(answer);
});

test("many matches come ten at a time, and none is skipped", () => {
  const text = Array.from({ length: 12 }, (_, at) => `[Page ${at + 1}]\nTar.`).join("\n\n");
  const first = find(text, "tar", 0);
  const rest = find(text, "tar", Number(/"from":(\d+)/.exec(first)[1]));
  expect(first).toMatch(/^12 matches/);
  expect((first + rest).match(/(?<=\[Page )\d+(?=,)/g).join()).toBe("1,2,3,4,5,6,7,8,9,10,11,12");
});

test("a row's bars in what is looked for only part its words", () => {
  const text = `${"|  ".repeat(60)}| 1 |\n| Total | 9 |`;
  expect(find(text, `${"| ".repeat(30)}Total | 9`, 0)).toMatch(/^1 match.*\| Total \| 9 \|$/s);
  expect(find(text, "| ⏎ |", 0)).toContain("Nothing matches");
});
