/** The `mcp` section of config.yaml. */
import { z } from "zod";
import {
  credential,
  list,
  namesDiffer,
  refuser,
  section,
  text,
  url,
  wholeNumber,
  withoutCredential,
} from "./config-values.ts";

const word = z
  .union([z.string(), z.number(), z.boolean()], "write text, in quotes")
  .transform(String);

const env = z
  .record(z.string(), withoutCredential(word), 'write each variable as "NAME: value"')
  .refine(
    (variables) => Object.keys(variables).every((name) => /^[a-z_]\w*$/i.test(name)),
    "name each variable with letters, digits and _",
  );

const FOR_URL = ["token", "clientId", "clientSecret"] as const;

const server = section({
  /** With no "_", one server's tool can never be named as another's. */
  name: text.regex(/^[a-z][a-z0-9]{0,19}$/, "write up to 20 small letters and digits"),
  /** The program, and then each of its arguments. */
  run: list(word).min(1, "name the program").optional(),
  env: env.optional(),
  /** To many servers, a slash at the end matters. */
  url: text
    .refine((value) => url.safeParse(value).success, {
      error: ({ input }) => url.safeParse(input).error?.issues[0]?.message,
    })
    .optional(),
  token: credential.optional(),
  clientId: text.optional(),
  clientSecret: credential.optional(),
  readOnly: list(text).default([]),
  seconds: wholeNumber(1, 3600).default(60),
}).superRefine((given, context) => {
  const refuse = refuser(context);
  if (!given.run && !given.url) refuse("url", "add the server's address, or a program to run");
  if (given.run && given.url) refuse("url", "give an address or a program to run, not both");
  if (given.env && !given.run) refuse("env", "remove it: only a program has variables");
  for (const key of FOR_URL.filter((each) => given[each] && given.run))
    refuse(key, "remove it: a program gets its credentials as variables");
  if (given.clientSecret && !given.clientId) refuse("clientId", "add it");
  if (given.token && given.clientId) refuse("token", "give a token or a client id, not both");
});

export const mcp = list(server).refine(namesDiffer, "give each server a name of its own");

export type McpServer = z.output<typeof server>;
