/** A calendar that is published as one file. Its address is a credential, so no message holds it. */
import { isUtf8 } from "node:buffer";
import { setImmediate as breath } from "node:timers/promises";
import type { Connector } from "../../core/connector.ts";
import { decodeText } from "../../core/decode.ts";
import { digestOf } from "../../core/digest.ts";
import { Problem } from "../../core/problem.ts";
import type { Guard } from "../net/guard.ts";
import type { Source } from "./source.ts";

export function feedSource(
  connector: Connector<"feed">,
  address: string,
  guard: Guard,
  signal: AbortSignal,
): Source {
  const url = new URL(address.replace(/^webcals?:/i, "https:"));
  const about = { connector, url: digestOf(connector.url), name: connector.name };
  let text = "";
  const whole = () => ({ href: "", etag: "", text });

  async function download(known = "[]"): Promise<string> {
    const [etag, modified] = JSON.parse(known) as (string | null)[];
    const headers = {
      accept: "text/calendar, */*;q=0.8",
      ...(etag ? { "if-none-match": etag } : modified && { "if-modified-since": modified }),
    };
    const { status, body, ...answer } = await guard
      .fetch(url, signal, { headers })
      .catch((error) => {
        // Where it was redirected to may be as secret as the address.
        throw new Problem(error.message);
      });
    if (status === 304 && (etag || modified)) return known;
    if (status !== 200) {
      const advice = [401, 403, 404, 410].includes(status)
        ? "Its address may have been reset: copy it again from the calendar's sharing settings."
        : "Try again later.";
      throw new Problem(`The feed's server answered ${status}. ${advice}`);
    }
    const [, charset] = /charset="?([\w-]+)/i.exec(answer.headers["content-type"] ?? "") ?? [];
    // Some writers fold a line in the middle of a character.
    const unfolded = () =>
      Buffer.from(body.toString("latin1").replace(/\r?\n[ \t]/g, ""), "latin1");
    text = decodeText(isUtf8(body) ? body : unfolded(), charset);
    await breath();
    // Google stamps every event with the time of the download.
    const digest = digestOf(text.replace(/^DTSTAMP:.*/gm, ""));
    await breath();
    return JSON.stringify([answer.headers.etag, answer.headers["last-modified"], digest]);
  }

  return {
    collections: async (known) => [
      { ...about, writable: false, addresses: [], tag: await download(known) },
    ],
    items: async () => [whole()],
    item: async () => whole(),
  };
}
