/** Errors, completions and streams, in OpenAI's shapes. */
import type { ServerResponse } from "node:http";
import { sendJson } from "../web/server.ts";

export const MODEL_NAME = "reeve";

export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    /** `retryAfter` is in seconds. Without it, the client is told not to try again by itself. */
    readonly more: { param?: string; retryAfter?: number } = {},
  ) {
    super(message);
  }
}

export function refuse(response: ServerResponse, { status, code, message, more }: Refusal): void {
  const type =
    status >= 500 ? "server_error" : status === 429 ? "rate_limit_error" : "invalid_request_error";
  const body = { error: { message, type, param: more.param ?? null, code } };
  if (response.headersSent) return void response.end(event(body));
  if (status === 401) response.setHeader("www-authenticate", "Bearer");
  if (more.retryAfter) response.setHeader("retry-after", more.retryAfter);
  else response.setHeader("x-should-retry", "false");
  sendJson(response, status, body);
}

function event(data: object): string {
  return `data: ${JSON.stringify(data)}\n\n`;
}

/** One answer. A stream begins as late as it can, so that an early failure still has its status. */
export class Completion {
  /** All that has been said. */
  text = "";

  constructor(
    private readonly response: ServerResponse,
    private readonly run: { id: number; createdAt: number },
    private readonly form: { stream: boolean; usage: boolean },
  ) {}

  say(content: string): void {
    this.text += content;
    if (!this.form.stream || !content) return;
    this.#open();
    this.#chunk({ content });
  }

  keepAlive(): void {
    if (!this.form.stream) return;
    this.#open();
    this.response.write(": working\n\n");
  }

  end(input: number, output: number): void {
    const { response, form } = this;
    const usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
    if (form.stream) {
      this.#open();
      this.#chunk({}, "stop");
      if (form.usage) response.write(event({ ...this.#head(), choices: [], usage }));
      response.end("data: [DONE]\n\n");
      return;
    }
    const message = { role: "assistant", content: this.text, refusal: null };
    const choices = [{ index: 0, message, logprobs: null, finish_reason: "stop" }];
    sendJson(response, 200, { ...this.#head(), choices, usage });
  }

  #open(): void {
    if (this.response.headersSent) return;
    this.response.writeHead(200, {
      "content-type": "text/event-stream; charset=utf-8",
      "cache-control": "no-store",
      // Otherwise nginx holds the stream back.
      "x-accel-buffering": "no",
    });
    this.#chunk({ role: "assistant", content: "" });
  }

  #chunk(delta: object, finish_reason: "stop" | null = null): void {
    const choices = [{ index: 0, delta, logprobs: null, finish_reason }];
    const usage = this.form.usage ? null : undefined;
    this.response.write(event({ ...this.#head(), choices, usage }));
  }

  #head() {
    const { id, createdAt } = this.run;
    const object = `chat.completion${this.form.stream ? ".chunk" : ""}`;
    return {
      id: `chatcmpl-${id}`,
      object,
      created: Math.floor(createdAt / 1000),
      model: MODEL_NAME,
    };
  }
}
