/**
 * Reads config.yaml. A fault is told by line, key and fix, and never by quoting the file, which may
 * hold a credential that was pasted in the wrong place.
 */
import { lstatSync, readFileSync, statSync } from "node:fs";
import {
  type Document,
  type ErrorCode,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
} from "yaml";
import type { z } from "zod";
import { type Config, configSchema } from "./config-schema.ts";
import { decodeText } from "./decode.ts";
import type { Home } from "./home.ts";
import { nearest } from "./nearest.ts";
import { messageOf, Problem } from "./problem.ts";

const MAX_BYTES = 256 * 1024;
const FAULTS_SHOWN = 10;

const QUOTE_OR_INDENT =
  'Line up the keys of a group, write each as "key: value", and put quotes around a value that ' +
  "holds punctuation";

const SYNTAX_FIXES: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: "Indent with spaces, not tabs",
  DUPLICATE_KEY: "This key appears twice. Merge the two, or remove one",
  MULTIPLE_DOCS: 'Remove the "---": the file holds one document',
  BAD_DQ_ESCAPE: "Use single quotes around a value that holds a backslash",
  MISSING_CHAR: 'Close any open quote or bracket here or above, and write keys as "key: value"',
  BAD_INDENT: "Line this up with the rest of its group, and close any open bracket above it",
};

interface Fault {
  readonly offset: number;
  readonly fix: string;
}

export function loadConfig(home: Home): Config {
  return parseConfig(readConfig(home), home.config).config;
}

/** Without a `file`, faults name no line: the text is a change that has not been saved. */
export function parseConfig(bytes: Buffer, file?: string) {
  if (bytes.length > MAX_BYTES)
    throw new Problem(`config.yaml holds ${MAX_BYTES / 1024} KB at most.`);
  const lineCounter = new LineCounter();
  // Text copied from a web page has no-break spaces where it seems to have spaces.
  const source = decodeText(bytes).replaceAll("\u00a0", " ");
  const document = parseDocument(source, {
    lineCounter,
    merge: true,
    logLevel: "error",
    stringKeys: true,
  });
  const refusal = (faults: Fault[]) => {
    const lines = faults
      .sort((a, b) => a.offset - b.offset)
      .map(({ offset, fix }) => {
        const { line } = lineCounter.linePos(Math.min(offset, source.trimEnd().length));
        return `${file ? `${file}, line ${line}: ` : ""}${fix}${fix.endsWith("?") ? "" : "."}`;
      });
    return new Problem([...new Set(lines)].slice(0, FAULTS_SHOWN).join("\n"));
  };

  const syntax = syntaxFault(document, source);
  if (syntax) throw refusal([syntax]);
  let values: unknown;
  try {
    values = document.toJS();
  } catch {
    const offset = Math.max(0, source.search(/<<|\*\w/));
    throw refusal([{ offset, fix: 'Write the values out in full, without "*" or "<<"' }]);
  }
  const parsed = configSchema.safeParse(values);
  if (parsed.success) return { source, document, config: parsed.data };
  throw refusal(parsed.error.issues.flatMap((issue) => faultsOf(issue, document)));
}

export function readConfig({ config: path }: Home): Buffer {
  try {
    // A link to nowhere is a config that cannot be read, not one that is absent.
    if (!lstatSync(path, { throwIfNoEntry: false })) return Buffer.alloc(0);
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error("it is not a file");
    if (stats.size > MAX_BYTES) throw new Error(`it is over ${MAX_BYTES / 1024} KB`);
    return readFileSync(path);
  } catch (error) {
    throw new Problem(
      `Reeve can't read ${path} (${messageOf(error)}). ` +
        "Make it a text file that you can read, or move it aside to use the defaults.",
    );
  }
}

/** Only the first, because the rest tend to follow from it. */
export function syntaxFault(document: Document, source: string): Fault | undefined {
  const fence = source.search(/^```/m);
  if (fence >= 0)
    return { offset: fence, fix: "Remove the lines of backticks around the settings" };
  const [error] = [...document.errors, ...document.warnings];
  if (error) {
    // After an empty value, a repeated key is placed in the blank space before it.
    const blank = error.code === "DUPLICATE_KEY" ? source.slice(error.pos[0]).search(/\S|$/) : 0;
    return { offset: error.pos[0] + blank, fix: SYNTAX_FIXES[error.code] ?? QUOTE_OR_INDENT };
  }
  let fault: Fault | undefined;
  visit(document, {
    Alias(_, alias) {
      if (alias.resolve(document)) return undefined;
      fault = {
        offset: alias.range?.[0] ?? 0,
        fix: 'Put quotes around a value that starts with "*"',
      };
      return visit.BREAK;
    },
  });
  return fault;
}

function faultsOf(issue: z.core.$ZodIssue, document: Document): Fault[] {
  const where = issue.path
    .map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`))
    .join("")
    .slice(1);
  if (issue.code !== "unrecognized_keys") {
    const fix = `For ${where || "the file"}, ${issue.message}`;
    return [{ offset: locate(document, issue.path).offset, fix }];
  }
  return issue.keys.slice(0, FAULTS_SHOWN).map((key) => {
    const { offset, node } = locate(document, [...issue.path, key]);
    const meant = nearest(key, issue.message.split(", "));
    // A stray value inside braces reads as a key with no colon after it.
    const isWord = /^[a-z_.-]{1,24}$/i.test(key) && (node !== null || meant !== undefined);
    const unknown = `Unknown key${isWord ? ` "${key}"` : ""}${where && ` in ${where}`}.`;
    const hint = meant ? `Did you mean "${meant}"?` : `The keys here are ${issue.message}`;
    return { offset, fix: `${unknown} ${hint}` };
  });
}

/** Where the path's last key stands or, if that is missing, the nearest key above it. */
export function locate(
  document: Document,
  path: readonly PropertyKey[],
): { offset: number; node: unknown } {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    let marker: unknown;
    if (isMap(node)) {
      const pair = node.items.find(({ key }) => isScalar(key) && key.value === step);
      [marker, node] = [pair?.key, pair?.value];
    } else if (isSeq(node)) {
      node = node.items[Number(step)];
      marker = node;
    }
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
  }
  return { offset, node };
}
