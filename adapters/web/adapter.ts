/**
 * The channel behind the Chat page. A send succeeds with no page open, because what a page shows on
 * opening is what the brain has stored as sent.
 */
import { existsSync } from "node:fs";
import {
  type Adapter,
  ChannelError,
  type Inlet,
  MAX_FILE_BYTES,
  type Outgoing,
  type Place,
} from "../../core/channel.ts";
import type { Clock } from "../../core/clock.ts";
import type { Log } from "../../core/log.ts";
import { Problem } from "../../core/problem.ts";
import {
  DESK,
  type Shown,
  type ToPage,
  type Viewer,
  type WebChat,
  type WebHistory,
} from "../../core/web-chat.ts";
import { MAX_LENGTH } from "./markup.ts";
import { renderWithFiles, Showing, showOwn } from "./showing.ts";
import { Uploads } from "./uploads.ts";

const NOT_RUNNING = "Reeve is starting or stopping.";

export function createWeb(parts: {
  history: WebHistory;
  /** For files on their way in. */
  folder: string;
  clock: Clock;
  log: Log;
}): Adapter & WebChat {
  const { history, folder, clock, log } = parts;
  const uploads = new Uploads(folder, clock);
  const showing = new Showing();
  /** The chat that each open page shows. */
  const viewers = new Map<Viewer, string>();
  /** Nothing else holds a preview, and a page may open in the middle of one. */
  const previews = new Map<string, { chat: string; message: Shown }>();
  let inlet: Inlet | undefined;

  const viewersOf = (chat: string) => [...viewers.keys()].filter((v) => viewers.get(v) === chat);

  function tell({ chat, envelope }: Place, event: ToPage): void {
    if (envelope !== DESK) for (const viewer of viewersOf(chat)) viewer.tell(event);
  }

  function show(place: Place, id: string, outgoing: Outgoing): void {
    if (place.envelope === DESK) return;
    const message = showing.live(place.chat, id, outgoing);
    if (message.kind === "preview") previews.set(id, { chat: place.chat, message });
    else previews.delete(id);
    tell(place, { type: "show", message });
  }

  function recent(chat: string): ToPage {
    const stored = history.recent(chat).flatMap((line) => showing.stored(chat, line));
    const passing = [...previews.values()].filter((preview) => preview.chat === chat);
    return { type: "recent", messages: [...stored, ...passing.map(({ message }) => message)] };
  }

  // Not at once: a message that has just been shown is stored as sent a moment later.
  history.onErased(() =>
    setImmediate(() => {
      showing.withdrawFiles();
      try {
        for (const [viewer, chat] of viewers) viewer.tell(recent(chat));
      } catch (err) {
        log.error({ err }, "an open chat could not be brought up to date");
      }
    }),
  );

  return {
    capabilities: {
      buttons: true,
      edits: true,
      threads: false,
      length: MAX_LENGTH,
      // The key is the message's id, so a second send takes the place of the first.
      dedupesFor: Number.POSITIVE_INFINITY,
      files: { download: MAX_FILE_BYTES, upload: MAX_FILE_BYTES },
      voice: { format: "mp3", alone: false },
    },
    async start(next) {
      inlet = next;
      uploads.prune();
    },
    async stop() {
      inlet = undefined;
      for (const viewer of viewers.keys()) viewer.end();
      viewers.clear();
    },
    render: renderWithFiles,
    async send(place, message) {
      const gone = message.part.files?.find(({ path }) => !existsSync(path));
      if (gone) throw new ChannelError("refused", `${gone.name} is no longer on the disk.`);
      show(place, message.key, message);
      return message.key;
    },
    edit: async (place, id, message) => show(place, id, message),
    async remove(place, id) {
      previews.delete(id);
      tell(place, { type: "remove", id });
    },
    async download(reference, signal, keep) {
      const bytes = uploads.read(reference);
      // By then the run has saved it. A second copy would outlive the deletion of its conversation.
      if (!keep) setImmediate(() => signal.aborted || uploads.drop(reference));
      return bytes;
    },
    discard: (reference) => uploads.drop(reference),
    listening: {
      isOn: ({ chat }) => viewersOf(chat).some((viewer) => viewer.listens),
      end: (place) => tell(place, { type: "stop listening" }),
    },
    typing: async (place) => tell(place, { type: "working" }),
    isOpen: ({ chat, envelope }) =>
      envelope === DESK || viewersOf(chat).some((viewer) => viewer.stands()),
    health: () =>
      inlet
        ? { state: "up", detail: "the Chat page" }
        : { state: "starting", detail: "not receiving yet" },

    watch(chat, viewer) {
      viewer.tell(recent(chat));
      viewers.set(viewer, chat);
      return () => viewers.delete(viewer);
    },
    take({ id: chat, name }, event) {
      if (!inlet) throw new Problem(NOT_RUNNING);
      const from = { id: event.id, place: { chat }, sender: { id: chat, name } };
      if (event.type === "press") {
        const { data, messageId } = event;
        return { words: inlet.receive({ ...from, kind: "press", data, messageId }) };
      }
      const { text, files, spokenAgo, heard } = event;
      const attachments = files.map((file, index) => ({
        ...file,
        reference: uploads.belongs(file.reference, chat) ? file.reference : "",
        ...(spokenAgo !== undefined && index === 0 && { voice: "own" as const }),
      }));
      const at = clock.now() - (spokenAgo ?? 0);
      inlet.receive({ ...from, kind: "message", at, text, attachments, heard });
      const line = history.ownLine(chat, event.id);
      const message = line && showOwn(line);
      if (message) tell({ chat }, { type: "show", message });
      return { message };
    },
    keep: (chat, bytes) => uploads.put(chat, bytes),
    file: (chat, token) => showing.file(chat, token),
  };
}
