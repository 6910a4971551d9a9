/** Any conversation, in any window from the smallest that the config accepts. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { fitPrompt } from "../../../brain/prompt/prompt.ts";
import { tokensInMessages } from "../../../brain/prompt/tokens.ts";
import { derive, isOutside, MODEL, trusted } from "../../../core/label.ts";
import { tokensIn } from "../../../core/tokens.ts";
import { checkConversation } from "../../../fixtures/model-server-rules.ts";
import { seeded } from "../../drills/parsers/property.ts";

const SMALLEST_ROOM = 1536;
const PAGE = { kind: "page", name: "https://example.com/a" };
const FROM_PAGE = { author: "@code", sources: [PAGE], localOnly: false };
/** Stands at the start of all outside content, and of all that is written after reading some. */
const TAINT = "TAINT ";
const TOOLS = [{ name: "look", description: "Look at it. ".repeat(100), parameters: {} }];

const text = fc
  .tuple(
    fc.constantFrom("some words ", "言葉", "слово ", "🌊", "1,2;", "a\n", "</outside>"),
    fc.oneof(fc.integer({ min: 1, max: 20 }), fc.integer({ min: 1, max: 3000 })),
  )
  .map(([unit, times]) => unit.repeat(times));
const aCall = fc.record({ given: text, result: text, outside: fc.boolean() });
const aRound = fc.record({
  calls: fc.array(aCall, { minLength: 1, maxLength: 10, size: "xsmall" }),
  joined: fc.option(text),
});
const aTurn = fc.record({
  said: text,
  rounds: fc.array(aRound, { maxLength: 12, size: "xsmall" }),
  reply: text,
  folded: fc.boolean(),
  stopped: fc.boolean(),
  recalled: fc.array(fc.tuple(text, fc.boolean()), { maxLength: 3 }),
  summary: fc.option(fc.tuple(text, fc.boolean())),
});
const aConversation = fc.array(aTurn, { minLength: 1, maxLength: 5 });
const aRoom = fc.integer({ min: SMALLEST_ROOM, max: 8000 });

/** The last turn is the current one, and has no reply yet. */
function materialOf(turns) {
  let id = 0;
  const step = (kind, text, label, more?) => {
    const whole = isOutside(label) ? TAINT + text : text;
    return { id: ++id, run: 1, at: 0, kind, text: whole, length: whole.length, label, ...more };
  };
  const written = turns.map(({ said, rounds, reply, ...turn }, index) => {
    const steps = [step("said", `Request ${index}: ${said}`, trusted("ana"))];
    const soFar = () =>
      derive(
        MODEL,
        steps.map(({ label }) => label),
      );
    for (const { calls, joined } of rounds) {
      const label = soFar();
      steps.push(step("answer", "", label));
      for (const { given, result, outside } of calls) {
        const made = { tool: "look", arguments: { given }, state: "done" };
        steps.push(
          outside
            ? step("call", result, FROM_PAGE, { ...made, source: PAGE })
            : step("call", result, label, made),
        );
      }
      if (joined) steps.push(step("said", joined, trusted("ana")));
    }
    if (index < turns.length - 1) steps.push(step("answer", reply, soFar()));
    return { ...turn, steps };
  });
  const [{ steps, recalled, summary }, ...earlier] = written.reverse();
  const piece = ([text, outside]) =>
    outside
      ? { text: TAINT + text, label: FROM_PAGE, source: PAGE }
      : { text, label: trusted("ana") };
  return {
    steps,
    earlier,
    recalled: recalled.map(piece),
    summarised: { latest: summary ? piece(summary) : undefined },
    notes: ["Now: noon."],
    offer: () => TOOLS,
  };
}

function forAnyPrompt(check) {
  const fitted = (turns, room) => {
    const material = materialOf(turns);
    check(fitPrompt(material, { room, tools: true }), { room, turns, material });
  };
  fc.assert(fc.property(aConversation, aRoom, fitted), seeded(100));
}

const textOf = ({ messages }) => messages.map((message) => message.text).join("\n");

test("the prompt fits", () => {
  forAnyPrompt(({ messages, tools }, { room }) => {
    expect(tokensInMessages(messages) + tokensIn(JSON.stringify(tools))).toBeLessThanOrEqual(room);
  });
});

test("calls stay with their results, the sides alternate, and no character is cut in half", () => {
  forAnyPrompt((prompt) => {
    checkConversation({ messages: prompt.messages, tools: [] });
    const order = prompt.messages.map(({ role }) => role[0]).join("");
    expect(order).toMatch(/^su(at*|au)*$/);
    expect(order).not.toMatch(/aa|uu|tu|a$/);
    expect(textOf(prompt).isWellFormed()).toBe(true);
  });
});

test("the request is always there, and word for word if it is short", () => {
  forAnyPrompt((prompt, { turns }) => {
    const { said } = turns.at(-1);
    const kept = tokensIn(said) < 40 ? said : "";
    expect(textOf(prompt)).toContain(`Request ${turns.length - 1}: ${kept}`);
  });
});

test("a prompt is labelled as exposed if it shows outside content, or its run read any", () => {
  forAnyPrompt((prompt, { material }) => {
    const read = material.steps.some(({ label }) => isOutside(label));
    if (read || textOf(prompt).includes(TAINT)) expect(isOutside(prompt.label)).toBe(true);
  });
});

test("a turn that is left out is among those to be summarised", () => {
  forAnyPrompt((prompt, { material: { earlier } }) => {
    for (const turn of earlier.filter((each) => !prompt.surplus.includes(each))) {
      expect(textOf(prompt)).toContain(turn.steps[0].text.slice(0, "Request 0:".length));
    }
  });
});

test("the rules and tools are the same bytes, whatever the conversation and the window", () => {
  const prefixes = new Set();
  forAnyPrompt(({ messages, tools }) => prefixes.add(JSON.stringify([messages[0], tools])));
  expect(prefixes.size).toBe(1);
});
