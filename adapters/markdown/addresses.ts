/**
 * Decides which addresses are links. With a list, a link's destination is always taken from the
 * list and never from the text, so that nothing can ride along in a fragment or a spelling.
 */
import { type FoundLink, findLinks, normalizeUrl } from "../../core/links.ts";
import { asCode, isCode, restyle, type Span, type Style, textOf } from "./span.ts";

const LINKABLE = /^(?:https?|mailto):/i;

export class Addresses {
  /** For each listed address, the ways in which the list spells it. */
  readonly #listed: Map<string, string[]> | undefined;
  readonly #fits: (href: string) => boolean;

  /** `fits` says whether one message has room for a link to this destination. */
  constructor(links: readonly string[] | undefined, fits: (href: string) => boolean) {
    this.#fits = fits;
    this.#listed = links && new Map();
    for (const link of links ?? []) {
      const href = normalizeUrl(link);
      if (href) this.#listed?.set(href, [...(this.#listed.get(href) ?? []), link]);
    }
  }

  /** A link that may not be one is shown as its label, then its destination as code. */
  showLink(label: readonly Span[], destination: string, style: Style): Span[] {
    const absolute = LINKABLE.test(destination) || /^www\./i.test(destination);
    const href = absolute ? this.#href(destination) : undefined;
    const address = href ? { ...style, text: href, href } : asCode({ ...style, text: destination });
    const text = textOf(label);
    if (!text) return [address];
    if (href && !label.some((span) => span.href) && !this.#holdsUnlisted(text)) {
      return label.map((span) => ({ ...span, code: undefined, href }));
    }
    if (!destination) return [...label];
    if (!href && spells(text, destination)) return [address];
    return [...label, { ...style, text: " (" }, address, { ...style, text: ")" }];
  }

  /** Runs on each part after the cut, which may itself have made an address out of a word. */
  guard(spans: readonly Span[]): readonly Span[] {
    const marked = this.#markBare(spans);
    if (!this.#listed) return marked;
    // A space that sets a link apart can complete an address beside it.
    const spaced = setApart(marked);
    const whole = spaced.length > marked.length ? this.#markBare(spaced) : marked;
    // Some clients read across formatting, and others read each run of it alone.
    return whole.flatMap((span) => (span.href || isCode(span) ? span : this.#markBare([span])));
  }

  /** Breaks unlisted addresses in text that has no code style to protect them. */
  defang(spans: readonly Span[], linkable?: RegExp): readonly Span[] {
    if (!this.#listed) return spans;
    const text = textOf(spans);
    const unlisted = findLinks(text).filter(
      ({ url }) => (linkable?.test(url) ?? true) && !this.#isListedAsWritten(url),
    );
    const broken = restyle(spans, unlisted, (piece) => ({
      ...piece,
      text: piece.text.replace(/[.:]/g, "[$&]"),
    }));
    // Breaking one address can uncover another, as in "www.mailto:".
    return textOf(broken) === text ? spans : this.defang(broken, linkable);
  }

  #markBare(spans: readonly Span[]): readonly Span[] {
    const found = findLinks(textOf(spans)).map((link) => ({ ...link, as: this.#judge(link) }));
    return restyle(spans, found, (piece, { as }) => {
      if (as === "code" && (this.#listed || !piece.href)) return asCode(piece);
      return typeof as === "string" || piece.href || isCode(piece) ? piece : { ...piece, ...as };
    });
  }

  #judge({ url }: FoundLink): "text" | "code" | { href: string } {
    if (this.#listed && !this.#isListedAsWritten(url)) return "code";
    // A name alone, such as "notes.md", may not be an address at all.
    if (!this.#listed && !/[/@]|^www\./i.test(url)) return "text";
    const href = this.#href(url);
    return href ? { href } : "code";
  }

  #href(written: string): string | undefined {
    const base = normalizeUrl(written);
    if (!base || !LINKABLE.test(base) || this.#listed?.has(base) === false) return undefined;
    const fragment = fragmentOf(written);
    const kept = this.#listed?.get(base)?.some((link) => fragmentOf(link) === fragment) ?? true;
    const href = new URL(kept ? base + fragment : base).href;
    return this.#fits(href) ? href : undefined;
  }

  /** A client links the text that it sees, so that text may hold nothing that the list does not. */
  #isListedAsWritten(written: string): boolean {
    if (!this.#listed?.size) return false;
    const base = normalizeUrl(written) ?? "";
    const spellings = (link: string) => [link, new URL(base + fragmentOf(link)).href];
    const listed = this.#listed.get(base)?.flatMap(spellings) ?? [];
    return LINKABLE.test(base) && listed.some((link) => link.includes(written));
  }

  #holdsUnlisted(text: string): boolean {
    return !!this.#listed && findLinks(text).some(({ url }) => !this.#isListedAsWritten(url));
  }
}

/** Whether a label says nothing but its destination. */
export function spells(label: string, href: string): boolean {
  const base = normalizeUrl(label);
  const whole = base && base + fragmentOf(label);
  return [label, whole, whole && URL.parse(whole)?.href].includes(href);
}

function fragmentOf(address: string): string {
  return /#.*/s.exec(address.trim())?.[0] ?? "";
}

/** Puts a space between a link and words that touch it, which a client could take into the link. */
function setApart(spans: readonly Span[]): Span[] {
  const text = textOf(spans);
  let end = 0;
  return spans.flatMap((span, index) => {
    const start = end;
    end += span.text.length;
    if (!span.href) return [span];
    const space = { text: " ", quote: span.quote };
    const before =
      spans[index - 1]?.href === span.href ||
      /(?:^\p{P}{0,3}|\s\p{P}*)$/u.test(text.slice(Math.max(0, start - 4), start));
    const after =
      spans[index + 1]?.href === span.href || /^\p{P}{0,3}(?:\s|$)/u.test(text.slice(end, end + 4));
    return [...(before ? [] : [space]), span, ...(after ? [] : [space])];
  });
}
