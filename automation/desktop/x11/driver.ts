/** The driver for X11. Waits here are for real programs, so they go by the real clock. */
import { setTimeout as sleep } from "node:timers/promises";
import { Problem } from "../../../core/problem.ts";
import { type Box, BUTTONS, DIRECTIONS, type Driver, type Point } from "../driver.ts";
import { readWords } from "../ocr.ts";
import { encode, locate } from "../pictures.ts";
import { ask, endAsking } from "../programs.ts";
import { accessibilityAt } from "./accessibility.ts";
import { connect, reply } from "./connection.ts";
import { keyboardOn } from "./keyboard.ts";
import { windowsOn } from "./windows.ts";

const FIRST_WHEEL_BUTTON = 4;
/** Programs take a drag for one only if the pointer travels. */
const STRIDES = 12;
/** Two clicks that come closer than this may be taken for a double one. */
const DOUBLE_CLICK = 450;
const ANY_BUTTON = 0x1f00;
const CLIPBOARD = ["-selection", "clipboard"];

export async function openX11(env: NodeJS.ProcessEnv, onEnd: () => void) {
  const connection = await connect(env.DISPLAY ?? "", onEnd);
  const { X, root, hold, point, state } = connection;
  const { list, focus, settle, screen } = windowsOn(connection);
  const keyboard = keyboardOn(connection, settle);
  let lastClick = { x: 0, y: 0, at: -DOUBLE_CLICK };

  /** A window that was just uncovered or changed takes a moment to draw itself. */
  async function capture(wanted?: Box) {
    let pixels = await grab(wanted);
    for (let tries = 0; tries < 4; tries++) {
      await sleep(50);
      await settle();
      const before = pixels;
      pixels = await grab(wanted);
      if (pixels.data.equals(before.data)) break;
    }
    return pixels;
  }

  async function grab(wanted?: Box) {
    const whole = await screen();
    const { x: left, y: top, width: across, height: down } = wanted ?? whole;
    const [x, y] = [Math.max(left, 0), Math.max(top, 0)];
    const width = Math.min(left + across, whole.width) - x;
    const height = Math.min(top + down, whole.height) - y;
    if (width <= 0 || height <= 0) throw new Problem("That window is off the screen.");
    const { depth, data } = await reply<{ depth: number; data: Buffer }>((done) =>
      X.GetImage(2, root, x, y, width, height, 0xffffffff, done),
    );
    if (depth !== 24 && depth !== 32)
      throw new Problem(`The display has ${depth}-bit colour. Set it to 24-bit.`);
    // From blue, green, red and padding.
    for (let at = 0; at < data.length; at += 4)
      data.writeUInt32BE(((data.readUInt32LE(at) << 8) | 0xff) >>> 0, at);
    return { x, y, width, height, data };
  }

  async function onScreen(...points: Point[]): Promise<void> {
    const { width, height } = await screen();
    if (points.some(({ x, y }) => x < 0 || y < 0 || x >= width || y >= height))
      throw new Problem(`That is off the screen, which is ${width} by ${height}.`);
  }

  async function move(to: Point): Promise<void> {
    await onScreen(to);
    point(to.x, to.y);
    await settle();
  }

  async function tap(button: number, times: number): Promise<void> {
    for (let done = 0; done < times; done++) {
      hold("button", button, true);
      hold("button", button, false);
    }
    await released(button);
  }

  /**
   * A window manager holds a click back until it gets to it, which takes seconds after the keymap
   * has changed, and keys would overtake it. Only the thread's time limit ends this wait.
   */
  async function released(button: number): Promise<void> {
    while ((await state()) & ANY_BUTTON & (0x80 << button)) await sleep(10);
  }

  const driver: Driver = {
    windows: list,
    focus,
    controls: accessibilityAt(env.DBUS_SESSION_BUS_ADDRESS),
    async words(box, wanted) {
      const pixels = await capture(box);
      return readWords(pixels, pixels, wanted);
    },
    locate: async (picture) => locate(picture, await capture()),
    async screenshot(wanted) {
      const { data, ...box } = await capture(wanted);
      return { png: encode({ ...box, data }), box };
    },
    move,
    async click(at, button, times, holding) {
      await move(at);
      if (Math.hypot(at.x - lastClick.x, at.y - lastClick.y) < 10)
        await sleep(Math.max(0, lastClick.at + DOUBLE_CLICK - performance.now()));
      const click = () => tap(BUTTONS.indexOf(button) + 1, times);
      await (holding ? keyboard.press(holding, click) : click());
      lastClick = { ...at, at: performance.now() };
      await settle();
    },
    async drag(from, to) {
      await onScreen(to);
      await move(from);
      hold("button", 1, true);
      try {
        for (let stride = 1; stride <= STRIDES; stride++) {
          const along = (start: number, end: number) =>
            Math.round(start + ((end - start) * stride) / STRIDES);
          point(along(from.x, to.x), along(from.y, to.y));
          await sleep(20);
        }
        await settle();
      } finally {
        hold("button", 1, false);
      }
      await released(1);
      await settle();
    },
    async scroll(at, direction, notches) {
      await move(at);
      await tap(FIRST_WHEEL_BUTTON + DIRECTIONS.indexOf(direction), notches);
      await settle();
    },
    type: keyboard.type,
    press: keyboard.press,
    clipboard: async () => (await ask("xclip", [...CLIPBOARD, "-out"])) ?? "",
    async copy(input) {
      if ((await ask("xclip", [...CLIPBOARD, "-in"], { input, forks: true })) === undefined)
        throw new Problem("xclip couldn't take the clipboard.");
    },
  };

  function close(): Promise<void> {
    keyboard.giveBack();
    X.terminate();
    return endAsking();
  }
  return { ...driver, close };
}
