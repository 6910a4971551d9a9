/**
 * Splits what a model wrote into what a person may see, its thinking, and the calls that it
 * printed. While the answer streams, whatever may yet turn out to be hidden is held back.
 */
import { mayBeCall, type Reading, readCalls } from "./printed-calls.ts";
import type { RawCall } from "./provider.ts";

export interface Split {
  text: string;
  thinking: string;
  calls: RawCall[];
  /** Thinking ended in a closing tag that nothing had opened. */
  unopened: boolean;
}

/** A stretch of the answer that ends at `end`. With neither calls nor thinking, it is plain text. */
interface Block {
  readonly end: number;
  readonly calls?: readonly RawCall[];
  readonly thinking?: string;
}

const THINK_END = /<\/think(?:ing)?>/;
const RESULT = "<tool_response";
const TAGS = [
  "<think>",
  "<thinking>",
  "</think>",
  "</thinking>",
  "<tool_call>",
  "<function=",
  RESULT,
];
const OPENER =
  /`{3,}|`[^`\n]+`|<\/?think(?:ing)?>|<tool_call>|<tool_response|<function=|(?:\[\s*)?\{(?=\s*(?:["']|$))/g;
const CALL_FENCE = /^(?:json|xml|tool_calls?|tool_code)?\s*/i;
const UNDECIDED_END = /(?:<[\w/]{0,12}|\[\s{0,20}|`[^`\n]{0,80}|(?<!`)``)$/;

export function splitAnswer(raw: string, reading: Reading): Split {
  const split: Split = { text: "", thinking: "", calls: [], unopened: false };
  const openers = new RegExp(OPENER);
  let at = 0;
  for (let match = openers.exec(raw); match; match = openers.exec(raw)) {
    split.text += raw.slice(at, match.index);
    if (match[0].startsWith("</")) {
      const thinking = raw.slice(0, match.index).replace(/<\/?think(ing)?>/g, "");
      Object.assign(split, { text: "", thinking, calls: [], unopened: true });
      at = openers.lastIndex;
      continue;
    }
    // A model that runs on after its call invents the result, and all that follows from it.
    if (match[0] === RESULT && split.calls.length > 0) return tidy(split);
    const rest = raw.slice(match.index);
    const block = blockAt(rest, match[0], reading);
    if (!block) return tidy(split);
    if (block.thinking !== undefined) split.thinking += block.thinking;
    else if (block.calls?.length) split.calls.push(...block.calls);
    else split.text += rest.slice(0, block.end);
    at = match.index + block.end;
    openers.lastIndex = at;
  }
  const tail = raw.slice(at);
  split.text += reading.state === "streaming" ? tail.replace(UNDECIDED_END, holdBack) : tail;
  return tidy(split);
}

function holdBack(end: string): string {
  return end.startsWith("<") && !TAGS.some((tag) => tag.startsWith(end)) ? end : "";
}

function tidy(split: Split): Split {
  // Blank lines go, but not the indentation of a first line, which may be code.
  const text = split.text.replace(/^\s*\n|^ {1,3}(?=\S)/, "").trimEnd();
  return { ...split, text, thinking: split.thinking.trim() };
}

/** Undefined if only more text can tell what the block is. */
function blockAt(text: string, opener: string, reading: Reading): Block | undefined {
  if (opener.startsWith("```")) return fence(text, opener, reading);
  if (opener.startsWith("`") || opener === RESULT) return { end: opener.length };
  if (opener.startsWith("<think")) {
    const { body, end } = enclosed(text, opener.length, THINK_END);
    return { end, thinking: body };
  }
  return opener.startsWith("<") ? tag(text, opener, reading) : json(text, reading);
}

function enclosed(text: string, start: number, closer: RegExp) {
  const match = closer.exec(text.slice(start));
  if (match) {
    const stop = start + match.index;
    return { body: text.slice(start, stop), end: stop + match[0].length, closed: true };
  }
  return { body: text.slice(start), end: text.length, closed: false };
}

/** A block left open must not swallow the tag that ends the thinking around it. */
function leftOpen(text: string): Block | undefined {
  const end = text.search(THINK_END);
  return end === -1 ? undefined : { end };
}

function fence(text: string, opener: string, reading: Reading): Block | undefined {
  const closer = new RegExp(`\`{${opener.length}}(?=\\s|$)`);
  const { body, end, closed } = enclosed(text, opener.length, closer);
  const stray = closed ? undefined : leftOpen(text);
  if (stray) return stray;
  const code = body.replace(CALL_FENCE, "").replace(/<\/?tool_call>\s*/g, "");
  if (closed || reading.state !== "streaming") return { end, calls: readCalls(code, reading) };
  const startsTag = TAGS.some((each) => each.startsWith(code.slice(0, each.length)));
  return !body.includes("\n") || startsTag || mayBeCall(code) ? undefined : { end };
}

function tag(text: string, opener: string, reading: Reading): Block | undefined {
  const { body, end, closed } =
    opener === "<tool_call>"
      ? enclosed(text, opener.length, /<\/tool_call>|(?=<tool_call>)/)
      : enclosed(text, 0, /(?<=<\/function>)(\s*<\/tool_call>)?/);
  const stray = closed ? undefined : leftOpen(text);
  if (stray) return stray;
  if (!closed && reading.state === "streaming") return undefined;
  return { end, calls: readCalls(body, reading, true) };
}

function json(text: string, reading: Reading): Block | undefined {
  const end = endOfJson(text);
  if (end) return { end, calls: readCalls(text.slice(0, end), reading) };
  const stray = leftOpen(text);
  if (stray) return stray;
  if (reading.state === "streaming" && mayBeCall(text)) return undefined;
  return { end: text.length, calls: readCalls(text, reading) };
}

function endOfJson(text: string): number | undefined {
  let depth = 0;
  let quote = "";
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if (character === "\\") at++;
    else if (quote) quote = character === quote ? "" : quote;
    else if (`"'`.includes(character)) quote = character;
    else if ("{[".includes(character)) depth++;
    else if ("}]".includes(character) && --depth === 0) return at + 1;
  }
  return undefined;
}
