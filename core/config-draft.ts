/** Changes to config.yaml as a YAML document, so that every comment in it stays. */
import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  type Node,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { Problem } from "./problem.ts";

export type Path = readonly (string | number)[];

export function valueAt(values: unknown, path: Path): unknown {
  return path.reduce((inner, step) => (inner as Record<string, unknown> | null)?.[step], values);
}

export class Draft {
  /** The keys that were set, such as "budget.tokens". */
  readonly touched = new Set<string>();
  /** Credentials to be stored with it, by name. */
  readonly secrets = new Map<string, string>();
  readonly #indent: number;
  readonly #indentSeq: boolean;

  constructor(
    private readonly document: Document,
    source: string,
  ) {
    this.#indent = /^\w+:.*\n(?: *(?:#.*)?\n)*( +)[^\s#]/m.exec(source)?.[1]?.length ?? 2;
    this.#indentSeq = !/^- /m.test(source);
    pinComments(document, source);
  }

  /** Without a value, the key or the entry is removed. An entry past a list's end is added. */
  set(path: Path, value: unknown): void {
    const { document } = this;
    if (value === undefined && valueAt(document.toJS(), path) === undefined) return;
    this.touched.add(path.join("."));
    const step = path.at(-1);
    const group = this.#group(path.slice(0, -1), typeof step === "number");
    const old = unshared(group.get(step, true));
    if (value === undefined) remove(group, step);
    else if (isScalar(old) && typeof old.value === typeof value && typeof value !== "object") {
      Object.assign(old, { value, source: undefined, minFractionDigits: undefined });
      // The library would keep it bare, even where a line of it then reads as a key.
      if (old.type === "PLAIN" && String(value).includes("\n")) old.type = "QUOTE_DOUBLE";
    } else group.set(step, this.#inPlaceOf(old, value));
  }

  move(list: Path, from: number, to: number): void {
    this.touched.add(list.join("."));
    const { items } = this.#group(list, true) as YAMLSeq;
    // An anchor has to stand above whatever repeats it.
    for (const item of items) visit(item as Node, { Node: (_, node) => void unshared(node) });
    items.splice(to, 0, ...items.splice(from, 1));
  }

  text(): string {
    const layout = { indent: this.#indent, indentSeq: this.#indentSeq, lineWidth: 0 };
    return this.document.toString(layout);
  }

  /** Made if it is absent or empty, with all that leads to it. */
  #group(path: Path, isList: boolean): YAMLMap | YAMLSeq {
    const { document } = this;
    const step = path.at(-1);
    const parent =
      step === undefined ? undefined : this.#group(path.slice(0, -1), typeof step === "number");
    const found = unshared(parent ? parent.get(step, true) : document.contents);
    if (isMap(found) && found.items.some(({ key }) => isScalar(key) && key.source === "<<"))
      throw shared();
    if (isCollection(found) && found.items.length > 0) return found;
    const made = this.#inPlaceOf(found, isList ? [] : {}) as YAMLMap | YAMLSeq;
    if (parent) parent.set(step, made);
    else document.contents = made;
    return made;
  }

  #inPlaceOf(old: unknown, value: unknown): Node {
    const node = this.document.createNode(value, { aliasDuplicateObjects: false, flow: false });
    node[isScalar(node) ? "comment" : "commentBefore"] = commentsIn(old);
    return node;
  }
}

/**
 * The parser takes a comment after "key:", and one above a list's first entry, for the whole
 * group's. The first would then drop a line, and the second would not move with its entry.
 */
function pinComments(document: Document, source: string): void {
  visit(document, {
    Pair(_, { key, value }) {
      if (!isScalar(key) || !isCollection(value) || !value.commentBefore) return;
      const lines = value.commentBefore.split("\n");
      if (/^ *: *#/.test(source.slice(key.range?.[1]))) key.comment = lines.shift();
      const [first] = value.items;
      value.commentBefore = undefined;
      (isSeq(value) && isNode(first) ? first : value).commentBefore = joined(lines);
    },
  });
}

/** Its comments pass to what follows it, since only their writer knows whether they still matter. */
function remove(group: YAMLMap | YAMLSeq, step: unknown): void {
  const items: unknown[] = group.items;
  const at = items.findIndex((item, index) =>
    isPair(item) ? isScalar(item.key) && item.key.value === step : index === step,
  );
  const [gone] = items.splice(at, 1);
  const comments = isPair(gone) ? [gone.key, gone.value].map(commentsIn) : [commentsIn(gone)];
  const next = items[at];
  const heir = isPair(next) ? next.key : next;
  if (isNode(heir)) heir.commentBefore = joined([...comments, heir.commentBefore]);
  else group.comment = joined([...comments, group.comment]);
}

function commentsIn(tree: unknown): string | undefined {
  const comments: unknown[] = [];
  if (isNode(tree)) {
    visit(tree, {
      Node(_, node) {
        if (node.anchor) throw shared();
        comments.push(node.commentBefore, node.comment);
      },
    });
  }
  return joined(comments);
}

function joined(lines: readonly unknown[]): string | undefined {
  return lines.filter(Boolean).join("\n") || undefined;
}

/** A value that is written once and used twice can't be changed in one place alone. */
function unshared(node: unknown): unknown {
  if (isAlias(node) || (isNode(node) && node.anchor)) throw shared();
  return node;
}

function shared(): Problem {
  return new Problem(
    'That part of config.yaml is shared with another by "&" and "*". Change it in the file.',
  );
}
