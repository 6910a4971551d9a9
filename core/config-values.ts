/** The kinds of value in config.yaml. Each message is the fix, and none repeats the value. */
import { isIPv4, isIPv6 } from "node:net";
import { isAbsolute } from "node:path";
import { z } from "zod";
import { maskCredentials } from "./credentials.ts";
import { REFERENCE } from "./secrets.ts";
import { isTimeZone, nearestTimeZone } from "./time-zones.ts";

/**
 * A group of keys. One that is left empty counts as absent, unless it is itself a group that has
 * defaults for everything. An unknown key's message lists the known ones, for a suggestion.
 */
export function section<Shape extends Record<string, z.ZodType>>(shape: Shape) {
  const known = Object.keys(shape);
  const object = z.strictObject(shape, {
    error: ({ code }) =>
      code === "unrecognized_keys"
        ? known.join(", ")
        : `write its keys as "key: value", each on its own indented line (${known.join(", ")})`,
  });
  const isAbsent = ([key, value]: [string, unknown]) =>
    value === null && known.includes(key) && !shape[key]?.safeParse(null).success;
  return z.preprocess((input) => {
    if (input === null) return {};
    if (typeof input !== "object" || Array.isArray(input)) return input;
    return Object.fromEntries(Object.entries(input).filter((entry) => !isAbsent(entry)));
  }, object);
}

export function list<Item extends z.ZodType>(item: Item) {
  return z.array(item, 'write a list, with "- " before each entry');
}

/** For a list's `refine`. */
export function namesDiffer(all: readonly { name: string }[]): boolean {
  return new Set(all.map(({ name }) => name)).size === all.length;
}

/** For a `superRefine`: puts a fix at a key of what is being checked, or of what is `under` it. */
export function refuser(context: z.RefinementCtx, ...under: (string | number)[]) {
  return (key: string, message: string) =>
    context.addIssue({ code: "custom", path: [...under, key], message });
}

/** For a list's `superRefine`, where the fix can point at the entry that repeats a name. */
export function refuseRepeatedNames(noun: string) {
  return (all: readonly { name?: string }[], context: z.RefinementCtx): void => {
    for (const [index, { name }] of all.entries()) {
      if (name === undefined || all.findIndex((each) => each.name === name) === index) continue;
      refuser(context, index)("name", `an earlier ${noun} has this name, so choose another`);
    }
  };
}

export const flag = z.boolean("write true or false, without quotes");

export function wholeNumber(least: number, most: number) {
  const fix = `write a whole number from ${least} to ${most}`;
  return z.preprocess(
    (input) => (typeof input === "string" && /^\d+$/.test(input) ? Number(input) : input),
    z.int(fix).min(least, fix).max(most, fix),
  );
}

export function amount(least: number) {
  const fix = `write a number from ${least} up, such as 2.50, with no currency sign`;
  return z.preprocess(
    (input) => (typeof input === "string" && /^\d*\.?\d+$/.test(input) ? Number(input) : input),
    z.number(fix).min(least, fix),
  );
}

export const text = z
  .string({ error: ({ input }) => (input === undefined ? "add it" : "write text, in quotes") })
  .trim()
  .min(1, "write a value, or remove the key")
  .refine((value) => !/^[“”„‘’]/.test(value), 'use straight quotes ("), not curly ones');

/** One word of a command, which YAML may have taken for a number. */
export const word = z.union([z.string(), z.number().transform(String)], "write text, in quotes");

export const path = text.refine(
  (value) => isAbsolute(value) || /^~($|[/\\])/.test(value),
  "write the whole path, such as ~/Documents or /srv/scans",
);

/** The value of a program's variable, which may be a reference to a secret but never the secret. */
export function withoutCredential<Value extends z.ZodType<string>>(value: Value) {
  return value.refine(
    (given) => maskCredentials(given) === given,
    'write "secret:NAME", not the credential itself. Store it with `reeve secret set NAME`',
  );
}

const CREDENTIAL_FIX =
  'write "secret:NAME" or "env:NAME", not the credential itself. Store it with ' +
  "`reeve secret set NAME`, or put it in the environment variable NAME";

export const credential = z
  .string(CREDENTIAL_FIX)
  .refine((value) => REFERENCE.test(value) && maskCredentials(value) === value, CREDENTIAL_FIX);

/** Without a trailing slash, so that a path can be appended. */
export const url = z
  .url({ protocol: /^https?$/, error: "write an address that starts with http:// or https://" })
  .refine(
    (value) => !/[?#]|^\w+:\/\/[^/]*@/.test(value),
    'write the address without a user name, a password, "?" or "#"',
  )
  .overwrite((value) => value.replace(/\/+$/, ""));

export const timeZone = text.refine(isTimeZone, {
  error: ({ input }) =>
    `write a time zone as Region/City, such as ${nearestTimeZone(String(input))}`,
});

export const host = text.refine(
  (value) => isIPv6(value) || isHostName(value),
  "write only the host's name or address, such as mail.example.com",
);

export const hostWithPort = text.refine((value) => {
  // No URL can name an interface, as in "fe80::1%eth0".
  if (isIPv6(value)) return !value.includes("%");
  const [, bracketed, name, port] = /^(?:\[(.+)\]|([^:]+))(?::(\d+))?$/.exec(value) ?? [];
  if (!URL.parse(`http://${value}`)) return false;
  if (port !== undefined && (Number(port) < 1 || Number(port) > 65_535)) return false;
  return bracketed === undefined ? isHostName(name ?? "") : isIPv6(bracketed);
}, 'write "host" or "host:port", with no http://, path, range or wildcard');

export function isLoopback(name: string): boolean {
  return /^(localhost|::1)$/i.test(name) || (isIPv4(name) && name.startsWith("127."));
}

function isHostName(name: string): boolean {
  if (/^[\d.]+$/.test(name)) return isIPv4(name);
  return /^[\p{L}\p{N}_-]+(\.[\p{L}\p{N}_-]+)*\.?$/u.test(name);
}
