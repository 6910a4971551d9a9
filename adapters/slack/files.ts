/** Files in and out. A reference is the file's id, and its address is asked for at each use. */

import { ChannelError, MAX_FILE_BYTES, type Place, type Upload } from "../../core/channel.ts";
import { type Clock, MINUTE, pause, SECOND } from "../../core/clock.ts";
import { size } from "../../core/words.ts";
import { readUpload } from "../outgoing.ts";
import type { Answer } from "../transport.ts";
import type { Api } from "./api.ts";
import type { Transport } from "./transport.ts";

const TRANSFER_TIMEOUT = 5 * MINUTE;
const MAX_REDIRECTS = 3;
const SHARE_CHECKS = 5;
const SLACK_DOMAIN = /(^|\.)slack(-edge|-files)?\.com$/;

interface Uploaded {
  readonly id: string;
  readonly title: string;
}

export interface Files {
  download(reference: string, signal: AbortSignal): Promise<Buffer>;
  /** Hands the bytes to Slack, where nobody sees them yet. */
  upload(file: Upload): Promise<Uploaded>;
  /** Returns the id of the message that shows the file, or the file's own if that is slow to come. */
  share(place: Place, file: Uploaded): Promise<string>;
}

/** An app or a person can choose the address of a file, so it is trusted only as far as this says. */
export function accessTo(url: URL, apiUrl: URL): "with token" | "without token" | "none" {
  if (url.origin === apiUrl.origin || url.origin === "https://files.slack.com") return "with token";
  const isSlacks = url.protocol === "https:" && !url.port && SLACK_DOMAIN.test(url.hostname);
  return isSlacks ? "without token" : "none";
}

export function createFiles(api: Api, transport: Transport, clock: Clock): Files {
  function atSlack(address: string | undefined, base?: URL): URL {
    const url = URL.parse(address ?? "", base?.href);
    if (url && accessTo(url, api.url) !== "none") return url;
    throw refused("That file is kept outside Slack. Attach a copy instead.");
  }

  async function handOver(file: Upload): Promise<Uploaded> {
    const { name } = file;
    const body = await readUpload(file);
    if (body.length === 0) throw refused(`${name} is empty, and Slack takes no empty file.`);
    const { upload_url, file_id } = await api.call(({ files }) =>
      files.getUploadURLExternal({ filename: name, length: body.length }),
    );
    const headers = { "content-type": "application/octet-stream" };
    const { status } = await transport.exchange(
      atSlack(upload_url),
      { method: "POST", headers, body },
      { timeout: TRANSFER_TIMEOUT },
    );
    if (status !== 200) throw refused(`Slack did not take ${name} (HTTP ${status}).`);
    return { id: String(file_id), title: name };
  }

  async function messageShowing(id: string, chat: string): Promise<string | undefined> {
    const { file } = await api.call(({ files }) => files.info({ file: id }));
    return (file?.shares?.private?.[chat] ?? file?.shares?.public?.[chat])?.[0]?.ts;
  }

  return {
    async download(reference, signal) {
      const { file } = await api.call(({ files }) => files.info({ file: reference }), { signal });
      if (!file?.url_private) throw gone();
      if ((file.size ?? 0) > MAX_FILE_BYTES) throw tooLarge();
      let url = atSlack(file.url_private_download ?? file.url_private);
      for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
        const trusted = accessTo(url, api.url) === "with token";
        const headers = trusted ? { authorization: `Bearer ${api.token("bot")}` } : undefined;
        const limits = { timeout: TRANSFER_TIMEOUT, signal, bytes: MAX_FILE_BYTES };
        const answer = await transport.exchange(url, { headers }, limits);
        const moved = answer.status >= 300 && answer.headers.location;
        if (!moved) return contentOf(answer, file.size);
        url = atSlack(moved, url);
      }
      throw gone();
    },

    upload: (file) =>
      handOver(file).catch((error: unknown) => {
        // Whatever became of these steps, nothing was shown.
        const lost = error instanceof ChannelError && error.fault === "unknown";
        throw lost ? new ChannelError("unreachable", error.message) : error;
      }),

    async share({ chat, thread }, file) {
      const where = thread ? { channel_id: chat, thread_ts: thread } : { channel_id: chat };
      await api.call(({ files }) => files.completeUploadExternal({ ...where, files: [file] }));
      // Slack scans a file before it shows it, and the next message would overtake it meanwhile.
      for (let check = 0; check < SHARE_CHECKS; check++) {
        if (check > 0) await pause(clock, SECOND);
        const id = await messageShowing(file.id, chat).catch(() => file.id);
        if (id) return id;
      }
      return file.id;
    },
  };
}

function contentOf({ status, headers, body }: Answer, expected: number | undefined): Buffer {
  if (status !== 200) throw gone();
  if (!body) throw tooLarge();
  // To a token that may not read the file, Slack gives its sign-in page as if all were well.
  if (headers["content-type"]?.startsWith("text/html") && body.length !== expected) {
    throw refused("Slack would not hand over that file. Check that the app has files:read.");
  }
  return body;
}

const refused = (message: string) => new ChannelError("refused", message);
const gone = () => refused("Slack no longer has that file.");
const tooLarge = () => refused(`That file is over ${size(MAX_FILE_BYTES)}.`);
