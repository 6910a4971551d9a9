/** Which addresses may be reached. Pure: nothing here touches the network. */
import ipaddr from "ipaddr.js";
import { Problem } from "../../core/problem.ts";

const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR("2000::/3");
/** Azure's host agent is the one metadata service that sits in a public range. */
const AZURE_HOST = "168.63.129.16";

export const PRIVATE_REFUSAL =
  "That address is private or reserved, so Reeve won't open it. " +
  "The owner can allow a host under web.allowPrivate in config.yaml.";

export const OWN_REFUSAL = "That is Reeve's own server, which its tools never open.";

/** Where Reeve's own server can be reached. */
export interface Own {
  readonly port: number;
  /** Of this machine, besides loopback, if the server listens there. */
  readonly addresses?: readonly string[];
  readonly publicUrl?: string | undefined;
}

/** Whether the URL, at one of these addresses, could lead to Reeve's own server. */
export function isOwn(url: URL, addresses: readonly string[], own: Own | undefined): boolean {
  const isHere = (address: string) =>
    ipaddr.isValid(address) &&
    (/^(loopback|unspecified)$/.test(ipaddr.process(address).range()) ||
      own?.addresses?.some((each) => plain(each) === plain(address)));
  if (portOf(url) === own?.port && addresses.some(isHere)) return true;
  const named = URL.parse(own?.publicUrl ?? "");
  if (!named || hostOf(named) !== hostOf(url)) return false;
  // A proxy that serves a name on one of the web's two ports tends to serve it on both.
  const ports = [portOf(named), portOf(url)];
  return ports[0] === ports[1] || ports.every((port) => port === 80 || port === 443);
}

/** A name with one private address among public ones is as dangerous as a private name. */
export function arePublic(addresses: readonly string[]): boolean {
  return addresses.every(isPublic);
}

function isPublic(address: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  const parsed = ipaddr.parse(address);
  if (parsed.range() !== "unicast") return false;
  return parsed instanceof ipaddr.IPv6 ? parsed.match(GLOBAL_IPV6) : `${parsed}` !== AZURE_HOST;
}

/** The IP address that a URL spells out, if any. `URL` has already undone forms like `0x7f.1`. */
export function literalAddress(url: URL): string | undefined {
  const host = url.hostname.replace(/^\[|\]$/g, "");
  return ipaddr.isValid(host) ? host : undefined;
}

export const DENIED_REFUSAL = "The owner has closed that host to every tool.";

/** An entry closes its name and every name below it, or its address under whatever name. */
export function isDenied(url: URL, addresses: readonly string[], entries: readonly string[]) {
  const hosts = [hostOf(url), ...addresses].map(plain);
  return entries
    .map((entry) => plain(normalEntry(entry)))
    .some((entry) => hosts.some((host) => host === entry || host.endsWith(`.${entry}`)));
}

export type IsAllowed = (url: URL) => boolean;

/** Entries match the host as it is written in a URL, so no other name can borrow its address. */
export function allowList(entries: readonly string[]): IsAllowed {
  const allowed = new Set(entries.map(normalEntry));
  return (url) => allowed.has(hostOf(url)) || allowed.has(`${hostOf(url)}:${portOf(url)}`);
}

function normalEntry(entry: string): string {
  const written = ipaddr.IPv6.isValid(entry) ? `[${entry}]` : entry.trim();
  const [, host, port] = /^(\[[^\]]+\]|[^\s:/\\@?#*]+)(?::(\d+))?$/.exec(written) ?? [];
  if (!host || !URL.parse(`http://${written}`)) {
    throw new Problem(
      `web.allowPrivate or web.deny in config.yaml has "${entry}". ` +
        'Write a host or host:port, such as "nas.local" or "192.168.1.20:8080".',
    );
  }
  return hostOf(new URL(`http://${host}`)) + (port ? `:${Number(port)}` : "");
}

export function portOf(url: URL): number {
  return Number(url.port || (url.protocol === "https:" ? 443 : 80));
}

/** An address in its one spelling. A name stays as it is. */
function plain(host: string): string {
  const bare = host.replace(/^\[|\]$/g, "");
  return ipaddr.isValid(bare) ? String(ipaddr.process(bare)) : host;
}

function hostOf(url: URL): string {
  return url.hostname.replace(/\.$/, "");
}

/** Why a URL is refused, as far as can be told without looking its name up. */
export function refusalOf(url: URL, isAllowed: IsAllowed): string | undefined {
  if (url.protocol !== "http:" && url.protocol !== "https:") {
    return "Only http:// and https:// addresses can be opened.";
  }
  if (url.username || url.password) {
    return "An address with a user name or password in it can't be opened. Leave them out.";
  }
  if (isAllowed(url)) return undefined;
  const literal = literalAddress(url);
  const isPrivate = literal ? !isPublic(literal) : /(^|\.)localhost$/.test(hostOf(url));
  return isPrivate ? PRIVATE_REFUSAL : undefined;
}
