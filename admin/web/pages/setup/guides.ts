/** For each channel: what to do on the service's side, and what to bring back. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { ChannelName } from "../../../../core/config-schema.ts";
import { Problem } from "../../../../core/problem.ts";
import { type Content, type Html, html } from "../../html.ts";
import type { Field } from "../settings/fields.ts";
import { oneOf, WHOLE } from "../settings/kinds.ts";

interface Guide {
  steps(): Content[];
  readonly fields: readonly Field[];
  /** What follows from the fields that were filled in, for those that were left empty. */
  implied?(typed: (key: string) => string): Readonly<Record<string, string>>;
  /** How to pair, once the link or the QR code has been opened. */
  readonly pairing: string;
}

/** It opens beside the page, which is waiting for what is found there. */
export function outward(url: string, label: Content, looks = ""): Html {
  return html`<a class="${looks}" href="${url}" target="_blank" rel="noreferrer">${label}</a>`;
}

function apiAddress(example: string, help: string): Field {
  return { key: "apiUrl", label: "API address", example, help, advanced: true, destination: true };
}

function mailServer(key: string, title: string, port: number): Field[] {
  const encryption = oneOf(
    ["", "Choose for me"],
    ["true", "As the port suggests"],
    ["starttls", "STARTTLS"],
    ["false", "None (this machine only)"],
  );
  return [
    {
      key: `${key}.host`,
      label: `${title} server`,
      example: `${key}.example.com`,
      required: true,
      destination: true,
    },
    {
      key: `${key}.port`,
      label: `${title} port`,
      kind: WHOLE,
      example: String(port),
      advanced: true,
    },
    { key: `${key}.tls`, label: `${title} encryption`, kind: encryption, advanced: true },
    { key: `${key}.user`, label: `${title} user name`, example: "The address", advanced: true },
  ];
}

function slackManifest(): string {
  const root = dirname(createRequire(import.meta.url).resolve("reeve-assistant/package.json"));
  return readFileSync(join(root, "docs", "slack-manifest.yaml"), "utf8").replace(/^#.*\n/gm, "");
}

const GMAIL = {
  "imap.host": "imap.gmail.com",
  "smtp.host": "smtp.gmail.com",
  authServer: "mx.google.com",
};

export const GUIDES: Record<ChannelName, Guide> = {
  telegram: {
    steps: () => [
      html`In Telegram, open ${outward("https://t.me/BotFather", "@BotFather")} and send it <code>/newbot</code>.`,
      html`Give your bot a name, and then a username that ends in <code>bot</code>.`,
      "BotFather answers with a token. Copy it, and paste it here.",
    ],
    fields: [
      {
        key: "token",
        label: "Bot token",
        secret: "telegram",
        token: true,
        example: "123456:ABC-def…",
        required: true,
      },
      apiAddress("https://api.telegram.org", "Only for a Bot API server of your own."),
    ],
    pairing: "Then press Start, which sends the code for you.",
  },
  discord: {
    steps: () => [
      html`In Discord's ${outward("https://discord.com/developers/applications", "developer portal")}, choose <b>New Application</b>.`,
      html`On its <b>Bot</b> page, switch on <b>Message Content Intent</b> and save.`,
      html`Choose <b>Reset Token</b>, copy the token, and paste it here.`,
      "In the next step you get a link that adds the bot to a server.",
    ],
    fields: [
      { key: "token", label: "Bot token", secret: "discord", token: true, required: true },
      apiAddress("https://discord.com/api", "Only for a proxy of your own."),
    ],
    pairing: "Then send the bot the code in a direct message.",
  },
  slack: {
    steps: () => [
      html`${outward(`https://api.slack.com/apps?new_app=1&manifest_yaml=${encodeURIComponent(slackManifest())}`, "Create the Slack app")} and pick your workspace. The link fills in the rest.<details><summary>If Slack asks for a manifest</summary><pre>${slackManifest()}</pre></details>`,
      html`On <b>Basic Information</b>, under <b>App-Level Tokens</b>, generate one with the scope <code>connections:write</code>.`,
      html`On <b>OAuth &amp; Permissions</b>, install the app and copy the <b>Bot User OAuth Token</b>.`,
    ],
    fields: [
      {
        key: "appToken",
        label: "App-level token",
        secret: "slack-app",
        token: true,
        example: "xapp-…",
        required: true,
      },
      {
        key: "botToken",
        label: "Bot token",
        secret: "slack-bot",
        token: true,
        example: "xoxb-…",
        required: true,
      },
      apiAddress("https://slack.com/api/", "Only for GovSlack or a proxy of your own."),
    ],
    pairing: "Then send Reeve the code as a message.",
  },
  email: {
    steps: () => [
      "Make a mail account just for Reeve. It takes every new mail there as written to it.",
      html`For Gmail, turn on two-step verification and make an ${outward("https://myaccount.google.com/apppasswords", "app password")}. Leave the servers empty.`,
      "For another provider, look up its IMAP and SMTP servers. Many want an app password too.",
      html`Outlook takes no password. It needs a refresh token, under Advanced: <code>docs/email.md</code> says how to get one.`,
    ],
    fields: [
      { key: "address", label: "Reeve's address", example: "my.reeve@gmail.com", required: true },
      { key: "imap.password", also: "smtp.password", label: "Password", secret: "mail" },
      ...mailServer("imap", "IMAP", 993),
      ...mailServer("smtp", "SMTP", 465),
      {
        key: "authServer",
        label: "Server that vouches for senders",
        example: "mx.example.com",
        help: "The first name in a received mail's Authentication-Results. Without it, only signed mail is believed.",
        advanced: true,
      },
      { key: "oauth.tokenUrl", label: "OAuth token address", advanced: true, destination: true },
      { key: "oauth.clientId", label: "OAuth client id", advanced: true },
      {
        key: "oauth.clientSecret",
        label: "OAuth client secret",
        secret: "mail-client",
        advanced: true,
      },
      {
        key: "oauth.refreshToken",
        label: "OAuth refresh token",
        secret: "mail-refresh",
        advanced: true,
      },
    ],
    implied: (typed) =>
      /@(gmail|googlemail)\.com\s*$/i.test(typed("address")) && !typed("imap.host") ? GMAIL : {},
    pairing: "Then send the mail, with the code as its first line.",
  },
};

export const CHANNELS = Object.keys(GUIDES) as ChannelName[];

export function channelNamed(name: string): ChannelName {
  const channel = CHANNELS.find((each) => each === name);
  if (!channel) throw new Problem("There is no such channel.");
  return channel;
}
