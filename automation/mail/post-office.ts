/** The way to each person's mail servers. Every visit has a connection of its own, so none idles. */
import { ChannelError } from "../../core/channel.ts";
import type { Clock } from "../../core/clock.ts";
import type { Config } from "../../core/config-schema.ts";
import type { Connector } from "../../core/connector.ts";
import type { Connectors } from "../../core/connectors.ts";
import { Account } from "../../core/mail/account.ts";
import { normalizeAddress } from "../../core/mail/address.ts";
import type { Mailbox } from "../../core/mail/imap.ts";
import { prose } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { addressOf, type GuardFor } from "../net/accounts.ts";
import { explain } from "../net/network-problem.ts";

export type Own = Connector<"mailbox">;

export const NO_MAILBOX = "No mailbox is connected. Add one under Accounts, which /admin opens.";

export interface PostOfficeParts {
  readonly clock: Clock;
  readonly connectors: Connectors;
  readonly guardFor: GuardFor;
  config(): Config;
  resolve(reference: string): string;
}

export class PostOffice {
  /** Kept for the sake of their access tokens. The email channel's is number 0. */
  readonly #accounts = new Map<number, Account>();

  /** Trying an account before it is saved may already replace its refresh token. */
  #tried?: [reference: string, successor: string];

  constructor(private readonly parts: PostOfficeParts) {
    parts.connectors.on("saved", () => {
      if (this.#tried && parts.connectors.renew(...this.#tried)) this.#tried = undefined;
    });
  }

  /** All of theirs, or the one that they named. Throws a `Problem` if that leaves none. */
  mailboxesOf(person: string, named = ""): [Own, ...Own[]] {
    const all = this.parts.connectors.of(person, "mailbox");
    const fits = ({ name, address }: Own) =>
      ["", name.toLowerCase(), address].includes(named.toLowerCase());
    const [first, ...others] = all.filter(fits);
    if (first) return [first, ...others];
    if (all.length === 0) throw new Problem(NO_MAILBOX);
    throw new Problem(
      `There is no such account. There are: ${all.map(({ name }) => name).join(", ")}.`,
    );
  }

  has(person: string): boolean {
    return this.parts.connectors.of(person, "mailbox").length > 0;
  }

  /** The email channel's account, if that is on. */
  reeves(): Account | undefined {
    const { config, resolve, clock } = this.parts;
    const { email } = config().channels;
    if (!email || email.enabled === false) return undefined;
    return this.#kept(0, new Account(email, resolve, clock));
  }

  /** Most providers deliver "reeve+anything@" to "reeve@". */
  isReeves(address: string): boolean {
    const own = normalizeAddress(this.parts.config().channels.email?.address ?? "");
    return own !== undefined && [address, address.replace(/\+[^@]*/, "")].includes(own);
  }

  accountOf(connector: Own): Account {
    return this.#kept(connector.id, this.candidate(connector, this.parts.resolve));
  }

  candidate(connector: Own, resolve: PostOfficeParts["resolve"]): Account {
    const { guardFor, clock, connectors } = this.parts;
    const guard = guardFor(connector);
    return new Account(connector, resolve, clock, {
      async check(host, port) {
        const addresses = await guard
          .addresses(new URL(addressOf({ host, port })))
          .catch((error: unknown) => {
            throw new Problem(explain(error));
          });
        // Only one is tried, and many home networks have no IPv6.
        return addresses.find((each) => !each.includes(":")) ?? (addresses[0] as string);
      },
      async post(url, form, signal) {
        const headers = { "content-type": "application/x-www-form-urlencoded" };
        const asking = { method: "POST", headers, body: String(form) };
        const { status, body } = await guard.fetch(new URL(url), signal, asking);
        return new Response(String(body), { status });
      },
      keep: (successor) => {
        const reference = connector.oauth?.refreshToken ?? "";
        const kept = connectors.renew(reference, successor);
        if (!kept) this.#tried = [reference, successor];
        return kept;
      },
    });
  }

  async visit<Outcome>(
    connector: Own,
    signal: AbortSignal,
    work: (mailbox: Mailbox) => Promise<Outcome>,
  ): Promise<Outcome> {
    const { Mailbox } = await import("../../core/mail/imap.ts");
    const mailbox = await Mailbox.open(this.accountOf(connector), signal);
    return work(mailbox).finally(() => mailbox.close());
  }

  #kept(id: number, fresh: Account): Account {
    const known = this.#accounts.get(id);
    if (known && JSON.stringify(known.settings) === JSON.stringify(fresh.settings)) return known;
    this.#accounts.set(id, fresh);
    return fresh;
  }
}

/** For a person to read. A server's own words stay text. */
export function asProblem(error: unknown): never {
  throw error instanceof ChannelError ? new Problem(prose(error.message)) : error;
}
