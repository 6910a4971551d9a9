/** The zip of XML parts that Word and Excel save. */
import { posix } from "node:path";
import { crc32 } from "node:zlib";
import { Parser } from "htmlparser2";
import yauzl from "yauzl";
import { charsetOf } from "../../core/decode.ts";
import { messageOf, Problem } from "../../core/problem.ts";
import { CUT_OFF, DAMAGED, LOCKED, MAX_UNPACKED, TOO_BIG } from "./parsed.ts";

/** Names have no prefix, since each program picks its own. */
export interface Xml {
  readonly name: string;
  readonly at: Readonly<Record<string, string | undefined>>;
  readonly children: Xml[];
  text: string;
}

export interface Relation {
  readonly id: string;
  /** The last word of its type, such as "styles". */
  readonly type: string;
  /** A part's path, or a link's address. */
  readonly target: string;
}

export function child(parent: Xml | undefined, ...path: string[]): Xml | undefined {
  return path.reduce((node, name) => node?.children.find((each) => each.name === name), parent);
}

export function named(parent: Xml | undefined, name: string): Xml[] {
  return parent?.children.filter((each) => each.name === name) ?? [];
}

export class Package {
  private constructor(
    private readonly zip: yauzl.ZipFile,
    private readonly entries: ReadonlyMap<string, yauzl.Entry>,
  ) {}

  static async open(bytes: Buffer): Promise<Package> {
    if (!bytes.includes("PK\x05\x06", -70_000)) throw new Problem(CUT_OFF);
    const zip = await yauzl.fromBufferPromise(bytes);
    const entries = new Map<string, yauzl.Entry>();
    let unpacked = 0;
    for await (const entry of zip.eachEntry()) {
      unpacked += entry.uncompressedSize;
      if (unpacked > MAX_UNPACKED) throw new Problem(TOO_BIG);
      if (entry.isEncrypted()) throw new Problem(LOCKED);
      entries.set(entry.fileName.toLowerCase(), entry);
    }
    return new Package(zip, entries);
  }

  has(path: string): boolean {
    return this.entries.has(path.toLowerCase());
  }

  /** Of a part, or of the whole package if the path is empty. */
  async relations(path: string): Promise<Relation[]> {
    const { dir, base } = posix.parse(path);
    const list = posix.join(dir, "_rels", `${base}.rels`);
    const root = this.has(list) ? await this.xml(list) : undefined;
    return named(root, "Relationship").map(
      ({ at: { Id, Type = "", Target = "", TargetMode } }) => ({
        id: Id ?? "",
        type: posix.basename(Type),
        target: TargetMode === "External" ? Target : posix.resolve("/", dir, Target).slice(1),
      }),
    );
  }

  /** A part is stopped as soon as it outgrows its header, so the sum of the headers holds. */
  async *chunks(path: string): AsyncGenerator<Buffer> {
    const entry = this.entries.get(path.toLowerCase());
    if (!entry) throw new Problem(DAMAGED);
    let sum = 0;
    try {
      for await (const chunk of await this.zip.openReadStreamPromise(entry)) {
        sum = crc32(chunk, sum);
        yield chunk;
      }
    } catch (error) {
      if (!messageOf(error).includes("too many bytes")) throw error;
      throw new Problem(
        "It unpacks to more than it claims to, so it is damaged or a trap. Ask for a new copy.",
      );
    }
    if (sum !== entry.crc32) throw new Problem(DAMAGED);
  }

  async xml(path: string | undefined): Promise<Xml | undefined> {
    let root: Xml | undefined;
    if (path) for await (root of this.elements(path));
    return root;
  }

  /** The children of the element named `within`, each let go so that a large part fits. Then the root. */
  async *elements(path: string, within?: string): AsyncGenerator<Xml> {
    const local = (name: string) => name.slice(name.indexOf(":") + 1);
    const open: Xml[] = [];
    const ready: Xml[] = [];
    const parser = new Parser(
      {
        onopentag(name, given) {
          const at: Record<string, string> = {};
          for (const key in given) at[local(key)] = given[key] ?? "";
          open.push({ name: local(name), at, children: [], text: "" });
        },
        ontext(text) {
          const node = open.at(-1);
          if (node) node.text += text;
        },
        onclosetag() {
          const node = open.pop();
          const parent = open.at(-1);
          if (node) (parent && parent.name !== within ? parent.children : ready).push(node);
        },
      },
      { xmlMode: true },
    );
    let decoder: InstanceType<typeof TextDecoder> | undefined;
    for await (const chunk of this.chunks(path)) {
      decoder ??= new TextDecoder(charsetOf(chunk.subarray(0, 4)));
      parser.write(decoder.decode(chunk, { stream: true }));
      yield* ready.splice(0);
    }
    if (open.length > 0 || !decoder) throw new Problem(DAMAGED);
  }
}
