/** A mail account: its two servers, and how to sign in to them. */
import { isIP } from "node:net";
import { z } from "zod";
import { ChannelError } from "../channel.ts";
import { type Clock, MINUTE, SECOND } from "../clock.ts";
import type { EmailConfig } from "../config-schema.ts";
import { strictlyWithin } from "../deadline.ts";
import { codeOf, messageOf } from "../problem.ts";
import { oneLine, shorten } from "../words.ts";

export type Server = EmailConfig["imap"];
type OAuth = NonNullable<EmailConfig["oauth"]>;

export type Login =
  | { readonly user: string; readonly pass: string }
  | { readonly user: string; readonly accessToken: string };

const STARTTLS_PORTS = [25, 143, 587];
const TOKEN_TIMEOUT = 30 * SECOND;

const grantSchema = z.object({
  access_token: z.string().min(1),
  expires_in: z.coerce.number().catch(3600),
  refresh_token: z.string().optional(),
});
const denialSchema = z.object({ error: z.string() });

/** For an account that a person connected, whose hosts and credentials are not from the config. */
export interface Route {
  /** Returns the address that was checked, or throws. */
  check(host: string, port: number): Promise<string>;
  post(url: string, form: URLSearchParams, signal: AbortSignal): Promise<Response>;
  /** True if the token has taken the place of the stored one. */
  keep(successor: string): boolean;
}

export class Account {
  /** `source` is the configured refresh token. Some providers hand out a successor with each use. */
  #grant?: { source: string; successor: string; accessToken: string; until: number };

  constructor(
    readonly settings: Omit<EmailConfig, "authServer">,
    private readonly resolve: (reference: string) => string,
    readonly clock: Clock,
    private readonly route?: Route,
  ) {}

  /** Where to connect, and the name that its certificate must have. Fails with a `ChannelError`. */
  async endpoint({ host, port }: Pick<Server, "host" | "port">) {
    const address = await this.route?.check(host, port).catch((error: unknown) => {
      throw new ChannelError("unreachable", `Can't reach ${host}. ${messageOf(error)}`);
    });
    return { host: address ?? host, port, servername: isIP(host) ? undefined : host };
  }

  /** Undefined if the server has no credential. Fails with a `ChannelError`. */
  async login(server: Server, signal: AbortSignal): Promise<Login | undefined> {
    const { address, oauth } = this.settings;
    const user = server.user ?? address;
    try {
      if (server.password) return { user, pass: this.resolve(server.password) };
      return oauth && { user, accessToken: await this.#accessToken(oauth, signal) };
    } catch (error) {
      throw new ChannelError("unreachable", messageOf(error));
    }
  }

  /** The error for a login that the server turned down. The next one gets a fresh token. */
  refused(server: Server, answer: string): ChannelError {
    if (this.#grant) this.#grant.until = 0;
    const remedy = server.password
      ? "Check the user and the password; many providers need an app password."
      : "Check the user, and that the refresh token has the mail scopes.";
    return new ChannelError(
      "unreachable",
      `${server.host} does not accept the login (${inBrief(answer)}). ${remedy}`,
    );
  }

  async #accessToken(oauth: OAuth, signal: AbortSignal): Promise<string> {
    const source = this.resolve(oauth.refreshToken);
    const known = this.#grant?.source === source ? this.#grant : undefined;
    if (known && this.clock.now() < known.until) return known.accessToken;

    const current = known?.successor ?? source;
    const body = new URLSearchParams({
      grant_type: "refresh_token",
      refresh_token: current,
      client_id: oauth.clientId,
      ...(oauth.clientSecret && { client_secret: this.resolve(oauth.clientSecret) }),
    });
    const { host } = new URL(oauth.tokenUrl);
    const { status, answer } = await strictlyWithin(
      this.clock,
      TOKEN_TIMEOUT,
      signal,
      async (signal) => {
        // A redirect would carry the refresh token to wherever it points.
        const request = { method: "POST", body, signal, redirect: "manual" } as const;
        const response = await (this.route?.post(oauth.tokenUrl, body, signal) ??
          fetch(oauth.tokenUrl, request));
        return { status: response.status, answer: await response.json().catch(() => undefined) };
      },
    ).catch((error) => {
      throw unreachable(host, error);
    });

    const grant = grantSchema.safeParse(answer).data;
    if (!grant) throw new Error(noToken(host, status, answer));
    const successor = grant.refresh_token || current;
    const kept = successor !== source && this.route?.keep(successor);
    this.#grant = {
      source: kept ? successor : source,
      successor,
      accessToken: grant.access_token,
      until: this.clock.now() + grant.expires_in * SECOND - MINUTE,
    };
    return grant.access_token;
  }
}

function noToken(host: string, status: number, answer: unknown): string {
  const reason = status < 500 && denialSchema.safeParse(answer).data?.error;
  if (!reason) return `${host} gave no token (HTTP ${status}). If this lasts, check tokenUrl.`;
  const remedy =
    reason === "invalid_grant" ? "Get a new one and store it." : "Check clientId and clientSecret.";
  return `${host} does not accept the refresh token (${inBrief(reason)}). ${remedy}`;
}

/** There is no mode in which a server may choose to go without TLS. */
export function encryptionOf({ tls, port }: Server): "implicit" | "starttls" | "none" {
  if (!tls) return "none";
  return tls === "starttls" || STARTTLS_PORTS.includes(port) ? "starttls" : "implicit";
}

/** The error for a connection that could not be made, or that broke. */
export function unreachable(host: string, error: unknown): ChannelError {
  if (error instanceof ChannelError) return error;
  const reason = messageOf(error).replace(
    /.*SSL routines.*(wrong version number|packet length too long).*/s,
    "it answers without TLS on that port",
  );
  const message = /TLS|SSL|certificate/i.test(reason)
    ? `Can't make a secure connection to ${host} (${inBrief(reason)}). Check the host, port and tls settings.`
    : `Can't reach ${host} (${codeOf(error) ?? inBrief(reason)}). Check the network, the host and the port.`;
  return new ChannelError("unreachable", message);
}

/** A server's own words, fit to stand in a sentence. */
export function inBrief(text: string): string {
  return shorten(oneLine(text), 160);
}
