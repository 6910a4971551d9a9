/** Reads the forms in which a model prints a tool call as text, instead of making it. */
import { isRecord, readJson } from "./arguments.ts";
import type { ToolSpec } from "./model.ts";
import type { RawCall } from "./provider.ts";

export interface Reading {
  isTool(name: string): boolean;
  readonly tools: readonly ToolSpec[];
  /** Whether the text stands in outside content, so that the model only repeats it. */
  isQuoted?(text: string): boolean;
  /** Whether more text may come, none will, or the length limit ended it. */
  readonly state: "streaming" | "whole" | "cut-off";
}

const NAME_KEYS = ["name", "tool", "function"];
const ARGUMENT_KEYS = ["arguments", "parameters", "args", "input"];
const CALL_KEYS = [...NAME_KEYS, ...ARGUMENT_KEYS, "id", "type", "tool_calls"];

const FIRST_KEY = /^\s*(?:\[\s*)?(?:\{\s*(?:["']?(\w*)(["']|\s*:)?)?)?/;
const NAME = /^[\s[]*\{[^[\]]{0,100}?["']?(?:name|tool)["']?\s*:\s*["']([\w.-]+)["']/;
const FUNCTION = /<function=([\w.-]+)>([\s\S]*?)(<\/function>|(?=<function=)|$)/g;
const PARAMETER = /<parameter=([^>]+)>\n?([\s\S]*?)\n?(?:<\/parameter>|(?=<parameter=)|$)/g;

/** Whether text that starts like this can be a call, or become one as it grows. */
export function mayBeCall(text: string): boolean {
  const [start = "", key = "", closed] = FIRST_KEY.exec(text) ?? [];
  if (closed) return CALL_KEYS.includes(key);
  return start.length === text.length && CALL_KEYS.some((known) => known.startsWith(key));
}

/** The calls that make up `text`, or none if it is anything else. `tagged` text claims to be one. */
export function readCalls(text: string, reading: Reading, tagged = false): RawCall[] {
  const calls = text.trimStart().startsWith("<function=")
    ? xmlCalls(text, reading)
    : jsonCalls(text, reading, tagged);
  const valid = calls.flatMap((call) => (call && reading.isTool(call.name) ? [call] : []));
  if (valid.length === 0 || valid.length < calls.length) return [];
  return reading.isQuoted?.(text) ? [] : valid;
}

function jsonCalls(text: string, reading: Reading, tagged: boolean): (RawCall | undefined)[] {
  if (!mayBeCall(text)) return [];
  const value = readJson(text, reading.state === "cut-off");
  if (value === undefined) {
    const name = NAME.exec(text)?.[1];
    return name ? [{ name, arguments: text.trim() }] : [];
  }
  const list = isRecord(value) && Array.isArray(value.tool_calls) ? value.tool_calls : value;
  return [list].flat().map((item) => callIn(item, tagged));
}

function callIn(value: unknown, tagged: boolean): RawCall | undefined {
  if (!isRecord(value)) return undefined;
  if (!Object.keys(value).every((key) => CALL_KEYS.includes(key))) return undefined;
  if (isRecord(value.function)) return callIn(value.function, tagged);
  const name = NAME_KEYS.map((key) => value[key]).find((each) => typeof each === "string");
  const key = ARGUMENT_KEYS.find((each) => each in value);
  if (!name || !(key || tagged)) return undefined;
  return { name, arguments: key ? value[key] : {} };
}

function xmlCalls(text: string, { tools, state }: Reading): RawCall[] {
  return [...text.matchAll(FUNCTION)].map(([whole, name = "", body = "", closing]) => {
    if (!closing && state === "cut-off") return { name, arguments: whole };
    const properties = tools.find((tool) => tool.name === name)?.parameters.properties;
    const entries = [...body.matchAll(PARAMETER)].map(([, key = "", value = ""]) => [
      key,
      typed(value, isRecord(properties) ? properties[key] : undefined),
    ]);
    return { name, arguments: Object.fromEntries(entries) };
  });
}

// In this form every value is bare text, and only the tool's schema tells 42 from "42".
function typed(value: string, schema: unknown): unknown {
  const type = isRecord(schema) ? schema.type : undefined;
  const isText = type ? [type].flat().includes("string") : !/^(true|false)$/i.test(value);
  return isText ? value : (readJson(value, false) ?? value);
}
