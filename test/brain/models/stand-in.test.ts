import { describe, expect, it } from "vitest";
import { standIn } from "../../../fixtures/model-server-client.ts";
import { findProgram } from "../../../fixtures/programs.ts";

const user = { role: "user", content: "Hi" };

async function post(server, path, body, headers?) {
  const request = { model: "stand-in", stream: true, messages: [user], ...body };
  const response = await fetch(server.url + path, {
    method: "POST",
    headers,
    body: JSON.stringify(request),
  });
  await response.text();
  return response.status;
}

describe.each([
  ["/api/chat", {}],
  ["/v1/chat/completions", "{}"],
])("the stand-in's %s", (path, given) => {
  const call = { id: "a", type: "function", function: { name: "get_time", arguments: given } };
  const asking = { role: "assistant", content: "", tool_calls: [call] };
  const result = { role: "tool", content: "09:00", tool_call_id: "a" };

  it.each([
    ["a call with no result", { messages: [user, asking, user] }],
    ["a result with no call", { messages: [user, result] }],
    ["an id used twice", { messages: [user, asking, result, asking, result] }],
    ["a bad tool name", { tools: [{ type: "function", function: { name: "a.b" } }] }],
  ])("refuses %s", async (_, body) => {
    expect(await post(await standIn(), path, body)).toBe(400);
  });
});

it.each([
  ["/api/chat", { ...user, images: ["data:image/png;base64,AAAA"] }],
  ["/api/chat", { ...user, images: [{ data: "AAAA" }] }],
  [
    "/v1/chat/completions",
    { ...user, content: [{ type: "image_url", image_url: { url: "AAAA" } }] },
  ],
])("refuses at %s an image in the form of another API", async (path, message) => {
  expect(await post(await standIn({ vision: true }), path, { messages: [message] })).toBe(400);
});

it("refuses to think with a model that cannot", async () => {
  expect(await post(await standIn(), "/api/chat", { think: true })).toBe(400);
});

it("drops the start of a long prompt silently, as Ollama does unless told not to", async () => {
  const server = await standIn();
  const messages = [{ role: "user", content: "word".repeat(5000) }, user];
  expect(await post(server, "/api/chat", { messages })).toBe(200);
  expect(server.requests[0].messages).toEqual([user]);
});

it("fails in CI when a real program is missing", () => {
  expect(() => findProgram("no-such-program", { CI: "true" })).toThrow(/not on PATH/);
});

describe("the stand-in's /v1/messages", () => {
  const says = (role, ...content) => ({ role, content });
  const text = (words, rest?) => ({ type: "text", text: words, ...rest });
  const use = (id) => says("assistant", { type: "tool_use", id, name: "t", input: {} });
  const result = (tool_use_id) => ({ type: "tool_result", tool_use_id });
  const marked = text("Hi", { cache_control: { type: "ephemeral" } });
  const tools = [{ name: "t", input_schema: { type: "object" } }];

  it.each([
    ["max_tokens", { max_tokens: undefined }],
    ["must alternate", { messages: [user, user] }],
    ["non-whitespace", { messages: [says("user", text(" "))] }],
    ["must be followed", { messages: [user, use("a"), user] }],
    ["must come first", { messages: [user, use("a"), says("user", text("Hi"), result("a"))] }],
    ["match pattern", { messages: [user, use("a.b"), says("user", result("a.b"))] }],
    ["maximum of 4", { messages: [says("user", ...Array(5).fill(marked))] }],
  ])("refuses with “%s”", async (reason, body) => {
    const server = await standIn();
    const version = { "anthropic-version": "2023-06-01" };
    expect(await post(server, "/v1/messages", { max_tokens: 9, tools, ...body }, version)).toBe(
      400,
    );
    expect(server.refusals[0]).toContain(reason);
  });
});
