import { domainToASCII } from "node:url";

const MAX_LENGTH = 254;
/** A quoted local part can hold anything, a second address included, so none is accepted. */
const PLAIN_ADDRESS = /^(?!\.)([^\s\p{C}@<>()[\]\\,;:"]+)@([\p{L}\p{M}\p{N}._-]+)$/u;

/** One spelling for each address. Undefined for anything but a single plain one. */
export function normalizeAddress(written: string): string | undefined {
  const [, local, name = ""] = (written.length <= MAX_LENGTH && PLAIN_ADDRESS.exec(written)) || [];
  const domain = domainToASCII(name).replace(/\.$/, "");
  if (!local || domain.split(".").includes("")) return undefined;
  // Beyond ASCII, lower case would make one address of two: the Kelvin sign becomes a k.
  return `${local.replace(/[A-Z]/g, (letter) => letter.toLowerCase())}@${domain}`;
}

export function domainOf(address: string): string {
  return address.slice(address.lastIndexOf("@") + 1);
}
