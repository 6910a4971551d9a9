/** The contract by which the admin page shows a page that Reeve's browser has handed to a person. */
export const WINDOW = { width: 1100, height: 800 };

export const KEYS = [
  ...["Enter", "Tab", "Backspace", "Delete", "Escape", "Home", "End"],
  ...["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"],
];

/** What a person does by hand. Points are those of the picture. */
export type Touch =
  | { readonly kind: "click"; readonly x: number; readonly y: number }
  | { readonly kind: "drag"; readonly path: readonly (readonly [x: number, y: number])[] }
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "key"; readonly key: string }
  | { readonly kind: "scroll"; readonly by: number };

/** Both functions may throw a `Problem`. */
export interface HandedPage {
  /** Plain words on what the person is to do. */
  readonly task: string;
  /** What they do when they have finished, if it isn't pressing Done. */
  readonly ending?: string;
  /** A JPEG of the window, and whose page it is. */
  see(): Promise<{ picture: Uint8Array; origin: string }>;
  touch(touch: Touch): Promise<void>;
}

export type PageHandedTo = (person: string) => HandedPage | undefined;
