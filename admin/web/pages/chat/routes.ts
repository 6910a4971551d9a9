/** The chat's stream, and what the page sends. Whose chat it is comes from the sign-in alone. */
import express, { type Response, type Router } from "express";
import { z } from "zod";
import { MAX_FILE_BYTES } from "../../../../core/channel.ts";
import { type Cancel, type Clock, DAY, SECOND } from "../../../../core/clock.ts";
import type { Log } from "../../../../core/log.ts";
import { Problem } from "../../../../core/problem.ts";
import type { WebChat } from "../../../../core/web-chat.ts";
import { holderOf, refuse } from "../../entrance.ts";

export const MAX_TEXT = 100_000;
export const MAX_FILES = 20;
/** Keeps a proxy from hanging up, and finds out that a sign-in has ended while nothing was said. */
const HEARTBEAT = 15 * SECOND;
/** A page that has stopped reading is cut off. It catches up when it connects again. */
const MAX_UNREAD = 32 * 1024 * 1024;
const NOT_STORED = "Reeve couldn't store that. Check that its disk has room.";

/** The dot keeps it apart from the ids of Reeve's own messages. */
const id = z.string().regex(/^page\.[\w-]{8,64}$/);
const file = z.object({
  name: z.string().min(1).max(1000),
  type: z.string().max(200),
  size: z.int().nonnegative(),
  reference: z.string().max(200),
});
const fromPage = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("message"),
    id,
    text: z.string().max(MAX_TEXT),
    files: z.array(file).max(MAX_FILES).default([]),
    heard: z.array(z.string().max(100)).max(100).optional(),
    spokenAgo: z
      .int()
      .min(0)
      .max(7 * DAY)
      .optional(),
  }),
  z.object({
    type: z.literal("press"),
    id,
    data: z.string().max(64),
    messageId: z.string().max(64),
  }),
]);

export function chatRoutes(
  router: Router,
  { chat, clock, log }: { chat: WebChat; clock: Clock; log: Log },
): void {
  /** A 503 asks the page to send the same again. */
  function answer(response: Response, store: () => object): void {
    try {
      response.json(store());
    } catch (err) {
      const known = err instanceof Problem;
      if (!known) log.error({ err }, "something from the chat page could not be stored");
      response.status(503).json({ error: known ? err.message : NOT_STORED });
    }
  }

  router.get("/stream", (request, response) => {
    response.set({ "Content-Type": "text/event-stream", "X-Accel-Buffering": "no" });
    if (request.method === "HEAD") return void response.end();
    const { person, stands } = holderOf(response);
    let cancel: Cancel;
    const end = () => {
      cancel?.();
      response.end();
    };
    const write = (text: string) => {
      if (response.writableEnded) return;
      if (!stands()) end();
      else if (response.writableLength > MAX_UNREAD) response.destroy();
      else response.write(text);
    };
    const beat = () => {
      cancel = clock.after(HEARTBEAT, beat);
      write("event: beat\ndata:\n\n");
    };
    const leave = chat.watch(person.id, {
      tell: (event) => write(`data: ${JSON.stringify(event)}\n\n`),
      listens: request.query.listening !== undefined,
      stands,
      end,
    });
    cancel = clock.after(HEARTBEAT, beat);
    response.on("close", () => {
      cancel();
      leave();
    });
  });

  router.post("/send", express.json({ limit: "1mb" }), (request, response) => {
    const event = fromPage.safeParse(request.body).data;
    if (!event) return void response.status(400).json({ error: "That can't be read." });
    answer(response, () => chat.take(holderOf(response).person, event));
  });

  const bytes = express.raw({ limit: MAX_FILE_BYTES, inflate: false });
  router.post("/files", bytes, (request, response) => {
    const body: unknown = request.body;
    if (!Buffer.isBuffer(body)) return void response.status(400).json({ error: "It is empty." });
    answer(response, () => ({ reference: chat.keep(holderOf(response).person.id, body) }));
  });

  // Whatever its name or type says, a browser may only save it, or play it if it is Reeve's speech.
  router.get("/files/:token", (request, response) => {
    const gone = () =>
      refuse(response, 404, "No such file", "It is no longer kept. Ask Reeve to send it again.");
    const found = chat.file(holderOf(response).person.id, request.params.token);
    if (!found) return gone();
    const headers = {
      "Content-Type": found.voice ? found.type : "application/octet-stream",
      "Content-Security-Policy": "default-src 'none'; sandbox",
    };
    const options = { headers, dotfiles: "allow", cacheControl: false } as const;
    response.download(found.path, found.name, options, (error) => {
      if (error && !response.headersSent) gone();
    });
  });
}
