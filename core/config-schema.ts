import { isAbsolute } from "node:path";
import { z } from "zod";
import { coders } from "./config-coders.ts";
import { mcp } from "./config-mcp.ts";
import { checkRoutes, embeddings, models, routing } from "./config-models.ts";
import { search, weather } from "./config-search.ts";
import { files, shell } from "./config-shell.ts";
import {
  amount,
  credential,
  flag,
  host,
  hostWithPort,
  isLoopback,
  list,
  section,
  text,
  timeZone,
  url,
  wholeNumber,
} from "./config-values.ts";
import { voice } from "./config-voice.ts";
import { checkRules, watchdog } from "./config-watchdog.ts";

/** For each day, on all paid endpoints together. */
const budget = section({
  tokens: wholeNumber(1000, 1_000_000_000_000).default(2_000_000),
  money: amount(0.01).default(5),
  currency: text
    .toUpperCase()
    .regex(/^[A-Z]{3}$/, "write a three-letter code, such as EUR")
    .default("USD"),
});

/** With `false`, a channel is off and keeps its settings. */
const enabled = flag.optional();

const telegram = section({
  enabled,
  token: credential.default("env:TELEGRAM_BOT_TOKEN"),
  apiUrl: url.default("https://api.telegram.org"),
});

const discord = section({
  enabled,
  token: credential.default("env:DISCORD_BOT_TOKEN"),
  apiUrl: url.default("https://discord.com/api"),
});

const slack = section({
  enabled,
  botToken: credential.default("env:SLACK_BOT_TOKEN"),
  appToken: credential.default("env:SLACK_APP_TOKEN"),
  /** Slack's client appends a method's name directly, so this one ends in a slash. */
  apiUrl: url.overwrite((value) => `${value}/`).default("https://slack.com/api/"),
});

function mailServer(port: number) {
  return section({
    host,
    port: wholeNumber(1, 65_535).default(port),
    tls: z
      .literal([true, false, "starttls"], "write true, false or starttls, without quotes")
      .default(true),
    user: text.optional(),
    password: credential.optional(),
  }).refine((server) => server.tls || isLoopback(server.host), {
    path: ["tls"],
    error: "write true: only a server on this machine may be reached without TLS",
  });
}

const oauth = section({
  tokenUrl: url.refine(
    (value) => /^https:/i.test(value) || isLoopback(URL.parse(value)?.hostname ?? ""),
    "write an address that starts with https://",
  ),
  clientId: text,
  clientSecret: credential.optional(),
  refreshToken: credential,
});

const email = section({
  enabled,
  address: text.regex(/^[^\s@<>]+@[^\s@<>]+$/, "write an address such as reeve@example.com"),
  /** Whose Authentication-Results header to believe. */
  authServer: host.optional(),
  imap: mailServer(993),
  smtp: mailServer(465),
  /** Signs in to each of the two servers that has no password. */
  oauth: oauth.optional(),
});

const backup = section({
  nightly: flag.default(true),
  /** How many days of backups are kept. */
  keep: wholeNumber(1, 3650).default(7),
  passphrase: credential.optional(),
  copyTo: text
    .refine(isAbsolute, "write the folder's whole path, such as /mnt/nas/reeve")
    .optional(),
  notesRemote: text
    .refine(
      (value) =>
        isAbsolute(value) || /^(?:(?:https?|ssh|file):\/\/|\w[\w.@-]*:(?!:))\S+$/.test(value),
      "write a git address such as git@example.com:me/notes.git, or a whole path",
    )
    .refine(
      (value) => !/^https?:\/\/[^/]*@|^\w+:\/\/[^/]*:[^/]*@/.test(value),
      "write it without a password or token, and let git use an SSH key or a credential helper",
    )
    .optional(),
});

const login = section({
  site: url.refine(
    (value) => URL.parse(value)?.pathname === "/",
    "write the sign-in page's address without its path, such as https://www.shop.example",
  ),
  user: text,
  password: credential,
  /** Whose it is. Without it, the owner's. */
  person: text.optional(),
});

const browser = section({
  /** By default, the first Chromium or Chrome on PATH. */
  program: text.optional(),
  /** Chromium's own. */
  sandbox: flag.default(true),
  /** The debugging port of the owner's running Chrome. */
  chromeUrl: url
    .refine(
      (value) => isLoopback(URL.parse(value)?.hostname ?? ""),
      "write an address on this machine, such as http://127.0.0.1:9222",
    )
    .optional(),
  logins: list(login).default([]),
});

export const configSchema = section({
  timezone: timeZone.optional(),
  admin: section({
    port: wholeNumber(0, 65_535).default(7337),
    /** The address to listen on. */
    host: host.default("127.0.0.1"),
    /** Where people reach it, through a tailnet or a proxy. */
    publicUrl: url
      .refine((value) => URL.parse(value)?.pathname === "/", "write it without a path")
      .optional(),
  }).prefault({}),
  models: models.default([]),
  embeddings: embeddings.optional(),
  ...routing,
  watchdog: watchdog.default([]),
  budget: budget.prefault({}),
  channels: section({
    telegram: telegram.optional(),
    discord: discord.optional(),
    slack: slack.optional(),
    email: email.optional(),
  }).prefault({}),
  web: section({
    allowPrivate: list(hostWithPort).default([]),
    deny: list(host).default([]),
  }).prefault({}),
  search: search.prefault({}),
  weather: weather.prefault({}),
  files: files.prefault({}),
  shell: shell.prefault({}),
  coders: coders.default([]),
  browser: browser.prefault({}),
  desktop: section({ enabled: enabled.default(false) }).prefault({}),
  voice: voice.prefault({}),
  mcp: mcp.default([]),
  backup: backup.prefault({}),
  /** No less than a month, which is what `/usage` shows. */
  retention: section({ days: wholeNumber(31, 36_500).default(90) }).prefault({}),
})
  .superRefine(checkRoutes)
  .superRefine(checkRules);

export type Config = z.output<typeof configSchema>;
export type ChannelName = keyof Config["channels"];
export type EmailConfig = z.output<typeof email>;
export type { ModelConfig, Price } from "./config-models.ts";

/** A Telegram token in the environment switches the channel on with no config at all. */
export function withEnvironment(config: Config, env: NodeJS.ProcessEnv): Config {
  if (config.channels.telegram || !env.TELEGRAM_BOT_TOKEN?.trim()) return config;
  return { ...config, channels: { ...config.channels, telegram: telegram.parse({}) } };
}

/** Every `secret:` and `env:` reference in the config or a piece of it, so that its value can be masked. */
export function referencesIn(config: unknown): string[] {
  return JSON.stringify(config ?? null).match(/(?<=")(?:secret|env):[\w.-]+(?=")/g) ?? [];
}
