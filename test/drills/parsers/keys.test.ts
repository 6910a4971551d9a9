/** The names of keys, as a model writes them for the desktop. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { keyboardOn } from "../../../automation/desktop/x11/keyboard.ts";
import { always, outcomeOf } from "./property.ts";
import { damaged, oneOf, soup } from "./texts.ts";

/** With their symbols in X11's keysymdef.h. Here a key's code is its symbol. */
const MODIFIERS = { ctrl: 0xffe3, Control: 0xffe3, SHIFT: 0xffe1, alt: 0xffe9, cmd: 0xffeb };
const KEYS = {
  ...{ Enter: 0xff0d, esc: 0xff1b, PageUp: 0xff55, ArrowLeft: 0xff51, F4: 0xffc1 },
  ...{ space: 0x20, plus: 0x2b, "-": 0x2d, 7: 0x37, S: 0x73, é: 0xe9 },
};
const SYMBOLS = { ...MODIFIERS, ...KEYS };
const SPARE = [1, 2, 3, 4].map((code) => [code, [0]]);
const LAYOUT = new Map([...Object.values(SYMBOLS).map((symbol) => [symbol, [symbol]]), ...SPARE]);

/** What was down each time that a chord was complete. Nothing may stay down. */
async function pressing(written) {
  const chords = [];
  const down = new Set();
  let rising = false;
  function hold(_, code, pressed) {
    if (rising && !pressed) chords.push([...down]);
    rising = pressed;
    if (pressed) down.add(code);
    else down.delete(code);
  }
  const X = { ChangeKeyboardMapping() {} };
  const display = { X, hold, keys: async () => LAYOUT, state: async () => 0 };
  const { problem } = await outcomeOf(() => keyboardOn(display, async () => {}).press(written));
  expect([...down]).toEqual([]);
  return { chords, problem };
}

const chord = fc
  .tuple(fc.shuffledSubarray(Object.keys(MODIFIERS)), oneOf(...Object.keys(KEYS)))
  .map((names) => names.flat());
const sequence = fc
  .tuple(fc.array(chord, { minLength: 1, maxLength: 4 }), oneOf("+", " + "), oneOf(" ", "  ", "\n"))
  .map(([chords, plus, gap]) => ({
    written: chords.map((names) => names.join(plus)).join(gap),
    chords: chords.map((names) => [...new Set(names.map((name) => SYMBOLS[name]))]),
  }));

test(
  "keys are held together and pressed in turn as they are written",
  always(sequence, async ({ written, chords }) => {
    expect(await pressing(written)).toEqual({ chords, problem: undefined });
  }),
);

test(
  "any other text presses keys, or is refused before a key goes down",
  always(
    300,
    fc.oneof(damaged(sequence.map(({ written }) => written)), soup("+", "ctrl", "arrow")),
    async (written) => {
      const { chords, problem } = await pressing(written);
      if (problem?.startsWith("There is no key called")) expect(chords).toEqual([]);
      else if (!problem) expect(chords).not.toEqual([]);
    },
  ),
);
