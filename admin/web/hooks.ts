/** `POST /hooks/JOB`. A call is answered with a 2xx only once it is on disk. */
import { type Request, Router } from "express";
import { decodeText, isBinary } from "../../core/decode.ts";
import { count, size } from "../../core/words.ts";
import type { Webhooks } from "../../jobs/triggers/webhooks.ts";
import { bearerOf, bodyOf, sendJson } from "./server.ts";

const MAX_BODY = 64 * 1024;
const MAX_KEY = 255;
const NO_HOOK = "A webhook's address is /hooks/ and its job's number.";

const ANSWERS = {
  accepted: [202, ""],
  repeated: [200, ""],
  "bad key": [400, `An Idempotency-Key has at most ${count(MAX_KEY, "character")}.`],
  "wrong token": [
    401,
    'The token is missing, or is not this webhook\'s. Send it as "Authorization: Bearer TOKEN".',
    { "www-authenticate": "Bearer" },
  ],
  "wrong method": [405, "A webhook is called with POST.", { allow: "POST" }],
  paused: [409, "This job is paused. Resume it with /jobs, then call again."],
  gone: [410, "This job has been deleted."],
  "too large": [413, `The body is over ${size(MAX_BODY)}. Send less.`],
  "not text": [415, "The body must be text, such as JSON, and not compressed."],
  "key reused": [422, "That Idempotency-Key came with another body before. Use a new key."],
  "too many": [
    429,
    "Too many calls are waiting, or came in the last hour. Call again later.",
    { "retry-after": "60" },
  ],
} satisfies Record<string, Answer>;

type Answer = [status: number, error: string, headers?: Record<string, string>];

export function hookRouter(webhooks: Webhooks): Router {
  async function take(request: Request, job: number): Promise<keyof typeof ANSWERS> {
    if (request.method !== "POST") return "wrong method";
    if (!webhooks.opens(job, tokenIn(request))) return "wrong token";
    const key = request.get("idempotency-key");
    if (key && key.length > MAX_KEY) return "bad key";
    const body = await bodyOf(request, MAX_BODY);
    if (!body) return "too large";
    const charset = /charset="?([\w-]+)/i.exec(request.get("content-type") ?? "")?.[1];
    const packed = (request.get("content-encoding") ?? "identity") !== "identity";
    if (packed || isBinary(body, charset)) return "not text";
    return webhooks.receive(job, decodeText(body, charset), key);
  }

  const router = Router().all("/:job", async (request, response) => {
    const outcome = await take(request, Number(request.params.job) || 0);
    const [status, error, headers]: Answer = ANSWERS[outcome];
    const body = error ? { error } : { accepted: true, repeated: outcome === "repeated" };
    sendJson(response.set(headers ?? {}), status, body);
  });
  // Otherwise a program would be answered with the admin page.
  return router.use((_request, response) => sendJson(response, 404, { error: NO_HOOK }));
}

/** Some senders take an address and nothing else, so the token may stand in that. */
function tokenIn(request: Request): string {
  const { token } = request.query;
  return bearerOf(request) ?? (typeof token === "string" ? token : "");
}
