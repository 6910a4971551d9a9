/** Whatever goes wrong in a call becomes one kind of fault, and words that a person can act on. */
import { z } from "zod";
import type { Upload } from "../../core/channel.ts";
import { messageOf } from "../../core/problem.ts";
import { shorten } from "../../core/words.ts";
import type { Shortfall } from "../budget/budget.ts";
import type { ModelFailure, ModelFault } from "./model.ts";
import type { Server } from "./provider.ts";

interface Details {
  /** The server's or the system's own words, not yet masked. */
  readonly said?: string;
  /** The whole message for a person, where the usual one for this kind would mislead. */
  readonly advice?: string;
  readonly retryAfter?: number | undefined;
  readonly screenshot?: Upload | undefined;
}

export class Fault extends Error {
  constructor(
    readonly kind: ModelFault,
    readonly details: Details = {},
  ) {
    // An SDK discards the cause of any error that reads like a timeout, so this one says nothing.
    super("The model call failed.");
  }
}

export const malformed = () => new Fault("server", { said: "a malformed answer" });
export const endedEarly = () => new Fault("server", { said: "the answer ended early" });
export const blocked = () =>
  new Fault("rejected", {
    advice: "The model's provider blocked this answer. Try saying it another way.",
  });

const OVERFLOW =
  /context[ _](length|size|window)|(prompt|input) is too long|too many (input )?tokens|exceeds the maximum number of tokens/i;
const NO_CREDIT = /insufficient[ _](quota|balance|credit)|credit balance/i;
const NO_MODEL = /model.{0,200}(not[ _]found|does not exist)|(invalid|unknown|not a valid) model/i;
// Ollama's runner can die of an image that it cannot decode, and then names no cause.
const OF_IMAGES = /\b(image|vision|multi-?modal)|runner has unexpectedly stopped/i;
const CANNOT_SEE =
  /only supported by certain models|image inputs? (is|are) not supported|(support|required for) (image|vision)|not a multi-?modal|unknown variant .image_url/i;
const NO_TOOLS =
  /(not support|n't support|that support)\w* (tool|function)|(tool|function)[\w ]{0,20} (is|are) not (supported|enabled)|enable-auto-tool-choice|requires --jinja|(unrecognized|unknown|unsupported)[\w ]{0,30}:? ['"`]?tools\b/i;
const NAMED_WINDOW = /(?:maximum context length is|context size \(|context length of only) ?(\d+)/i;

const worded = z.object({ message: z.string() }).transform(({ message }) => message);
const errorBody = z.union([
  z.object({ error: z.union([z.string(), worded]) }).transform(({ error }) => error),
  worded,
]);

function wordsIn(body: string): string {
  try {
    return errorBody.parse(JSON.parse(body));
  } catch {
    return body.trimStart().startsWith("<") ? "" : body;
  }
}

function kindOf(status: number, body: string): ModelFault {
  if ([401, 402, 403].includes(status) || NO_CREDIT.test(body)) return "auth";
  if (status === 429) return "rate-limit";
  // A model too big for the machine's memory is a 500 that may speak of its context too.
  if (status === 413 || (OVERFLOW.test(body) && !/memory/i.test(body))) return "overflow";
  if (status >= 500 || status === 408) return "server";
  return NO_MODEL.test(body) ? "missing" : "rejected";
}

export function refusal(status: number, body: string, retryAfter: number | undefined): Fault {
  return new Fault(kindOf(status, body), { said: wordsIn(body) || `HTTP ${status}`, retryAfter });
}

/** The fault under an SDK's wrapping. Anything else is an answer that went wrong on its way. */
export function faultOf(error: unknown): Fault {
  if (error instanceof Fault) return error;
  if (error instanceof Error && error.cause instanceof Fault) return error.cause;
  if (error instanceof z.ZodError) return malformed();
  const said = messageOf(error);
  return new Fault(kindOf(500, said), { said });
}

/**
 * The fault of a prompt that held images. Servers turn them down with any status, and some do not
 * say why, so a plain rejection counts too: a call without them shows whether they were the cause.
 */
export function blamingImages(fault: Fault): Fault {
  const { kind, details } = fault;
  const named = ["server", "missing"].includes(kind) && OF_IMAGES.test(details.said ?? "");
  return named || (kind === "rejected" && !details.advice) ? new Fault("images", details) : fault;
}

export function refusesTools({ kind, details }: Fault): boolean {
  return ["rejected", "server", "missing"].includes(kind) && NO_TOOLS.test(details.said ?? "");
}

/** The model was reached, and what it wrote was of no use. */
export const USELESS: readonly ModelFault[] = ["empty", "cut-off", "looping", "tools"];

/** Whether a server refuses every image, and not only this one. */
export function saysBlind({ kind, details }: Fault): boolean {
  return kind === "images" && CANNOT_SEE.test(details.said ?? "");
}

/** The window that a server names when it refuses a prompt as too long. */
export function windowNamedIn({ details }: Fault): number | undefined {
  const digits = NAMED_WINDOW.exec(details.said ?? "")?.[1];
  return digits ? Number(digits) : undefined;
}

interface Subject {
  readonly server: Server;
  readonly model: string;
  mask(text: string): string;
}

function explain({ kind, details }: Fault, { server, model, mask }: Subject): string {
  const host = new URL(server.url).host;
  const at = `${server.title} at ${host}`;
  // Masked before it is shortened, and set as code, so that it can leak or link nothing.
  const said = shorten(mask(details.said ?? "").replace(/[`\s]+/g, " "), 300).trim();
  const quote = said ? ` (\`${said}\`)` : "";
  const messages: Record<ModelFault, string> = {
    none: `${at} has no model to use. Name one in config.yaml.`,
    offline: `${server.title} isn't answering at ${host}${quote}. ${server.howToStart}`,
    timeout: `${at} went silent. If it is only slow, raise the model's \`timeout\` in config.yaml.`,
    "rate-limit": `${at} is getting too many requests${quote}. It needs a short rest.`,
    auth: `${at} refused access${quote}. Check the model's \`key\` in config.yaml, and the account's credit.`,
    missing: `${at} doesn't have the model \`${model}\`. ${server.howToGet(model)}`,
    server: `${at} failed while answering${quote}. If that keeps happening, look at its log.`,
    overflow: `This is too long for \`${model}\`. Send less, start afresh with /new, or raise the model's \`context\` in config.yaml.`,
    rejected: `${at} refused the request${quote}. Check the model's settings in config.yaml.`,
    images: `${at} refused a request with an image in it${quote}.`,
    empty: `\`${model}\` gave an empty answer. Try saying it another way.`,
    tools: `\`${model}\` can't call tools${quote}. Give it \`tools: none\` in config.yaml, or choose another.`,
    "cut-off": `\`${model}\` reached its length limit before it had an answer. Ask for less, or raise the model's \`context\` in config.yaml.`,
    looping: `\`${model}\` kept repeating itself, so I stopped it. Try saying it another way.`,
    page: `${at} isn't as its profile says${quote}.`,
    deferred: HALTED.message,
    cancelled: CANCELLED.message,
  };
  return messages[kind];
}

const BRIEFLY: Partial<Record<ModelFault, string>> = {
  offline: "isn't answering",
  timeout: "went silent",
  "rate-limit": "is getting too many requests",
  auth: "refused access",
  missing: "isn't served",
  server: "failed while answering",
  overflow: "has no room for this",
  rejected: "refused the request",
  empty: "gave an empty answer",
  "cut-off": "was cut off",
  looping: "kept repeating itself",
  page: "has trouble with its page",
  deferred: "is over the budget",
};

/** Follows the model's name, and says nothing of its server. */
export function inBrief(failure: ModelFailure): string {
  if (failure === NOT_LOCAL) return "may not see local-only text";
  if (failure === UNCONSENTED) return "is hosted, which the owner hasn't allowed";
  return BRIEFLY[failure.fault] ?? "can't answer this";
}

export const NOT_LOCAL: ModelFailure = {
  ok: false,
  fault: "none",
  lasting: true,
  message:
    "This conversation holds text that must stay on this machine, and no model runs here. Add a local model to config.yaml, or start afresh with /new.",
};

export const HOW_TO_CONSENT =
  "The owner can allow hosted models under Settings, Models, or with `routing: { allowHosted: true }` in config.yaml.";

export const UNCONSENTED: ModelFailure = {
  ok: false,
  fault: "none",
  lasting: true,
  message: `A hosted model could answer, but may not take over from a local one. ${HOW_TO_CONSENT}`,
};

export const CANCELLED: ModelFailure = {
  ok: false,
  fault: "cancelled",
  message: "The answer was stopped.",
};

export const HALTED: ModelFailure = { ok: false, fault: "deferred", message: "I'm halted." };

export const UNBOOKED: ModelFailure = {
  ok: false,
  fault: "offline",
  message: "I can't write to my database, so I can't call the model. Check that the disk has room.",
};

export function failureOfBudget(shortfall: Shortfall): ModelFailure {
  return { ok: false, fault: "deferred", message: "The budget has no room for this.", shortfall };
}

export function failureOf(fault: Fault, subject: Subject): ModelFailure {
  const { advice, retryAfter, screenshot } = fault.details;
  return {
    ok: false,
    fault: fault.kind,
    message: advice ? subject.mask(advice) : explain(fault, subject),
    ...(retryAfter === undefined ? {} : { retryAfter }),
    ...(screenshot && { screenshot }),
  };
}
