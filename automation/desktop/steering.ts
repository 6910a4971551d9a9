/** Looks, finds, acts and checks, on any driver. A `Problem` from here may quote the screen. */
import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../../core/clock.ts";
import { Problem } from "../../core/problem.ts";
import { type Control, type Controls, centreOf, type Driver, type Window } from "./driver.ts";
import { candidates, chooseWindow, findOne, windowsCalled } from "./finding.ts";
import { launch } from "./programs.ts";
import type { Check, Step, Target } from "./steps.ts";
import { DriverLost } from "./thread.ts";
import { typeInto } from "./typing.ts";

const LAUNCH_WAIT = 15 * SECOND;
/** A program that hands over to one that is already running ends at once, and its window follows. */
const HANDOVER_WAIT = 2 * SECOND;

export interface Sight extends Controls {
  readonly window?: Window;
  readonly others: readonly Window[];
  readonly byOcr?: boolean;
}

export class Steering {
  /** The window that was last looked at or named. */
  #known: number | undefined;

  constructor(
    private readonly driver: Driver,
    private readonly env: NodeJS.ProcessEnv,
    /** Throws if no more input may be sent. */
    private readonly mayGoOn: () => void,
  ) {}

  windows(): Promise<Window[]> {
    return this.driver.windows();
  }

  clipboard(): Promise<string> {
    return this.driver.clipboard();
  }

  /** By default OCR is used if the window shows no controls. */
  async look(name?: string, ocr?: boolean): Promise<Sight> {
    if (name) await this.#bring(name);
    const [window, ...others] = await this.windows();
    this.#known = window?.id;
    if (!window) return { others, controls: [] };
    const read = ocr ? { controls: [] } : await this.driver.controls(window);
    if (read.controls.length > 0 || ocr === false) return { window, others, ...read };
    return { window, others, byOcr: true, controls: await this.driver.words(window.box) };
  }

  /** Reads a window where it lies, without bringing it to the front. */
  async peek(name: string): Promise<Sight> {
    const window = chooseWindow(name, await this.windows());
    return { window, others: [], ...(await this.driver.controls(window)) };
  }

  async screenshot(name?: string) {
    const window = await this.#attendTo(name);
    return this.driver.screenshot(name ? window?.box : undefined);
  }

  async find(target: Target, name?: string): Promise<readonly Control[]> {
    return candidates(this.driver, target, await this.#attendTo(name));
  }

  /** It moves no window, so OCR sees only what shows. */
  async check({ window: name, target, value, state, not = false }: Check): Promise<boolean> {
    const all = await this.windows();
    const [window] = name ? windowsCalled(name, all) : all;
    if (!window || !target) return (window !== undefined) !== not;
    const fits = (control: Control) =>
      (value === undefined || control.value === value) &&
      (!state || control.states.includes(state));
    return (await candidates(this.driver, target, window)).some(fits) !== not;
  }

  async act(step: Step): Promise<void> {
    const { driver } = this;
    this.mayGoOn();
    if (step.do === "copy") return driver.copy(step.text);
    if (step.do === "launch") return this.#launch(step.program, step.args ?? []);
    const window = step.window ? await this.#bring(step.window) : await this.#front();
    const target = "target" in step ? step.target : undefined;
    const control = target && (await findOne(driver, target, window));
    const end = step.do === "drag" && (await findOne(driver, step.to, window));
    if (control?.states.includes("disabled") && step.do !== "hover")
      throw new Problem("That control is disabled. Something else may have to be done first.");
    const box = control?.box ?? window?.box;
    const at = box ? centreOf(box) : { x: 0, y: 0 };
    this.mayGoOn();
    try {
      if (step.do === "click")
        await driver.click(at, step.button ?? "left", step.times ?? 1, step.holding);
      else if (step.do === "hover") await driver.move(at);
      else if (step.do === "scroll") await driver.scroll(at, step.direction, step.notches ?? 5);
      else if (step.do === "press") await driver.press(step.keys);
      else if (step.do === "type") await typeInto(driver, control, step.text, this.mayGoOn);
      else if (end) await driver.drag(at, centreOf(end.box));
    } catch (error) {
      // A `Problem` would say that nothing was done, and nobody knows that.
      throw error instanceof DriverLost ? new Error(error.message, { cause: error }) : error;
    }
  }

  /** The window of that name, or else the one in front. */
  async #attendTo(name?: string): Promise<Window | undefined> {
    const window = name ? await this.#bring(name) : (await this.windows())[0];
    this.#known = window?.id;
    return window;
  }

  async #bring(name: string): Promise<Window | undefined> {
    const window = chooseWindow(name, await this.windows());
    this.mayGoOn();
    await this.driver.focus(window);
    this.#known = window.id;
    return (await this.windows()).find(({ id }) => id === window.id);
  }

  /** The person may have switched windows, if only to approve the task, and input must not follow. */
  async #front(): Promise<Window | undefined> {
    const [window] = await this.windows();
    if (!window || window.id === this.#known) return window;
    throw new Problem(
      `Not done: "${window.title}" is in front now. Name the window, or read it first.`,
    );
  }

  async #launch(program: string, args: readonly string[]): Promise<void> {
    const before = (await this.windows()).map(({ id }) => id);
    this.mayGoOn();
    const ending = await launch(program, args, this.env);
    const fresh = async () => (await this.windows()).find(({ id }) => !before.includes(id));
    await until(LAUNCH_WAIT, async () => ending() !== null || (await fresh()) !== undefined);
    if (ending()) throw new Problem(`The program failed as it started (${ending()}).`);
    await until(ending() === 0 ? HANDOVER_WAIT : 0, async () => (await fresh()) !== undefined);
    const window = await fresh();
    this.mayGoOn();
    if (window) await this.driver.focus(window);
    this.#known = window?.id;
  }
}

/** It waits for a real program, so it goes by the real clock. */
async function until(wait: number, holds: () => Promise<boolean>): Promise<void> {
  const end = performance.now() + wait;
  while (!(await holds()) && performance.now() < end) await sleep(100);
}
