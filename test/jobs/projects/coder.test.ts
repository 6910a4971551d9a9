import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { coders } from "../../../core/config-coders.ts";
import { serve } from "../../../fixtures/loopback.ts";
import {
  allow,
  CHECK,
  canWork,
  folderAt,
  isWorker,
  repositoryAt,
  working,
} from "../../../fixtures/projects.ts";
import { spawnReeve } from "../../../fixtures/running-reeve.ts";
import { scratchFolder } from "../../../fixtures/scratch.ts";
import { withShell } from "../../../fixtures/shell.ts";
import { readPrinted } from "../../../jobs/projects/coder-tool.ts";
import { checkedBy, claimsChanges } from "../../../jobs/projects/stamp.ts";

/** It mends the file only once it has been told how the check failed. */
const STAND_IN = `#!/usr/bin/env node
const fs = require("node:fs");
const prompt = fs.readFileSync(0, "utf8");
const { port } = new URL(process.env.http_proxy);
const status = (path) => new Promise((resolve) =>
  require("node:http").get({ host: "127.0.0.1", port, path }, (answer) => resolve(answer.resume().statusCode)));
const site = process.argv[2];
Promise.all([site, site.replace("127.0.0.1", "localhost")].map(status)).then((statuses) => {
  if (prompt.includes("2 and 3 are not 5")) fs.writeFileSync("sum.sh", "echo 5 # " + process.env.KEY);
  const result = [statuses, prompt.includes("kept in cents"), process.env.KEY].join(" ");
  console.error("Starting");
  console.log(JSON.stringify({ result, usage: { in: 900, out: 100 }, cost: 0.3 }));
});`;

/** Git's own server, behind HTTP. */
function gitServer(root) {
  return serve((request, response) => {
    const [PATH_INFO, QUERY_STRING = ""] = request.url.split("?");
    const env = {
      ...{ PATH: process.env.PATH, PATH_INFO, QUERY_STRING, REQUEST_METHOD: request.method },
      ...{ CONTENT_TYPE: request.headers["content-type"], REMOTE_USER: "ana" },
      ...{ GIT_PROJECT_ROOT: root, GIT_HTTP_EXPORT_ALL: "1" },
    };
    const git = execFile("git", ["http-backend"], { env, encoding: "latin1" }, (_error, answer) => {
      const type = /Content-Type: (.*)/.exec(answer)[1];
      response.writeHead(200, { "content-type": type });
      response.end(answer.slice(answer.indexOf("\r\n\r\n") + 4), "latin1");
    });
    request.pipe(git.stdin);
  });
}

describe.skipIf(!canWork)("a coding program", () => {
  test("gets its prompt, key and hosts, waits for room in the budget, and its branch is pushed", async () => {
    const { reeve, ana, outside, use } = await withShell();
    const server = await gitServer(outside);
    onTestFinished(server.close);
    folderAt(outside).put({ "bin/coder": STAND_IN }, 0o755);
    const coder = {
      ...{
        name: "mock",
        run: [`${outside}/bin/coder`, reeve.site.page("/api", "Yes")],
        price: 0.5,
      },
      ...{ env: { KEY: "env:CODER_KEY" }, hosts: ["127.0.0.1"] },
      prints: { report: "result", input: "usage.in", output: "usage.out", cost: "cost" },
    };
    reeve.env.CODER_KEY = "key-of-the-coder";
    const other = reeve.site.host.replace("127.0.0.1", "localhost");
    await reeve.restart(() =>
      reeve.configure({
        ...{ coders: [coder], budget: { money: 1 } },
        files: { grants: [{ path: outside, write: true }] },
        web: { allowPrivate: [reeve.site.host, other, server.host] },
      }),
    );
    const shop = repositoryAt(`${outside}/shop`);
    await use("project_add", { folder: shop.path, writable: true, check: CHECK });
    working(reeve, []);

    const { text } = await allow(
      ana,
      "/projects work shop with mock: Fix it",
      "✓ Task #1 finished",
    );
    expect(text).toMatch(/^✓ Task #1 in shop: 1 file changed.*hold one of your secrets/s);
    const result = reeve.model.latest().messages.at(-1).content;
    expect([result.includes("200,403 true"), result.includes("key-of")]).toEqual([true, false]);
    expect(reeve.model.requests.filter(isWorker)).toEqual([]);
    const booked = () => reeve.query("SELECT purpose, input, output, money FROM usage WHERE paid");
    expect(booked()).toEqual(
      Array(2).fill({ purpose: "task 1", input: 900, output: 100, money: 0.3 }),
    );

    const raise = await allow(ana, "/projects work shop with mock: Again", "has run out");
    await reeve.delivered();
    await reeve.restart();
    expect(booked()).toHaveLength(2);
    await ana.choose(raise, "Raise for today", "✓ Task #2 finished");
    expect(booked()).toHaveLength(4);
    shop.put({ "data/.local-only": "" });
    await ana.ask("/projects work shop with mock: Again", "local only");

    shop.put({ ".local-only": "" });
    const origin = folderAt(`${outside}/origin.git`);
    origin.git("init", "-q", "--bare");
    shop.git("remote", "add", "origin", "ext::sh -c true");
    await ana.ask("/projects push 1", "I push only to");
    shop.git("remote", "set-url", "origin", `http://ana:word@${server.host}/origin.git`);
    shop.put({ ".git/hooks/pre-push": "#!/bin/sh\nexit 1" }, 0o755);
    const card = await ana.ask("/projects push 1", /Push task #1.*would leave this machine/s);
    expect(card.text).not.toContain("ana:word");
    await ana.choose(card, "Allow once", "✓ Pushed");
    expect(origin.git("rev-parse", "reeve/task-1")).toBe(shop.git("rev-parse", "reeve/task-1"));
  });
});

test.skipIf(!canWork)("kill -9 pays for no coder twice, and repeats no push unasked", async () => {
  const outside = folderAt(scratchFolder());
  outside.put({ coder: "#!/bin/sh\necho once >> log; tail -f /dev/null" }, 0o755);
  const shop = repositoryAt(`${outside.path}/shop`);
  let pushes = 0;
  const origin = await serve(() => void pushes++);
  onTestFinished(origin.close);
  shop.git("remote", "add", "origin", `http://${origin.host}/shop.git`);
  const reeve = await spawnReeve({
    config: {
      coders: [{ name: "mock", run: [`${outside.path}/coder`], price: 0.5 }],
      files: { grants: [{ path: shop.path, write: true }] },
      web: { allowPrivate: [origin.host] },
    },
  });
  const ana = await reeve.pair("Ana");
  working(reeve, []);
  await allow(ana, `/projects adopt ${shop.path} writable`, "✓ Added");
  await allow(ana, "/projects work shop with mock: Fix it", "Began task #1");
  await expect.poll(() => existsSync(`${reeve.home}/copies/1/tree/log`)).toBe(true);
  await reeve.crash();
  await ana.sees(/^✓ Task #1 in shop: 1 file changed.*was cut off/s);
  expect(shop.git("show", "reeve/task-1:log")).toBe("once");
  expect(reeve.query("SELECT money FROM usage WHERE paid")).toEqual([{ money: 0.5 }]);

  ana.press(await ana.ask("/projects push 1", "Push task #1"), "Allow once");
  await expect.poll(() => pushes).toBe(1);
  await reeve.crash();
  await expect
    .poll(() => reeve.query("SELECT 1 FROM decisions WHERE state = 'pending'"))
    .toHaveLength(1);
  expect(pushes).toBe(1);
});

test.each([
  ["claude -p --permission-mode acceptEdits --allowedTools Bash", true],
  ["codex exec --json --sandbox workspace-write -", true],
  ["gemini --approval-mode auto_edit", true],
  ["claude -p --dangerously-skip-permissions", false],
  ["claude -p --allow-dangerously-skip-permissions", false],
  ["claude --permission-mode=bypassPermissions", false],
  ["codex exec --dangerously-bypass-approvals-and-sandbox", false],
  ['codex exec -c sandbox_mode="danger-full-access"', false],
  ["gemini -y", false],
  ["gemini -dy", false],
  ["gemini --y=true", false],
  ["sh -c gemini '-y'", false],
  ["gemini --noSandbox", false],
  ["agent --disable-sandbox", false],
  ["agent --auto-approve", false],
  ["aider --yes", false],
  ['claude --settings {"sandbox":{"enabled":false}}', false],
  ["gemini --approval-mode yolo", false],
  ["gemini --sandbox=false", false],
  ["copilot --allow-all-tools", false],
])("the config takes %s: %s", (line, taken) => {
  expect(coders.safeParse([{ name: "a", run: line.split(" "), price: 1 }]).success).toBe(taken);
});

test("what a coder prints is read from its last JSON, and a figure that is no amount is left out", () => {
  const prints = { report: "item.text", input: "usage.in", cost: "cost" };
  const lines =
    '{"item":{"text":"One"}}\n{oh}\n{\n  "item": {"text": "Two"}\n}\n{"usage":{"in":7},"cost":-9}';
  expect(readPrinted(lines, { prints })).toEqual({ report: "Two", used: { input: 7 } });
  expect(readPrinted("Plain words", { prints })).toEqual({ report: "Plain words", used: {} });
});

test.each([
  ["I've successfully updated the parser.", true],
  ["Done. Replaced the minus with a plus.", true],
  ["- Added a guard", true],
  ["The bug has been fixed.", true],
  ["I changed nothing, since the test was right.", false],
  ["The sum could be fixed by adding. I haven't changed it.", false],
  ["Prices are added up in sum.sh.", false],
])("%s claims changes: %s", (report, claims) => {
  expect(claimsChanges(report)).toBe(claims);
});

test("tests, their settings and the files that a check names are told from other files", () => {
  const own = ["test/a.js", "src/a.spec.ts", "test_a.py", "a_test.go", "package.json", "ci/verify"];
  expect(checkedBy("./ci/verify -q", [...own, "src/latest.js", "contest/a.js"])).toEqual(own);
});
