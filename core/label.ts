/** Where a piece of outside content came from. */
export interface Source {
  /** Chosen by code, so it may appear in a clean prompt: "page", "file", "forwarded message". */
  readonly kind: string;
  /** An address, a file name or a sender. Others may have written it, so it is outside content. */
  readonly name: string;
}

/** Text that the requester did not write. Not a string, so it cannot pass for their words. */
export interface Outside {
  readonly source: Source;
  readonly content: string;
}

/** Carried by every stored text, and inherited by whatever is derived from it. */
export interface Label {
  /** A person's id, or `MODEL` or `CODE`. */
  readonly author: string;
  /** The outside content that the text is, or was derived from. Empty for trusted text. */
  readonly sources: readonly Source[];
  /** Must never reach a model that is not on this machine. */
  readonly localOnly: boolean;
}

export const MODEL = "@model";
export const CODE = "@code";

const MAX_SOURCES = 20;

export function trusted(author: string): Label {
  return { author, sources: [], localOnly: false };
}

export function outside(source: Source): Label {
  return { author: source.kind, sources: [source], localOnly: false };
}

export function isOutside(label: Label): boolean {
  return label.sources.length > 0;
}

/** The label of what `author` writes after reading all of `read`. The newest sources are kept. */
export function derive(author: string, read: readonly Label[]): Label {
  const sources = new Map<string, Source>();
  for (const source of read.filter(isOutside).flatMap((label) => label.sources)) {
    const key = `${source.kind}\n${source.name}`;
    sources.delete(key);
    sources.set(key, source);
  }
  return {
    author,
    sources: [...sources.values()].slice(-MAX_SOURCES),
    localOnly: read.some((label) => label.localOnly),
  };
}
