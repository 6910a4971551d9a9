/**
 * Where a person's account may lead. An owner's server is a configured endpoint, and may be private.
 * A member's may be private only where an owner uses the same one, or has opened it to everyone.
 */
import type { Config } from "../../core/config-schema.ts";
import type { Connector, ConnectorSettings } from "../../core/connector.ts";
import type { Connectors } from "../../core/connectors.ts";
import type { Person } from "../../core/person.ts";
import { portOf } from "./addresses.ts";
import { createGuard, type Guard, type GuardParts } from "./guard.ts";

export type GuardFor = (connector: Connector) => Guard;

export function accountGuards(
  parts: GuardParts & { connectors: Connectors; owners(): Person[]; config(): Config },
): GuardFor {
  function opened(connector: Connector): string[] {
    const owners = parts.owners().map(({ id }) => id);
    const { email } = parts.config().channels;
    return [connector, ...owners.flatMap((id) => parts.connectors.of(id))]
      .filter(({ person }) => owners.includes(person))
      .flatMap(serversOf)
      .concat(email ? serversOf({ ...email, kind: "mailbox" }) : [], parts.allowPrivate());
  }
  return (connector) => createGuard({ ...parts, allowPrivate: () => opened(connector) });
}

/** Each as "host:port". */
function serversOf(settings: ConnectorSettings): string[] {
  if (settings.kind === "feed")
    return ["http", "https"].map((scheme) => hostOf(`${scheme}://${settings.host}`));
  if (settings.kind === "caldav") return [hostOf(settings.url)];
  const { imap, smtp, oauth } = settings;
  return [...[imap, smtp].map(addressOf), ...(oauth ? [oauth.tokenUrl] : [])].map(hostOf);
}

/** The guard knows only of web addresses, so a mail server is given one. */
export function addressOf({ host, port }: { host: string; port: number }): string {
  return `https://${host.includes(":") ? `[${host}]` : host}:${port}`;
}

function hostOf(address: string): string {
  const url = new URL(address);
  return `${url.hostname}:${portOf(url)}`;
}
