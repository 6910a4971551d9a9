/** All that is under `/v1`. Nothing there is read or answered without a token. */
import { type ErrorRequestHandler, type Request, type Response, Router } from "express";
import { decodeText } from "../../core/decode.ts";
import { storageFaultOf, UNSTORED } from "../../core/storage-fault.ts";
import { TOOL_AGENT } from "../../core/user-agent.ts";
import { BROKE, bearerOf, bodyOf, sendJson } from "../web/server.ts";
import { isOwnHost } from "../web/site.ts";
import { Answering } from "./answering.ts";
import type { ApiParts } from "./api.ts";
import { checkModel, readChatRequest } from "./chat-request.ts";
import { Requests } from "./requests.ts";
import type { Bearer } from "./tokens.ts";
import { MODEL_NAME, Refusal, refuse } from "./wire.ts";

const MAX_BODY = 1024 * 1024;
const MAKE = "`reeve token create NAME` makes one.";
const UNAUTHORISED = {
  off: `The API is off until there is a token. ${MAKE}`,
  wrong: `The token is missing, wrong or revoked. Send it as "Authorization: Bearer TOKEN". ${MAKE}`,
  expired: `That token has expired. ${MAKE}`,
};
const SERVED = "Reeve serves GET /v1/models, POST /v1/chat/completions and POST /v1/mcp.";

export function apiRouter(parts: ApiParts): Router {
  const { tokens, settings, log } = parts;
  const requests = new Requests(parts);
  parts.outbox.setMaxListeners(0);

  function admit(request: Request): Bearer {
    const host = request.get("host") ?? "";
    if (!isOwnHost(host, settings())) {
      const words = "To reach Reeve by this name, set `admin.publicUrl` in config.yaml.";
      throw new Refusal(403, "unknown_host", words);
    }
    const own = [undefined, `http://${host}`, URL.parse(settings().publicUrl ?? "")?.origin];
    if (!own.includes(request.get("origin")) || request.get("user-agent") === TOOL_AGENT)
      throw new Refusal(
        403,
        "cross_site",
        "No web page, and no tool of Reeve's, may call the API.",
      );
    const bearer = tokens.bearer(bearerOf(request) ?? "");
    if (typeof bearer === "string") throw new Refusal(401, "invalid_api_key", UNAUTHORISED[bearer]);
    return bearer;
  }

  function model(request: Request) {
    const created = Math.floor(admit(request).token.created_at / 1000);
    return { id: MODEL_NAME, object: "model", created, owned_by: MODEL_NAME };
  }

  /** The token is looked at twice, since it may be revoked while the body arrives. */
  async function posted(request: Request): Promise<[Bearer, unknown]> {
    admit(request);
    const json = await jsonIn(request);
    return [admit(request), json];
  }

  const unserved = (status: number, code: string) => (request: Request, response: Response) => {
    admit(request);
    if (status === 405) response.set("allow", "POST");
    throw new Refusal(status, code, SERVED);
  };

  const failed: ErrorRequestHandler = (err: unknown, _request, response, _next) => {
    if (err instanceof Refusal) return refuse(response, err);
    if (err instanceof URIError) return refuse(response, new Refusal(404, "unknown_url", SERVED));
    log.error({ err }, "an API request failed");
    const [status, words] = storageFaultOf(err) ? [503, UNSTORED] : [500, BROKE];
    refuse(response, new Refusal(status, "server_error", words));
  };

  return Router()
    .get("/models", (request, response) => {
      sendJson(response, 200, { object: "list", data: [model(request)] });
    })
    .get("/models/:name", (request, response) => {
      const found = model(request);
      checkModel(request.params.name);
      sendJson(response, 200, found);
    })
    .post("/chat/completions", async (request, response) => {
      const [bearer, json] = await posted(request);
      const asked = readChatRequest(json);
      if (response.destroyed) return;
      const run = requests.runFor(bearer, asked, {
        key: request.get("idempotency-key") || undefined,
        isRetry: Number(request.get("x-stainless-retry-count")) > 0,
      });
      new Answering(parts, run, asked, response).start();
    })
    .post("/mcp", async (request, response) => {
      const [bearer, json] = await posted(request);
      const { serveMcp } = await import("./mcp.ts");
      await serveMcp(parts, bearer, json, request, response);
    })
    .all(["/chat/completions", "/mcp"], unserved(405, "wrong_method"))
    .use(unserved(404, "unknown_url"), failed);
}

async function jsonIn(request: Request): Promise<unknown> {
  if ((request.get("content-encoding") ?? "identity") !== "identity")
    throw new Refusal(415, "compressed", "Send the body without compressing it.");
  const body = await bodyOf(request, MAX_BODY);
  if (!body) {
    const words = "The body is over 1 MB. Send less, or begin a new conversation.";
    throw new Refusal(413, "request_too_large", words);
  }
  try {
    return JSON.parse(decodeText(body));
  } catch {
    throw new Refusal(400, "invalid_json", "The body isn't valid JSON.");
  }
}
