/**
 * Whether a mail was written to Reeve by the address in its From. A signature alone does not show
 * that: whoever gets a signed mail can send it on to Reeve unchanged, or with headers added.
 */
import type { Clock } from "../../core/clock.ts";
import { domainOf, normalizeAddress } from "../../core/mail/address.ts";
import { correspondentsIn, type MailHeaders, withoutComments } from "../../core/mail/headers.ts";
import { verdictOf } from "./auth-results.ts";
import { type LookUp, type Signature, signaturesFor, verify } from "./dkim.ts";

/** A signature covers the last of each, and a reader sees the first. */
const SINGLE = `from to cc subject date message-id in-reply-to references content-type
  content-transfer-encoding`.split(/\s+/);
const MAX_SIGNATURES_TRIED = 3;

export interface Checker {
  /** Reeve's own, normalised. */
  readonly address: string;
  readonly authServer: string | undefined;
  readonly lookUp: LookUp;
  readonly clock: Clock;
  readonly signal: AbortSignal;
}

export interface Claim {
  readonly source: Buffer;
  readonly headers: MailHeaders;
  readonly from: string;
  /** When it arrived, which is when a signature must have been valid. */
  readonly at: number;
}

export type Proof =
  /** Without `coversId`, a copy with another Message-ID would pass as well. */
  | { readonly kind: "proven"; readonly coversId: boolean }
  | { readonly kind: "unproven" | "undecided"; readonly reason: string };

export async function prove(claim: Claim, checker: Checker): Promise<Proof> {
  const { headers, from } = claim;
  const repeated = SINGLE.find((name) => headers.all(name).length > 1);
  if (repeated) return unproven(`it has several ${repeated} headers`);
  if (!namesOnly(headers.first("from") ?? "", from)) return unproven("its From is ambiguous");
  const addressing = ["to", "cc"].filter((name) =>
    correspondentsIn(headers.all(name)).some(({ address }) => reaches(address, checker.address)),
  );
  if (addressing.length === 0) return unproven("Reeve is in neither its To nor its Cc");

  const signatures = signaturesFor(headers, domainOf(from));
  if (signatures.some(({ limited }) => limited)) return unproven("only part of it is signed");
  const coversId = ({ covers }: Signature) => covers.includes("message-id");
  const isBinding = ({ covers }: Signature) =>
    addressing.some((name) => covers.includes(name)) &&
    ["from", "subject"].every((name) => covers.includes(name) || !headers.first(name));

  // The header does not say which signature passed, so all must be good enough. Microsoft signs no
  // recipient, but a mail that came straight from its domain's own server is no copy.
  const verdict = verdictOf(headers, checker.authServer, domainOf(from));
  if (verdict === "direct") return { kind: "proven", coversId: signatures.every(coversId) };
  if (verdict === "signed" && signatures.every((each) => isBinding(each) && coversId(each))) {
    return { kind: "proven", coversId: true };
  }

  let undecided = false;
  const candidates = signatures.filter(isBinding).slice(0, MAX_SIGNATURES_TRIED);
  for (const signature of candidates) {
    const result = await verify(claim, signature, checker);
    if (result === "pass") return { kind: "proven", coversId: coversId(signature) };
    undecided ||= result === "temperror";
  }
  if (undecided) return { kind: "undecided", reason: "DNS did not answer for its DKIM key" };
  if (candidates.length > 0) return unproven("its DKIM signature is not valid");
  if (signatures.length > 0) return unproven("its signature leaves out the recipient or subject");
  return unproven("its domain did not sign it, and authServer does not vouch for it");
}

function unproven(reason: string): Proof {
  return { kind: "unproven", reason };
}

/** Programs differ on which of two addresses is the sender, so the one checked may be the other. */
function namesOnly(header: string, address: string): boolean {
  const bare = withoutComments(header)?.replace(/"(?:\\.|[^"\\])*"/g, '"') ?? "";
  const written = bare.split(/[\s<>,;:]/).filter((word) => word.includes("@"));
  return written.length > 0 && written.every((word) => normalizeAddress(word) === address);
}

function reaches(recipient: string, me: string): boolean {
  return recipient === me || recipient.replace(/\+[^@]*/, "") === me;
}
