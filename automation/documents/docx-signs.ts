/** What Word draws instead of spelling out: equations, and the signs of its symbol fonts. */
import { child, named, type Xml } from "./office.ts";

/** Each sign, with its places in the font. */
const TICKS: Record<string, Record<string, number[]>> = {
  wingdings: {
    "☐": [0x6f, 0x70, 0x71, 0x72, 0xa8],
    "☒": [0x78, 0xfd],
    "☑": [0xfe],
    "✓": [0xfc],
    "✗": [0xfb],
  },
  "wingdings 2": {
    "☐": [0x2a, 0xa3],
    "☒": [0x51, 0x53, 0x54],
    "☑": [0x52],
    "✓": [0x50],
    "✗": [0x4f],
  },
};

export function symbolOf({ at: { font = "", char = "" } }: Xml): string {
  const point = Number.parseInt(char, 16);
  const isLetter = point >= 0x20 && point < 0xd800 && !/dings|^symbol$/i.test(font);
  if (isLetter) return String.fromCharCode(point);
  const signs = Object.entries(TICKS[font.toLowerCase()] ?? {});
  return signs.find(([, places]) => places.includes(point & 0xff))?.[0] ?? "[Symbol]";
}

/** On one line, as it would be typed. Nothing, if the node is no such part of an equation. */
export function mathOf(node: Xml, inside: (node: Xml) => string): string | undefined {
  const part = (name: string) => named(node, name).map(inside).join("");
  const sign = (name: string, usual: string) =>
    child(node, `${node.name}Pr`, name)?.at.val ?? usual;
  const led = (mark: string, text: string) => text && mark + (text.length > 1 ? `(${text})` : text);
  switch (node.name) {
    case "f":
      // A drawing's formulas have the same name.
      return child(node, "num") && `(${part("num")})/(${part("den")})`;
    case "sup":
      return led("^", inside(node));
    case "sub":
      return led("_", inside(node));
    case "rad":
      return `${led("^", part("deg"))}√(${part("e")})`;
    case "nary":
      return `${sign("chr", "∫")}${led("_", part("sub"))}${led("^", part("sup"))} ${part("e")}`;
    case "d":
      return (
        sign("begChr", "(") +
        named(node, "e").map(inside).join(sign("sepChr", "|")) +
        sign("endChr", ")")
      );
    default:
      return undefined;
  }
}
