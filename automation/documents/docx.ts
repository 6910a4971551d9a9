/** A Word document as it reads with its changes accepted, and without its hidden text. */
import { buffer } from "node:stream/consumers";
import { decodeText } from "../../core/decode.ts";
import { imageTypeOf } from "../../core/file-kinds.ts";
import { contentOf } from "../web/content.ts";
import { mathOf, symbolOf } from "./docx-signs.ts";
import { Styles, valueAt } from "./docx-styles.ts";
import { child, named, type Package, type Relation, type Xml } from "./office.ts";
import { checkPages, MAX_LENGTH, MAX_SCANS, type Parsed, type Scan } from "./parsed.ts";
import { rowLine } from "./rows.ts";

/** `Fallback` repeats a text box for older programs. */
const UNSHOWN = new Set(["del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt"]);
const SIGNS = new Map(Object.entries({ tab: "\t", br: "\n", cr: "\n", noBreakHyphen: "-" }));
const NOTES = { footnotes: "Footnote", endnotes: "Endnote", comments: "Comment" };
const MAX_SPAN = 63;
const EMBEDDED =
  "Part of it is embedded in another format, which I can't read. Open it in Word, save it again, and send that.";

export async function readWord(file: Package, path: string, pages: number): Promise<Parsed> {
  checkPages(pages);
  const relations = await file.relations(path);
  const parts = (type: string) =>
    relations.filter((each) => each.type === type && file.has(each.target));
  const part = (type: string) => file.xml(parts(type)[0]?.target);
  const styles = new Styles(await part("styles"), await part("numbering"));
  const writer = new Writer(styles, relations, await embeddedIn(file, parts("aFChunk")));
  const body = await writer.body(file.elements(path, "body"));
  checkPages(writer.pageBreaks + 1);
  let { hasGap } = writer;
  const around = new Set<string>();
  for (const [type, name] of Object.entries({ header: "Header", footer: "Footer", ...NOTES })) {
    for (const { target } of parts(type)) {
      const root = await file.xml(target);
      const own = new Writer(styles, await file.relations(target));
      for (const note of type in NOTES ? (root?.children ?? []) : root ? [root] : []) {
        const title = [name, note.at.id].filter(Boolean).join(" ");
        const by = note.at.author ? `, by ${note.at.author}` : "";
        const text = type in NOTES && !writer.cited.has(title) ? "" : own.inside(note).trim();
        if (text) around.add(`[${title}${by}] ${text}`);
      }
      hasGap ||= own.hasGap;
    }
  }
  // People paste scans into an empty document to send them.
  const isPictures = !/\p{L}/u.test(body.replace(/\[Picture.*\]/g, ""));
  const scans = isPictures ? await scansIn(file, writer.pictures) : [];
  return {
    what: `A Word document${writer.isTracked ? ", read with its tracked changes accepted" : ""}`,
    isCut: writer.isCut,
    gaps: hasGap ? [EMBEDDED] : [],
    parts: [...(scans.length > 0 ? scans : [body]), [...around].join("\n")],
  };
}

/** Programs that make reports put in whole pages or texts, and leave it to Word to convert them. */
async function embeddedIn(file: Package, parts: readonly Relation[]): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  for (const { id, target } of parts.filter((each) => /\.(x?html?|txt)$/i.test(each.target))) {
    const bytes = await buffer(file.chunks(target));
    const text = decodeText(bytes, contentOf("text/html", bytes).charset).replaceAll("\0", "");
    if (/txt$/i.test(target)) texts.set(id, text);
    else texts.set(id, (await import("../web/readable.ts")).opened(text, "about:blank").whole);
  }
  return texts;
}

async function scansIn(file: Package, paths: Iterable<string>): Promise<Scan[]> {
  const scans: Scan[] = [];
  for (const path of paths) {
    const isWanted = file.has(path) && scans.length < MAX_SCANS;
    const bytes = isWanted ? await buffer(file.chunks(path)) : undefined;
    const type = bytes && imageTypeOf(bytes);
    if (type || !bytes)
      scans.push({ page: scans.length + 1, picture: type ? { type, bytes } : undefined });
  }
  return scans;
}

class Writer {
  pageBreaks = 0;
  isTracked = false;
  isCut = false;
  hasGap = false;
  /** A note goes with its mark, if that was deleted or hidden. */
  readonly cited = new Set<string>();
  readonly pictures = new Set<string>();

  constructor(
    private readonly styles: Styles,
    private readonly relations: readonly Relation[],
    private readonly embedded?: ReadonlyMap<string, string>,
  ) {}

  /** Stops once there is more than is kept. */
  async body(blocks: AsyncIterable<Xml>): Promise<string> {
    let text = "";
    for await (const block of blocks) {
      text += this.#write(block);
      this.isCut = text.length > MAX_LENGTH;
      if (this.isCut) break;
    }
    return text.replace(/\n{3,}/g, "\n\n").trim();
  }

  inside(node: Xml, paragraph?: Xml): string {
    return node.children.map((each) => this.#write(each, paragraph)).join("");
  }

  #write(node: Xml, paragraph?: Xml): string {
    const { name, at } = node;
    this.isTracked ||= /^(ins|del|moveFrom)$/.test(name);
    if (name === "br" && at.type === "page") this.pageBreaks++;
    if (UNSHOWN.has(name)) return "";
    const sign = SIGNS.get(name);
    if (sign) return sign;
    if (name === "t") return node.text;
    if (name === "p") return this.#paragraph(node);
    if (name === "r") return this.#run(node, paragraph);
    if (name === "tr") return this.#row(node);
    if (name === "tc") return `${this.inside(node)}${"\0".repeat(spanOf(node, "gridSpan") || 1)}`;
    if (name === "tbl" || name === "txbxContent") return `\n${this.inside(node)}\n`;
    if (name === "docPr") return at.descr ? `[Picture: ${at.descr}]` : "";
    if (name === "checkBox") return isTicked(node) ? "☒" : "☐";
    if (name === "sym") return symbolOf(node);
    if (name === "altChunk") {
      const text = this.embedded?.get(at.id ?? "");
      this.hasGap ||= text === undefined;
      return `${text ?? "[An embedded part, not read.]"}\n`;
    }
    const target = (id?: string) => this.relations.find((each) => each.id === id)?.target;
    if (name === "blip") {
      this.pictures.add(target(at.embed) ?? "");
      return "[Picture]";
    }
    const note = Object.values(NOTES).find((each) => name === `${each.toLowerCase()}Reference`);
    if (note) {
      this.cited.add(`${note} ${at.id}`);
      return `[${note} ${at.id}]`;
    }
    const inside = (part: Xml) => this.inside(part, paragraph);
    const inner = mathOf(node, inside) ?? inside(node);
    const address = name === "hyperlink" && inner && target(at.id);
    return address ? `[${inner}](${address})` : inner;
  }

  #paragraph(node: Xml): string {
    const text = this.inside(node, node);
    // With its mark deleted, what is left of it runs on into the next, and it takes no number.
    if (child(node, "pPr", "rPr", "del") || child(node, "pPr", "rPr", "moveFrom")) return text;
    if (!text.trim() && child(node, "pPr", "rPr", "vanish")) return "";
    const lead = this.styles.lead(node);
    return text.trim() ? `${lead.startsWith("#") ? "\n" : ""}${lead}${text.trim()}\n` : "\n";
  }

  #run(node: Xml, paragraph?: Xml): string {
    if (this.styles.isOn("vanish", node, paragraph)) return "";
    const text = this.inside(node, paragraph);
    if (!text.trim()) return text;
    if (["strike", "dstrike"].some((it) => this.styles.isOn(it, node, paragraph)))
      return `~~${text}~~`;
    const isRaised = valueAt(node, "rPr", "vertAlign") === "superscript" && /^\d/.test(text);
    return isRaised ? `^${text}` : text;
  }

  /** Cells may be wrapped in other elements, so each ends in a character that XML can't hold. */
  #row(node: Xml): string {
    if (child(node, "trPr", "del")) {
      this.isTracked = true;
      return "";
    }
    const cells = ("\0".repeat(spanOf(node, "gridBefore")) + this.inside(node)).split("\0");
    return cells.some((cell) => cell.trim()) ? `${rowLine(cells.slice(0, -1))}\n` : "";
  }
}

function spanOf(node: Xml, name: string): number {
  return Math.min(Math.abs(Number(valueAt(node, `${node.name}Pr`, name))) || 0, MAX_SPAN);
}

function isTicked(box: Xml): boolean {
  const [state] = [...named(box, "checked"), ...named(box, "default")];
  return state !== undefined && !/^(0|false)$/.test(state.at.val ?? "");
}
