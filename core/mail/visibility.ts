/**
 * Whether a reader could see an element's text. This is no layout engine, so between "seen" and
 * "hidden" stands "doubtful": pale or tiny text, and whatever a style sheet may have hidden.
 */

export interface Look {
  /** Not drawn, and nothing inside it is. */
  readonly gone: boolean;
  readonly suspect: boolean;
  /** In pixels. */
  readonly size: number;
  readonly ink: Colour;
  readonly paper: Colour;
}

/** The classes (".name"), ids ("#name") and tags that some rule hides. "*" stands for any. */
type Sheet = ReadonlySet<string>;

type Colour = readonly number[];

export const PAGE: Look = {
  gone: false,
  suspect: false,
  size: 16,
  ink: [0, 0, 0],
  paper: [255, 255, 255],
};

const SMALLEST_LEGIBLE = 5;
/** Between two colours, in the channel where they differ most. */
const LEAST_CONTRAST = 40;
const NEVER_DRAWN = /^(?:title|style|script|template|noscript|noembed|iframe|object|svg|xml)$/;
const PALE = /white|^(?:snow|ivory|azure|mintcream|honeydew|seashell|aliceblue|linen|oldlace)$/;
const NOTHING = /^(?:0+(?:\.0*)?|\.0+)[a-z%]*$/;

export function sightOf({ gone, suspect, size, ink, paper }: Look): "seen" | "doubtful" | "hidden" {
  if (gone || size === 0) return "hidden";
  const faint = ink.every((level, index) => Math.abs(level - (paper[index] ?? 0)) < LEAST_CONTRAST);
  return suspect || faint || size < SMALLEST_LEGIBLE ? "doubtful" : "seen";
}

export function lookOf(
  tag: string,
  attributes: Readonly<Record<string, string>>,
  outer: Look,
  sheet: Sheet,
): Look {
  const { class: classes = "", id, color, bgcolor, hidden, style = "" } = attributes;
  const css = `${color ? `color:${color};` : ""}${bgcolor ? `background:${bgcolor};` : ""}${style}`;
  const look = styled(outer, css);
  const names = ["*", tag, `#${id}`, ...classes.split(/\s+/).map((name) => `.${name}`)];
  return {
    ...look,
    gone: look.gone || hidden !== undefined || NEVER_DRAWN.test(tag),
    suspect: look.suspect || names.some((name) => sheet.has(name.toLowerCase())),
  };
}

/** Only the last name in a selector is heeded, so a rule is taken to reach more than it does. */
export function sheetOf(html: string): Sheet {
  const names = new Set<string>();
  for (const [, css = ""] of html.matchAll(/<style\b(.*?)(?:<\/style|$)/gis)) {
    for (const rule of uncommented(css.slice(css.indexOf(">") + 1)).split("}")) {
      const [declarations = "", selectors = ""] = rule.split("{").reverse();
      if (sightOf(styled(PAGE, declarations)) === "seen") continue;
      for (const selector of selectors.toLowerCase().split(",")) {
        const steps = selector.trim().split(/[\s>+~]/);
        const [last = ""] = (steps.at(-1) ?? "").split(/[:[]/);
        names.add(/[.#][\w-]+/.exec(last)?.[0] ?? (/^\w+$/.test(last) ? last : "*"));
      }
    }
  }
  return names;
}

function styled(outer: Look, css: string): Look {
  if (!css.includes(":")) return outer;
  const style = styleOf(css);
  const value = (property: string) => style.get(property) ?? "";
  const any = (properties: string, pattern: RegExp) =>
    properties.split(" ").some((property) => pattern.test(value(property)));
  const clipped = any("overflow overflow-x overflow-y", /hidden|clip/);
  const paper = colourOf(value("background-color")) ?? colourOf(value("background")) ?? outer.paper;
  const isClear = /transparent|^(?:rgb|hsl)a\(.*[,/] ?0?(?:\.0\d*)?\)|^#(?:\w{3}0|\w{6}0\w)$/;
  return {
    gone:
      outer.gone ||
      value("display") === "none" ||
      value("mso-hide") === "all" ||
      any("visibility content-visibility", /hidden|collapse/) ||
      any("opacity", NOTHING) ||
      (clipped && any("height max-height width max-width", NOTHING)),
    suspect:
      outer.suspect ||
      any("opacity", /^0?\.[01]/) ||
      (clipped && any("height max-height width max-width", /^[0-4](?:px|pt)/)) ||
      any("left top right text-indent margin margin-left margin-top", /-\d{3}/) ||
      any("clip clip-path transform filter", /rect|inset|circle|scale|translate|opacity/) ||
      any("display visibility opacity font-size", /var\(|calc\(|\\/),
    size: sizeOf(value("font-size") || value("font"), outer.size),
    ink: any("color -webkit-text-fill-color", isClear)
      ? paper
      : (colourOf(value("color")) ?? outer.ink),
    paper,
  };
}

function styleOf(css: string): Map<string, string> {
  const style = new Map<string, string>();
  const important = new Set<string>();
  for (const declaration of uncommented(css).toLowerCase().split(";")) {
    const [property = "", written = ""] = declaration.split(":").map((side) => side.trim());
    const [value = "", priority] = written.split("!");
    if (value && (priority || !important.has(property))) style.set(property, value.trim());
    if (priority) important.add(property);
  }
  return style;
}

function uncommented(css: string): string {
  return css.replace(/\/\*.*?(?:\*\/|$)|<!--|-->/gs, "");
}

function sizeOf(value: string, outer: number): number {
  const [, amount, unit] =
    /(?:^|\s)(0|[\d.]{1,12}(?=[a-z%]))(px|pt|r?em|%)?(?![\w.])/.exec(value) ?? [];
  if (amount === undefined) return outer;
  const scale = { em: outer, "%": outer / 100, rem: PAGE.size, pt: 4 / 3 }[unit ?? ""] ?? 1;
  return Number(amount) * scale;
}

function colourOf(value: string): Colour | undefined {
  const hex = /^#([\da-f]{6}|[\da-f]{3})/.exec(value)?.[1];
  const digits = hex?.length === 3 ? hex.replace(/./g, "$&$&") : hex;
  if (digits) return [...Buffer.from(digits, "hex")];
  if (/^rgb/.test(value)) {
    const [red = 0, green = 0, blue = 0, alpha] = value.match(/[\d.]+/g)?.map(Number) ?? [];
    const scale = value.includes("%") ? 2.55 : 1;
    return alpha === 0 ? undefined : [red * scale, green * scale, blue * scale];
  }
  if (PALE.test(value) || /^hsl.*\b(?:9\d|100)%\)/.test(value)) return PAGE.paper;
  return /^(?:black|windowtext)$/.test(value) ? PAGE.ink : undefined;
}
