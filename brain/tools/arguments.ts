/** Reads a model's arguments, mending the slips that small models make. */
import { z } from "zod";
import { nearest } from "../../core/nearest.ts";
import type { Effect, Tool } from "../../core/tool.ts";
import { isRecord, readJson } from "../models/arguments.ts";
import type { ToolCall } from "../models/model.ts";

type Values = Readonly<Record<string, unknown>>;

interface Property {
  readonly type?: string;
  readonly items?: Property;
}

export interface Parameters extends Values {
  readonly type: "object";
  readonly properties: Readonly<Record<string, Property>>;
  readonly required?: readonly string[];
}

const WRAPPERS = ["arguments", "parameters", "args", "input"];
const HARMLESS: readonly (Effect | undefined)[] = ["read", "self", "fetch"];

export function parametersOf(tool: Tool): Parameters {
  const schema = z.toJSONSchema(tool.arguments, { io: "input" });
  const { properties = {}, required } = portable(schema) as Partial<Parameters>;
  return { type: "object", properties, ...(required && { required }) };
}

/** Other keywords cost tokens, or some provider refuses them. The tool's schema still enforces them. */
function portable(schema: z.core.JSONSchema.JSONSchema): Values {
  const { type, properties, required, items, default: usual } = schema;
  const choices = (schema.enum ?? [schema.const]).filter((it) => it && typeof it === "string");
  const description = [schema.description, usual !== undefined && `Default: ${usual}`]
    .filter(Boolean)
    .join(" ");
  const inner = (given: unknown) => portable(isRecord(given) ? given : {});
  const fields = Object.entries(properties ?? {}).map(([name, given]) => [name, inner(given)]);
  return {
    type,
    ...(description && { description }),
    ...(choices.length > 0 && { enum: choices }),
    ...(items && { items: inner(items) }),
    ...(properties && { properties: Object.fromEntries(fields) }),
    ...(required && { required }),
  };
}

export type Reading = { readonly values: Values } | { readonly advice: string };

export function readArguments(
  tool: Tool,
  parameters: Parameters,
  given: ToolCall["arguments"],
): Reading {
  const values = mend(parameters, given);
  const parsed = tool.arguments.safeParse(values ?? {});
  const faults = values
    ? [
        ...(parsed.error?.issues ?? []).map((issue) => faultOf(issue, values)),
        ...ignored(tool, parameters, values),
      ]
    : ["the arguments are not a complete JSON object"];
  if (parsed.success && faults.length === 0) return { values: parsed.data };
  const shape = Object.entries(parameters.properties).map(
    ([name, { type }]) => `"${name}"${parameters.required?.includes(name) ? "" : "?"}: ${type}`,
  );
  return { advice: `${faults.join("; ")}. Call ${tool.name} with {${shape.join(", ")}}.` };
}

function faultOf({ path, message }: z.core.$ZodIssue, values: Values): string {
  if (path.length === 0) return message;
  const name = String(path[0]);
  return name in values ? `${name}: ${message}` : `${name} is missing`;
}

/** Passing over `mode: "append"` would replace a file that the model meant to add to. */
function ignored({ effect }: Tool, { properties }: Parameters, values: Values): string[] {
  if (HARMLESS.includes(effect)) return [];
  const isEmpty = (value: unknown) => ["false", '""', "[]", "{}"].includes(JSON.stringify(value));
  return Object.entries(values)
    .filter(([key, value]) => !Object.hasOwn(properties, key) && !isEmpty(value))
    .map(([key]) => `there is no ${key}`);
}

/** A key that fits no argument is kept as it is. */
function mend(parameters: Parameters, given: ToolCall["arguments"]): Values | undefined {
  const { properties, required = [] } = parameters;
  if (typeof given === "string") {
    const [only, ...others] = required;
    if (given.trim() === "") return {};
    return only && others.length === 0 && !/^\s*[{[]/.test(given) ? { [only]: given } : undefined;
  }
  const names = Object.keys(properties);
  const values = new Map(Object.entries(given).filter(([, value]) => value !== null));
  const strays = () => [...values.keys()].filter((key) => !names.includes(key));
  const unfilled = (among: readonly string[]) => among.filter((name) => !values.has(name));
  const rename = (key: string, name: string | undefined) => {
    if (name === undefined) return;
    values.set(name, values.get(key));
    values.delete(key);
  };

  const wrapper = values.size === 1 && strays().find((key) => WRAPPERS.includes(key));
  const wrapped = wrapper && values.get(wrapper);
  const inner = typeof wrapped === "string" ? readJson(wrapped, true) : wrapped;
  if (isRecord(inner)) return mend(parameters, inner);

  for (const key of strays()) {
    const open = unfilled(names);
    rename(key, open.find((name) => key.toLowerCase().endsWith(name)) ?? nearest(key, open));
  }
  const [lone, ...others] = strays();
  const needed = unfilled(required);
  // A lone stray word such as `overwrite: true` must not become a file's content.
  if (lone && others.length === 0 && needed.length === 1 && typeof values.get(lone) !== "boolean") {
    rename(lone, needed[0]);
  }
  return Object.fromEntries(
    [...values].map(([name, value]) => [name, asType(value, properties[name])]),
  );
}

function asType(value: unknown, { type, items }: Property = {}): unknown {
  if (type === "string" && (typeof value === "number" || typeof value === "boolean")) {
    return String(value);
  }
  if (type === "array" && Array.isArray(value)) return value.map((item) => asType(item, items));
  if (typeof value !== "string") return value;
  if (type === "boolean" && /^(true|false)$/i.test(value)) return value.toLowerCase() === "true";
  if ((type === "integer" || type === "number") && /^#?-?\d+(\.\d+)?$/.test(value)) {
    return Number(value.replace("#", ""));
  }
  if (type === "object") return readJson(value, true) ?? value;
  return type === "array" ? asType(asList(value), { type, items }) : value;
}

function asList(text: string): unknown[] {
  try {
    const parsed: unknown = JSON.parse(text);
    return Array.isArray(parsed) ? parsed : [text];
  } catch {
    return [text];
  }
}
