/**
 * A message is a flat list of styled spans. Lists, headings and tables are already laid out as
 * text, so a message can be cut anywhere, and `draw` nests whatever is on each side of the cut.
 */
export interface Style {
  readonly bold?: boolean;
  readonly italic?: boolean;
  readonly strike?: boolean;
  readonly quote?: boolean;
  /** An http, https or mailto address. */
  readonly href?: string;
  /** Code is drawn with no other style but `quote`, which is all that every platform allows. */
  readonly code?: boolean;
  /** Marks a code block, which is never quoted. Empty when the language is not known. */
  readonly language?: string;
}

export interface Span extends Style {
  readonly text: string;
}

interface Range {
  readonly start: number;
  readonly end: number;
}

export function textOf(spans: readonly Span[]): string {
  return spans.map((span) => span.text).join("");
}

export function isCode(span: Span): boolean {
  return span.code === true || span.language !== undefined;
}

export function asCode(span: Span): Span {
  return isCode(span) ? span : { text: span.text, quote: span.quote, code: true };
}

/** Changes the text within each range. The ranges are in order and do not overlap. */
export function restyle<Marked extends Range>(
  spans: readonly Span[],
  ranges: readonly Marked[],
  change: (piece: Span, range: Marked) => Span,
): readonly Span[] {
  if (ranges.length === 0) return spans;
  const pieces: Span[] = [];
  let next = 0;
  let offset = 0;
  for (const span of spans) {
    const end = offset + span.text.length;
    for (let at = offset; at < end; ) {
      const range = ranges[next];
      const inside = range !== undefined && at >= range.start;
      const stop = Math.min(end, (inside ? range.end : range?.start) ?? end);
      const piece = { ...span, text: span.text.slice(at - offset, stop - offset) };
      pieces.push(inside ? change(piece, range) : piece);
      if (inside && stop === range.end) next++;
      at = stop;
    }
    offset = end;
  }
  return merge(pieces);
}

const STYLES = ["bold", "italic", "strike", "quote", "href", "code", "language"] as const;

/** Joins neighbours of one style, and drops empty spans. */
export function merge(spans: readonly Span[]): Span[] {
  const merged: Span[] = [];
  for (const span of spans) {
    const last = merged.at(-1);
    if (last && STYLES.every((style) => last[style] === span[style])) {
      merged[merged.length - 1] = { ...last, text: last.text + span.text };
    } else if (span.text) merged.push(span);
  }
  return merged;
}

/** Takes the white space off both ends. White space in code is part of the code. */
export function trim(spans: readonly Span[]): { before: string; inside: Span[]; after: string } {
  const solid = (span: Span) => isCode(span) || span.text.trim() !== "";
  const first = spans.findIndex(solid);
  const last = spans.findLastIndex(solid);
  if (first < 0) return { before: textOf(spans), inside: [], after: "" };
  let before = textOf(spans.slice(0, first));
  let after = textOf(spans.slice(last + 1));
  const inside = spans.slice(first, last + 1).map((span, index) => {
    if (isCode(span)) return span;
    const start = index === 0 ? span.text.length - span.text.trimStart().length : 0;
    const end = index === last - first ? span.text.trimEnd().length : span.text.length;
    before += span.text.slice(0, start);
    after = span.text.slice(end) + after;
    return { ...span, text: span.text.slice(start, end) };
  });
  return { before, inside, after };
}
