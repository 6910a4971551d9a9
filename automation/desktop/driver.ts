/**
 * What a windowing system has to offer, and all that differs from one to the next. It runs in a
 * worker thread, so only plain data goes in and out. Places are in pixels of the whole screen.
 * `x11/` has the one system so far: `worker.ts` opens its `Driver`, and `lease.ts` its `Brake`.
 */

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Box extends Point {
  readonly width: number;
  readonly height: number;
}

export interface Window {
  readonly id: number;
  readonly title: string;
  readonly program: string;
  readonly pid?: number;
  readonly box: Box;
}

/** The role of a control that is only words, recognised in a picture of the screen. */
export const WORDS = "words";

export interface Control {
  /** Such as "button", "textbox" or "checkbox". */
  readonly role: string;
  readonly name: string;
  /** Never that of a password. */
  readonly value?: string;
  /** Such as "checked", "disabled", "editable" or "multiline". */
  readonly states: readonly string[];
  readonly box: Box;
}

export interface Controls {
  readonly controls: readonly Control[];
  /** There were too many to read them all. */
  readonly cut?: boolean;
}

export const BUTTONS = ["left", "middle", "right"] as const;
export type Button = (typeof BUTTONS)[number];
export const DIRECTIONS = ["up", "down", "left", "right"] as const;
export type Direction = (typeof DIRECTIONS)[number];

/** Each input resolves once the window in front has taken it in, and leaves nothing held down. */
export interface Driver {
  /** The one that has the keyboard comes first. */
  windows(): Promise<Window[]>;
  focus(window: Window): Promise<void>;
  /** Those on show, through accessibility. None if the program offers none. */
  controls(window: Window): Promise<Controls>;
  /** Through OCR: each phrase, or each place where `wanted` stands. */
  words(box: Box, wanted?: string): Promise<Control[]>;
  /** Each place that looks like this PNG, in reading order. */
  locate(picture: Uint8Array): Promise<Box[]>;
  screenshot(box?: Box): Promise<{ png: Uint8Array; box: Box }>;
  move(to: Point): Promise<void>;
  /** `holding` and `keys` are written like "ctrl+shift+s". */
  click(at: Point, button: Button, times: number, holding?: string): Promise<void>;
  drag(from: Point, to: Point): Promise<void>;
  scroll(at: Point, direction: Direction, notches: number): Promise<void>;
  type(text: string): Promise<void>;
  press(keys: string): Promise<void>;
  clipboard(): Promise<string>;
  copy(text: string): Promise<void>;
}

/** Stays on the main thread, so it works however stuck or dead the driver's is. */
export interface Brake {
  /** Lets go of every key and button. */
  release(): Promise<void>;
  /** Stops watching for the stop key. */
  close(): void;
}

export const STOP_KEY = "F12";

export function centreOf({ x, y, width, height }: Box): Point {
  return { x: Math.floor(x + width / 2), y: Math.floor(y + height / 2) };
}

/** Case, spacing, and the colon or dots at the end of a label make no difference to a name. */
export function plain(name: string): string {
  const spaced = name.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim();
  return spaced.replace(/[ :.]{1,4}$/, "") || spaced;
}
