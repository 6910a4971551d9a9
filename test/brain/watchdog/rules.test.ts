import { expect, test } from "vitest";
import { stringify } from "yaml";
import { lineWith, triggerIn } from "../../../brain/watchdog/sighting.ts";
import { parseConfig } from "../../../core/config.ts";
import { wordsOf } from "../../../core/phrases.ts";

const FILLER = "word ".repeat(79);

test.each([
  ["error", "one\r\nAn ERROR: two\r\nthree", "An ERROR: two"],
  ["error", "errors and terror", undefined],
  ["rate limit", "a\nthe **rate**\nlimit is near\nb", "the **rate** limit is near"],
  ["a.*b", "a long way to b", undefined],
  ["ошибка", "Это ОШИБКА!", "Это ОШИБКА!"],
  ["ошибка", "ошибками", undefined],
  ["straße", "STRASSE zu", "STRASSE zu"],
  ["无法", "抱歉我无法回答", "抱歉我无法回答"],
  ["denied", "de\u200bnied", "de\u200bnied"],
  ["disk full", `${FILLER.repeat(9)}the disk full`, expect.stringMatching(/^.{0,800}disk full$/)],
])("%s is looked for as whole words (%#)", (phrase, text, line) => {
  const trigger = triggerIn(wordsOf(text), { when: [phrase] });
  expect(trigger && lineWith(trigger, text)).toEqual(line);
});

function read(rules, run = ["logger", "{{what}}"]) {
  const commands = [{ name: "note", description: "Note it", run, arguments: [{ name: "what" }] }];
  const watchdog = [rules].flat().map((rule) => ({ name: "a", when: "b", do: "alert", ...rule }));
  return parseConfig(Buffer.from(stringify({ watchdog, shell: { commands } }))).config.watchdog;
}

const noting = { do: "command", command: "note", arguments: { what: "{line}" } };

test.each([
  [{ when: undefined }, "when, add a phrase"],
  [{ when: "?!" }, "at least one word"],
  [{ when: "long ".repeat(50) }, "at most 200"],
  [{ do: "mail" }, "write prompt, alert"],
  [{ do: "prompt" }, "text, add it"],
  [{ text: "{lien}" }, "only variables"],
  [{ text: "{{line}}" }, "only variables"],
  [{ model: "cheap" }, "model, remove it"],
  [{ cooldown: 0 }, "at least 1"],
  [{ cooldwn: 5 }, 'Did you mean "cooldown"'],
  [[{}, {}], "an earlier rule has this name"],
  [{ do: "switch", model: "big" }, "model, write one of"],
  [{ ...noting, command: "other" }, "registered under shell.commands"],
  [{ ...noting, arguments: {} }, "give what a value"],
  [{ ...noting, arguments: { what: "x", who: "y" } }, "only those that the command takes"],
  [{ ...noting, arguments: { what: { line: null } } }, "in quotes"],
])("a broken rule is refused: %j", (rule, fix) => {
  expect(() => read(rule)).toThrow(fix);
});

test("a variable may be an argument, and never a shell's or an interpreter's code", () => {
  for (const run of [
    ["sh", "-c", "echo {{what}}"],
    ["/bin/bash", "-lc", "{{what}}"],
    ["env", "node", "--eval={{what}}"],
    ["python3", "{{what}}"],
    ["sh", "-c", "--", "{{what}}"],
    ["python3", "-u", "{{what}}"],
    ["awk", "{{what}}", "log"],
    ["sudo", "-n", "{{what}}"],
    ["ssh", "nas", "logger", "{{what}}"],
  ])
    expect(() => read(noting, run), run.join(" ")).toThrow("could run it as code");
  for (const run of [
    ["grep", "-e", "{{what}}"],
    ["notify", "--text={{what}}"],
    ["sudo", "python3", "note.py", "{{what}}"],
    ["sh", "-c", 'echo "$1"', "sh", "{{what}}"],
  ])
    expect(read({ ...noting, when: 404 }, run)).toMatchObject([{ when: ["404"] }]);
});
