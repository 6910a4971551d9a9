/** What a run is kept to, beyond its abilities and tools. What is left out is not limited. */
import { isWithin } from "./real-path.ts";
import type { Effect } from "./tool.ts";

export interface Bounds {
  readonly effects?: readonly Effect[];
  /** Real paths. Beyond the workspace, nothing else can be read, written or mounted. */
  readonly folders?: readonly string[];
  /** Hosts, each with the names below it. No page is opened or acted in elsewhere. */
  readonly sites?: readonly string[];
  /** How many levels of delegated work may lie below the run. */
  readonly depth?: number;
}

export function allowsPath({ folders }: Bounds = {}, path: string): boolean {
  return folders?.some((folder) => isWithin(folder, path)) ?? true;
}

export function allowsSite({ sites }: Bounds = {}, host: string): boolean {
  return sites?.some((site) => host === site || host.endsWith(`.${site}`)) ?? true;
}

/** The host of an address, or of a bare name, in one spelling. */
export function siteOf(written: string): string | undefined {
  const url = URL.parse(written.includes("://") ? written : `https://${written}`);
  return url?.hostname.replace(/^www\.(?=.+\.)|\.$/g, "") || undefined;
}
