/** The form for each kind of account, and what it is read as. Credentials are typed anew with every change. */
import type { z } from "zod";
import { host, isLoopback, wholeNumber } from "../../../core/config-values.ts";
import type { Connector, ConnectorKind, ConnectorSettings } from "../../../core/connector.ts";
import type { Credentials } from "../../../core/connectors.ts";
import { domainOf, normalizeAddress } from "../../../core/mail/address.ts";
import { Problem } from "../../../core/problem.ts";
import { type Content, html } from "../html.ts";
import type { Visit } from "../page.ts";
import { field, tick } from "../parts.ts";

export const KINDS = {
  mailbox: {
    kind: "mailbox",
    title: "Mailbox",
    about: "Any provider with IMAP and SMTP. Most want an app password, and not your usual one.",
  },
  caldav: {
    kind: "caldav",
    title: "CalDAV calendar",
    about: "Nextcloud, iCloud, Fastmail, Radicale and the like. Reeve can read and change it.",
  },
  feed: {
    kind: "feed",
    title: "Calendar feed",
    about: "An ICS address, such as Google Calendar's secret one. Reeve can only read it.",
  },
} as const;

const PROVIDERS: readonly (readonly [domain: RegExp, imap: string, smtp: string, port: number])[] =
  [
    [/^(gmail|googlemail)\.com$/, "imap.gmail.com", "smtp.gmail.com", 465],
    [/^(icloud|me|mac)\.com$/, "imap.mail.me.com", "smtp.mail.me.com", 587],
    [/^fastmail\.(com|fm)$/, "imap.fastmail.com", "smtp.fastmail.com", 465],
    [/^yahoo\.com$/, "imap.mail.yahoo.com", "smtp.mail.yahoo.com", 465],
    [/^(outlook|hotmail|live)\.com$/, "outlook.office365.com", "smtp-mail.outlook.com", 587],
  ];

const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._-]{0,39}$/u;
const secret = (more = {}) => ({ type: "password", ...more });

export function fieldsFor(kind: ConnectorKind, connector?: Connector): Content {
  const value = connector?.name;
  const name = field("Name", "name", {
    value,
    example: "work",
    help: "What you call it in a chat.",
  });
  const local = tick(
    "Local only: no model beyond this machine sees it",
    "localOnly",
    connector?.localOnly,
  );
  if (kind === "feed")
    return [grid(name, field("Address", "url", secret({ required: true }))), local];
  if (kind === "mailbox")
    return [mailFields(name, connector?.kind === kind ? connector : undefined), local];
  const { url, user } = connector?.kind === kind ? connector : { url: "", user: "" };
  return [
    grid(
      name,
      field("Address", "url", {
        value: url,
        required: true,
        example: "https://caldav.example.com",
      }),
      field("User", "user", { value: user, required: true }),
      field("Password", "password", secret({ required: true })),
    ),
    local,
  ];
}

function mailFields(
  name: Content,
  { address, imap, smtp, oauth }: Partial<Connector<"mailbox">> = {},
) {
  const help = "Known for Gmail, iCloud, Fastmail, Yahoo and Outlook.";
  const plain = imap?.tls === false;
  return [
    grid(
      name,
      field("Address", "address", { value: address, type: "email", required: true }),
      field("IMAP server", "imapHost", { value: imap?.host, example: "imap.example.com", help }),
      field("SMTP server", "smtpHost", { value: smtp?.host, example: "smtp.example.com" }),
      field("Password", "password", secret()),
    ),
    html`<details><summary>Ports, user and OAuth</summary><div class="stack">${[
      grid(
        field("IMAP port", "imapPort", { value: String(imap?.port ?? ""), example: "993" }),
        field("SMTP port", "smtpPort", { value: String(smtp?.port ?? ""), example: "465" }),
        field("User", "user", { value: imap?.user, example: "The address" }),
        field("OAuth token address", "tokenUrl", { value: oauth?.tokenUrl }),
        field("OAuth client id", "clientId", { value: oauth?.clientId }),
        field("OAuth client secret", "clientSecret", secret()),
        field("OAuth refresh token", "refreshToken", secret({ help: "In place of a password." })),
      ),
      tick("No TLS, for a bridge on this machine", "plain", plain),
    ]}</div></details>`,
  ];
}

function grid(...fields: Content[]): Content {
  return html`<div class="inputs">${fields}</div>`;
}

/** Throws a `Problem` that names the field. */
export function connectorFrom(
  visit: Visit,
  before: Connector | undefined,
  typed: Credentials,
): Connector {
  const settings = settingsFrom(before?.kind ?? visit.field("kind"), visit, typed);
  const name = visit.field("name").trim() || (settings.kind === "mailbox" ? "mail" : "calendar");
  if (!NAME.test(name)) throw new Problem("Name: write up to 40 letters, digits and spaces.");
  const localOnly = visit.field("localOnly") !== "";
  return { ...settings, id: before?.id ?? 0, person: visit.person.id, name, localOnly };
}

function settingsFrom(kind: string, visit: Visit, typed: Credentials): ConnectorSettings {
  const given = (name: string) => visit.field(name).trim();
  const needed = (name: string, label: string) => {
    if (!given(name) || /\p{Cc}/u.test(given(name)))
      throw new Problem(`${label}: fill it in, on one line.`);
    return given(name);
  };
  const credential = (name: string, label: string) => {
    needed(name, label);
    return typed.refer(visit.field(name));
  };
  if (kind === "feed") {
    const url = webAddress("Address", given("url").replace(/^webcals?:/i, "https:"), false);
    return { kind, url: typed.refer(url), host: new URL(url).host };
  }
  if (kind === "caldav") {
    const [url, user] = [webAddress("Address", given("url")), needed("user", "User")];
    return { kind, url, user, password: credential("password", "Password") };
  }
  if (kind !== "mailbox") throw new Problem("Choose a kind of account.");

  const address = normalizeAddress(given("address"));
  if (!address) throw new Problem("Address: write one such as ana@example.com.");
  const [, imap = "", smtp = "", port = 465] =
    PROVIDERS.find(([domain]) => domain.test(domainOf(address))) ?? [];
  const oauth = given("refreshToken")
    ? {
        tokenUrl: webAddress("OAuth token address", given("tokenUrl")),
        clientId: needed("clientId", "OAuth client id"),
        clientSecret: given("clientSecret")
          ? credential("clientSecret", "OAuth client secret")
          : undefined,
        refreshToken: credential("refreshToken", "OAuth refresh token"),
      }
    : undefined;
  const password = oauth ? undefined : credential("password", "Password");
  const user = given("user") ? needed("user", "User") : undefined;
  function server(name: string, usual: string, usualPort: number) {
    const label = name.toUpperCase();
    const at = read(
      `${label} server`,
      host,
      given(`${name}Host`) || usual || needed(`${name}Host`, `${label} server`),
    );
    const port = read(`${label} port`, wholeNumber(1, 65_535), given(`${name}Port`) || usualPort);
    const tls = given("plain") === "";
    if (tls || isLoopback(at)) return { host: at, port, tls, user, password };
    throw new Problem("Only a server on this machine may be reached without TLS.");
  }
  return {
    kind,
    address,
    oauth,
    imap: server("imap", imap, 993),
    smtp: server("smtp", smtp, port),
  };
}

function read<Value>(label: string, schema: z.ZodType<Value>, value: unknown): Value {
  const { data, error } = schema.safeParse(value);
  if (error) throw new Problem(`${label}: ${error.issues[0]?.message}.`);
  return data;
}

/** A password goes unencrypted only to this machine. */
function webAddress(label: string, written: string, signsIn = true): string {
  const url = URL.parse(written.includes("://") ? written : `https://${written}`);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new Problem(`${label}: write one that starts with https://, with no password in it.`);
  if (signsIn && url.protocol === "http:" && !isLoopback(url.hostname.replace(/^\[|\]$/g, "")))
    throw new Problem(
      `${label}: use https://, or your password would cross the network unencrypted.`,
    );
  return url.href;
}
