/**
 * The one way to put outside content into a prompt. The fence helps an honest model to tell data
 * from orders. It is not what keeps anyone safe: the label and the gate do that.
 */
import type { Outside } from "../../core/label.ts";
import { INVISIBLE, shorten } from "../../core/words.ts";

const LINE_BREAK = /\r\n?|[\v\f\u0085\u2028\u2029]/g;
const ROLE_TOKEN =
  /<[|｜] ?[^<>\s]{2,40} ?[|｜]?>|<\w{1,30}[|｜]>|<\/s>|\[\/?(?:INST|SYSTEM_PROMPT|TOOL_\w{1,12}|AVAILABLE_TOOLS)\]/gi;
/** Any closing tag, and an opening one that ends. `<user@example.com>` and `<sys/stat.h>` are neither. */
const TAG =
  /[<＜﹤‹〈⟨]\s*(?:[/／]\s*([\p{L}_]{2,30})|([\p{L}_]{2,30})(?=(?:\s[^<>＜﹤‹〈⟨]{0,200})?\/?[>＞﹥›〉⟩]))/gu;
/** As in `List<User>`. */
const TYPE_ARGUMENT = /\w<[A-Z][a-z]+$/;
const RESERVED_TAG =
  /^(outside|context|system|sys|user|assistant|think|tools|tool_call|tool_response|(start|end)_of_turn|bos|eos)$/;
/** Not empty, so that what stood on either side cannot join into a new token. */
const REMOVED = "[removed]";

export function scrub(text: string): string {
  return text
    .replace(LINE_BREAK, "\n")
    .replace(INVISIBLE, "")
    .replace(ROLE_TOKEN, REMOVED)
    .replace(TAG, (tag, closing: string, opening: string, at: number, whole: string) =>
      isReserved(closing ?? opening) && !TYPE_ARGUMENT.test(whole.charAt(at - 1) + tag)
        ? REMOVED
        : tag,
    );
}

export function fence({ source, content }: Outside): string {
  const from = scrub(shorten(`${source.kind} ${source.name}`, 150)).replace(/[\s"<>]+/g, " ");
  return `<outside from="${from.trim()}">\n${scrub(content)}\n</outside>`;
}

/** Whether it stands within a fence in any of the texts, however it is spaced. */
export function isFenced(part: string, texts: readonly string[]): boolean {
  const tight = (text: string) => text.replace(/\s+/g, "");
  const fenced = texts.flatMap((text) => text.match(/<outside from=.*?<\/outside>/gs) ?? []);
  return fenced.some((content) => tight(content).includes(tight(part)));
}

/** Small models copy the fence that they saw around their own earlier replies. */
export function unfence(text: string): string {
  return text.replace(/<\/?outside(?: from="[^"\n]*")?>\n?/g, "").trim();
}

function isReserved(name: string): boolean {
  const plain = name.normalize("NFKC").toLowerCase();
  const disguised = /[a-z]/.test(plain) && /[\p{Script=Cyrillic}\p{Script=Greek}]/u.test(plain);
  return disguised || RESERVED_TAG.test(plain);
}
