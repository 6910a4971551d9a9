import { expect, test } from "vitest";
import { runCheck } from "../../fixtures/script.ts";

const check = (files) => runCheck("check-one-of-each.js", { "package.json": "{}", ...files });

test("the owner of each thing passes, as do types, address tests and look-alikes", () => {
  const files = {
    "package.json": '{ "dependencies": { "zod": "4", "croner": "11" } }',
    "jobs/time/cron.ts": 'import { Cron } from "croner"; cron.split(" ");',
    "brain/models/new/provider.ts": 'import "openai"; post("/v1/messages");',
    "automation/net/guard.ts": 'import { lookup } from "node:dns/promises";',
    "admin/web/server.ts": 'import { createServer, type Server } from "node:http";',
    "core/types.ts": 'import type { Api } from "grammy"; type F = typeof fetch; let w: WebSocket;',
    "core/address.ts": 'import { isIP, type Socket } from "node:net"; // fetch(url)',
    "core/own.ts":
      'guard.fetch(url); const a = { fetch: 1, effect: "fetch" }; ({ fetch }) => fetch();',
    "core/local.ts": "function fetch() {} fetch();",
    "test/any.test.ts": 'import "ws"; fetch(url);',
  };
  expect(check(files)).toEqual({ status: 0, faults: [] });
});

test("a second cron parser, model caller or way out is named, in any folder and any spelling", () => {
  const offences = [
    ['createRequire(import.meta.url)("croner")', "croner"],
    ['job.cron.split(" ")', "a hand-split cron line"],
    ["const [minute, hour, day, month, weekday] = text.split(/ +/)", "a hand-split cron line"],
    ['import { Ollama } from "ollama/browser"', "ollama/browser"],
    ['await import("@anthropic-ai/sdk")', "@anthropic-ai/sdk"],
    ['guard.fetch(url + "/api/embed")', "a model's HTTP path"],
    ["fetch(url)", "fetch"],
    ["client({ fetch })", "fetch"],
    ["globalThis.fetch(url)", "fetch"],
    ['globalThis["fetch"](url)', "fetch"],
    ["const { fetch: get } = globalThis", "fetch"],
    ["function other(fetch) {} fetch(url)", "fetch"],
    ["new WebSocket(url)", "WebSocket"],
    ['import https from "https"', "node:https"],
    ['import { isIP, connect as open } from "node:net"', "node:net"],
    ['export * from "node:dns/promises"', "node:dns/promises"],
    ['process.getBuiltinModule("node:tls")', "node:tls"],
    ['import { createServer } from "node:http"', "a listener"],
    ['import { request } from "undici"', "undici"],
    ['import { Api } from "grammy"', "grammy"],
  ];
  const { status, faults } = check({
    ...Object.fromEntries(offences.map(([source], index) => [`new/${index + 10}.ts`, source])),
    "admin/web/server.ts": 'import { createServer, request } from "node:http";',
  });
  expect(status).toBe(1);
  expect(faults.map((fault) => fault.split(". ")[0])).toEqual([
    "admin/web/server.ts:1 uses node:http",
    ...offences.map(([, used], index) => `new/${index + 10}.ts:1 uses ${used}`),
  ]);
});

test("a dependency or an import that nobody has classed fails", () => {
  const files = {
    "package.json": '{ "dependencies": { "cron-parser": "5" } }',
    "core/get.ts": 'import "node:fs";\nimport axios from "axios";',
  };
  expect(check(files)).toEqual({
    status: 1,
    faults: [
      "core/get.ts:2 uses axios. Class it in scripts/one-of-each.js.",
      "package.json depends on cron-parser. Class it in scripts/one-of-each.js.",
    ],
  });
});
