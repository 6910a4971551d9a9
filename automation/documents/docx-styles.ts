/** What Word works out as it shows a document: inherited properties, and the numbers of lists. */
import { child, named, type Xml } from "./office.ts";

const MAX_INHERITANCE = 20;
const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});

export const valueAt = (node: Xml | undefined, ...path: string[]) => child(node, ...path)?.at.val;

export class Styles {
  readonly #byId: Map<string | undefined, Xml>;
  readonly #counters = new Map<Xml, number[]>();
  readonly #begun = new Set<Xml | undefined>();

  constructor(
    styles: Xml | undefined,
    private readonly numbering: Xml | undefined,
  ) {
    this.#byId = new Map(named(styles, "style").map((style) => [style.at.styleId, style]));
  }

  /** Of a run's property such as `vanish`: its own, or else its style's, or its paragraph's style's. */
  isOn(property: string, run: Xml, paragraph: Xml | undefined): boolean {
    const holders = [
      run,
      ...this.#lineage(valueAt(run, "rPr", "rStyle")),
      ...this.#lineage(valueAt(paragraph, "pPr", "pStyle")),
    ];
    const found = holders.map((each) => child(each, "rPr", property)).find(Boolean);
    return found !== undefined && !/^(0|false|off)$/.test(found.at.val ?? "");
  }

  /** What stands before a paragraph's words, such as "## " or "  2.1 ". It counts, so ask in order. */
  lead(paragraph: Xml): string {
    const holders = [paragraph, ...this.#lineage(valueAt(paragraph, "pPr", "pStyle"))];
    const first = (...path: string[]) => holders.map((it) => valueAt(it, ...path)).find(Boolean);
    const depth = Number(first("pPr", "numPr", "ilvl") ?? 0) || 0;
    const marker = this.#marker(first("pPr", "numPr", "numId"), Math.min(Math.abs(depth), 8));
    const [, title, heading] = /^(?:(title)|heading (\d))$/i.exec(first("name") ?? "") ?? [];
    const level = title ? 1 : Number(heading ?? Number(first("pPr", "outlineLvl")) + 1);
    return level >= 1 && level <= 9 ? `${"#".repeat(level)} ${marker.trimStart()}` : marker;
  }

  #lineage(id: string | undefined): Xml[] {
    const lineage: Xml[] = [];
    let style = id ? this.#byId.get(id) : undefined;
    while (style && lineage.length < MAX_INHERITANCE) {
      lineage.push(style);
      style = this.#byId.get(valueAt(style, "basedOn") ?? "");
    }
    return lineage;
  }

  #marker(id: string | undefined, depth: number): string {
    const list = id ? named(this.numbering, "num").find(({ at }) => at.numId === id) : undefined;
    const design = named(list && this.numbering, "abstractNum").find(
      ({ at }) => at.abstractNumId === valueAt(list, "abstractNumId"),
    );
    if (!design) return "";
    const ofLevel = (parent: Xml | undefined, name: string, level: number) =>
      named(parent, name).find(({ at }) => Number(at.ilvl) === level);
    const setting = (level: number, name: string) =>
      valueAt(ofLevel(list, "lvlOverride", level), "lvl", name) ??
      valueAt(ofLevel(design, "lvl", level), name);
    const start = (level: number) => Number(setting(level, "start") ?? 1);
    // Lists of one design count on from each other, unless one says where it starts.
    const counters = (this.#counters.get(design) ?? []).slice(0, depth + 1);
    const override = ofLevel(list, "lvlOverride", depth);
    const restart = this.#begun.has(override) ? undefined : valueAt(override, "startOverride");
    counters[depth] = Number(restart ?? (counters[depth] ?? start(depth) - 1) + 1);
    this.#begun.add(override);
    this.#counters.set(design, counters);
    const pattern = setting(depth, "numFmt") === "bullet" ? "-" : (setting(depth, "lvlText") ?? "");
    const marker = pattern.replace(/%(\d)/g, (_, place) =>
      numeral(counters[place - 1] ?? start(place - 1), setting(place - 1, "numFmt")),
    );
    return marker && `${"  ".repeat(depth)}${marker} `;
  }
}

function numeral(number: number, style = ""): string {
  if (style === "none") return "";
  const isSmall = number >= 1 && number < 4000;
  let written = String(number);
  if (isSmall && style.endsWith("Roman")) written = roman(number);
  if (isSmall && style.endsWith("Letter")) {
    written = String.fromCharCode(97 + ((number - 1) % 26)).repeat(Math.ceil(number / 26));
  }
  return style.startsWith("upper") ? written.toUpperCase() : written;
}

function roman(number: number): string {
  const found = ROMAN.find(([, value]) => value <= number);
  return found ? found[0] + roman(number - found[1]) : "";
}
