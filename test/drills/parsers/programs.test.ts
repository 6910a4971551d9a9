/** What a coding program prints, and the values that `/tool run` hands to a script. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { toolCommand } from "../../../automation/shell/tool-command.ts";
import { readPrinted } from "../../../jobs/projects/coder-tool.ts";
import { always, outcomeOf } from "./property.ts";
import { anyText, damaged, misshapen, oneOf, soup, word, words } from "./texts.ts";

const prints = { report: "item.text", input: "usage.in", output: "usage.out", cost: "cost" };
const read = (output) => readPrinted(output, { prints });

const event = fc.record(
  {
    item: fc.record({ text: fc.oneof(anyText, soup("\n{\n", "\n}\n", "\u2028", "\u2029")) }),
    usage: fc.record({ in: fc.nat(), out: fc.nat() }),
    cost: fc.nat().map((cents) => cents / 100),
  },
  { requiredKeys: [] },
);
const chatter = fc.oneof(words, oneOf("", "{", "}", "{oh}", '{"cost":', '  {"cost":1}'));
const printed = fc.array(fc.tuple(chatter, event, oneOf(0, 2, "\t")), { maxLength: 5 });
const outputOf = (all, ending = "\n") =>
  all
    .map(([line, value, indent]) => `${line}\n${JSON.stringify(value, null, indent)}`)
    .join("\n")
    .replaceAll("\n", ending);

test(
  "a coder's last report and figures are found, whatever it prints between them",
  always(printed, oneOf("\n", "\r\n"), (all, ending) => {
    const output = outputOf(all, ending);
    const { item, usage, cost } = Object.assign({}, ...all.map(([, value]) => value));
    expect(read(output)).toEqual({
      report: item?.text ?? output,
      used: { input: usage?.in, output: usage?.out, money: cost },
    });
  }),
);

const spoiled = fc.oneof(damaged(printed.map(outputOf)), misshapen(event).map(JSON.stringify));

test(
  "spoiled output books only amounts, and never a negative one",
  always(150, spoiled, (text) => {
    const { report, used } = read(text);
    const { input = 0, output = 0, money = 0 } = used;
    expect(report).toBeTypeOf("string");
    expect([input, output].every(Number.isSafeInteger) && Number.isFinite(money)).toBe(true);
    expect(Math.min(input, output, money)).toBeGreaterThanOrEqual(0);
  }),
);

test(
  "a long report keeps its end, in whole characters",
  always(30, oneOf("a", "日", "😀"), anyText, (character, end) => {
    const text = character.repeat(9000) + end;
    const { report } = read(JSON.stringify({ item: { text } }));
    expect([7999, 8000]).toContain(report.length);
    expect(text.endsWith(report)).toBe(true);
    expect(report.isWellFormed()).toBe(true);
  }),
);

const tool = {
  name: "greet",
  arguments: [
    { name: "who", type: "text" },
    { name: "how", type: "text", optional: true },
  ],
};
const { asCall } = toolCommand(
  () => [tool],
  () => true,
);
const value = soup(" who=", " how=").map((text) => text.replaceAll('"', ""));
const values = fc.record({ who: value, how: value }, { requiredKeys: ["who"] });
const pairsOf = (all, [open, close] = '""') =>
  Object.entries(all)
    .map(([key, text]) => `${key}=${open}${text}${close}`)
    .join(" ");

test(
  "the quoted values of /tool run reach the tool to the letter",
  always(values, oneOf('""', "“”"), (all, marks) => {
    expect(asCall(`run greet ${pairsOf(all, marks)}`).arguments).toEqual(all);
  }),
);

test(
  "/tool run with a stray word, or without a value that it needs, says how to write it",
  always(word, word, fc.boolean(), async (one, other, isStray) => {
    const pairs = isStray ? `who=${one} ${other}` : `how=${one}`;
    const { problem } = await outcomeOf(() => asCall(`run greet ${pairs}`));
    expect(problem).toContain("/tool run greet who=");
  }),
);
