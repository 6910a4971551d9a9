/** Tells a scanned page from a nearly empty one, and takes its picture out where nothing can draw it. */
import { PNG } from "pngjs";
import { type getDocumentProxy, getResolvedPDFJS } from "unpdf";
import type { Picture } from "../../core/document.ts";

export type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
export type Page = Awaited<ReturnType<Pdf["getPage"]>>;

interface Pixels {
  readonly width: number;
  readonly height: number;
  readonly data?: Uint8Array;
}

/** Letters that were turned into outlines are a shape each. A blank page has a frame at most. */
const MANY_SHAPES = 30;
const LONGEST_SIDE = 3600;

/** `covered` is the share of the page under pictures, and `largest` names one of them. */
export async function drawnOn(page: Page) {
  const { OPS } = await getResolvedPDFJS();
  const { fnArray, argsArray } = await page.getOperatorList();
  const { width, height } = page.getViewport({ scale: 1 });
  const pictures = [OPS.paintImageXObject, OPS.paintInlineImageXObject, OPS.paintImageMaskXObject];
  const saved: number[] = [];
  let area = 1 / (width * height);
  let covered = 0;
  let shapes = 0;
  let hasLetters = false;
  let largest: { area: number; name?: string } = { area: 0 };
  const scale = ([a = 1, b = 0, c = 0, d = 1]: Iterable<number>) => Math.abs(a * d - b * c);
  for (const [index, operator] of fnArray.entries()) {
    const given = argsArray[index];
    if (operator === OPS.save || operator === OPS.paintFormXObjectBegin) saved.push(area);
    if (operator === OPS.restore || operator === OPS.paintFormXObjectEnd)
      area = saved.pop() ?? area;
    if (operator === OPS.transform) area *= scale(given);
    if (operator === OPS.paintFormXObjectBegin) area *= scale(given[0] ?? []);
    if (operator === OPS.constructPath) shapes++;
    if (operator === OPS.showText)
      hasLetters ||= given[0]?.[0]?.unicode !== " " || given[0].length > 3;
    if (pictures.includes(operator)) covered += area;
    if (operator === OPS.paintImageXObject && area > largest.area)
      largest = { area, name: given[0] };
  }
  const hasMarks = covered > 0 || shapes > MANY_SHAPES || hasLetters;
  return { covered, hasMarks, largest: largest.name };
}

/** In sixteen greys, which pack small. Nothing, if it is packed in a way that only Poppler reads. */
export async function pictureOf(page: Page, name?: string): Promise<Picture | undefined> {
  if (!name) return undefined;
  const objects = name.startsWith("g_") ? page.commonObjs : page.objs;
  const pixels = await new Promise<Pixels | null>((resolve) => objects.get(name, resolve));
  if (!pixels?.data) return undefined;
  const { data, width, height } = pixels;
  const channels = Math.floor(data.length / (width * height));
  const shade = (x: number, y: number) =>
    channels >= 3
      ? (data[(y * width + x) * channels + 1] ?? 0)
      : (((data[y * Math.ceil(width / 8) + (x >> 3)] ?? 0) >> (7 - (x & 7))) & 1) * 255;
  const step = Math.ceil(Math.max(width, height) / LONGEST_SIDE);
  const png = new PNG();
  png.width = Math.ceil(width / step);
  png.height = Math.ceil(height / step);
  png.data = Buffer.alloc(png.width * png.height);
  for (let y = 0, at = 0; y < height; y += step) {
    for (let x = 0; x < width; x += step) png.data[at++] = shade(x, y) & 0xf0;
  }
  const grey = { colorType: 0, inputColorType: 0, inputHasAlpha: false, filterType: 0 } as const;
  return { type: "image/png", bytes: PNG.sync.write(png, grey) };
}
