import { readFileSync } from "node:fs";
import { join } from "node:path";
import { decodeHTML } from "entities";
import { expect, test } from "vitest";
import { SIGN_IN_LIFE } from "../../../automation/mcp/sign-ins.ts";
import { signIn, visit } from "../../../fixtures/admin.ts";
import { definition, startEverything, startIssuer, unruly } from "../../../fixtures/mcp.ts";
import { startReeve } from "../../../fixtures/running-reeve.ts";
import { atThePage } from "../../../fixtures/setting-up.ts";
import { call, inTurn } from "../../../fixtures/world.ts";

async function atMcp(config?) {
  const reeve = await startReeve({ config });
  const ana = await reeve.pair("Ana");
  const page = await atThePage(reeve);
  const press = async (button, typed?) => (await page.press("/mcp", button, typed)).words;
  async function use(tool, args) {
    const repeat = ({ messages }) => `Got: ${messages.at(-1).content}`;
    reeve.model.answer(inTurn(call(`mcp_all_${tool}`, args), repeat));
    return (await ana.ask("go", "Got:")).text;
  }
  return { ...page, reeve, press, use, sum: () => use("get_sum", { a: 2, b: "3" }) };
}

test("a server with a token is added, reviewed, allowed, marked and removed on the page", async () => {
  const server = await startEverything({ accepts: (token) => token === "the-right-token" });
  const { reeve, press, saved, sum } = await atMcp();
  expect(await press("Add", { name: "all" })).toContain("add the server's address");
  await press("Add", { name: "all", url: server.url, token: "a-wrong-token" });
  expect(await press("Look at its tools all")).toContain("refused its token");
  await press("Save all", { token: "the-right-token" });
  expect(saved()).not.toContain("right-token");
  expect(await press("Look at its tools all")).toContain("Returns the sum of two numbers");
  expect(await sum()).toContain("no such tool");
  await press("Allow get-sum");
  await press("It only reads get-sum");
  expect(await sum()).toContain("The sum of 2 and 3 is 5.");

  server.sessions.clear();
  expect(await sum()).toContain("The sum of 2 and 3 is 5.");
  await server.close();
  expect(await sum()).toContain("The MCP server all couldn't be reached. Nothing is answering");
  await press("Remove all");
  expect(await sum()).toContain("no such tool");
  const member = await signIn(reeve, await reeve.pair("Ben", "member"));
  expect((await member.get("/mcp")).status).toBe(403);
});

test("a program is added on the page, and its words stay text there", async () => {
  const { run } = unruly(definition("<i>odd</i>", "<script>alert(1)</script>\u202e"));
  const { owner, press, saved } = await atMcp();
  const words = `${run.map((word) => `"${word}"`).join(" ")} "a ""b"" c"`;
  await press("Add", { name: "desk", run: words, env: 'A=1=2 B="x y"' });
  expect(saved()).toMatch(/- a "b" c.*A: 1=2.*B: x y/s);
  expect(await press("Look at its tools desk")).toContain("<script>alert(1)</script>\\u{202e}");
  expect((await owner.get("/mcp")).markup).not.toMatch(/<script>alert|<i>odd/);
  expect(await press("Allow all desk")).toContain("1 of 1 tool allowed");
});

test("a server that hangs up in the middle of a call fails at once", async () => {
  const server = await startEverything();
  const readOnly = ["trigger-long-running-operation"];
  const { press, use } = await atMcp({ mcp: [{ name: "all", url: server.url, readOnly }] });
  await press("Look at its tools all");
  await press("Allow all all");
  const responses = [];
  server.server.on("request", (_, response) => responses.push(response));
  const answer = use("trigger_long_running_operation", { duration: 30 });
  // The first request lists the tools.
  await expect.poll(() => responses[1]?.headersSent).toBe(true);
  await server.close();
  expect(await answer).toContain("hung up");
});

async function withOAuth({ reachable = true, more = {} } = {}) {
  const issuer = await startIssuer();
  const server = await startEverything({
    issuer: issuer.url,
    accepts: (token) => issuer.access.has(token),
  });
  const page = await atMcp({
    web: { allowPrivate: reachable ? [issuer.host] : [] },
    mcp: [{ name: "all", url: server.url, readOnly: ["get-sum"], ...more }],
  });
  /** Goes to the service, and returns the path that it sends the browser back to. */
  async function leave() {
    const { markup } = await page.owner.post("/mcp/sign-in", { server: "all" });
    const link = decodeHTML(/href="([^"]+)" rel="noreferrer"/.exec(markup)[1]);
    expect(new URL(link).searchParams.get("scope")).toBe("tickets");
    return (await visit(link)).headers.location.replace(page.owner.origin, "");
  }
  return { ...page, issuer, server, leave };
}

test("a sign-in is kept as a secret, renewed across restarts, and asked for again once revoked", async () => {
  const { reeve, owner, press, issuer, leave, sum } = await withOAuth();
  expect(await press("Look at its tools all")).toContain("needs the owner to sign in");
  expect((await owner.get(await leave())).status).toBe(303);
  expect(await press("Allow get-sum")).toContain("Signed in");
  for (const between of [() => {}, () => reeve.restart()]) {
    issuer.access.clear();
    await between();
    expect(await sum()).toContain("is 5.");
  }
  expect(issuer.issued).toHaveLength(6);
  const files = ["config.yaml", "reeve.db"].map((name) => readFileSync(join(reeve.home, name)));
  for (const token of issuer.issued) expect(files.join() + reeve.logged()).not.toContain(token);

  issuer.access.clear();
  issuer.refresh.clear();
  expect(await sum()).toContain("needs the owner to sign in");
  expect((await reeve.operations().mcpServers())[0].signedIn).toBe(false);
});

test("a sign-in ends once, in time, and in the browser that began it", async () => {
  const { reeve, owner, press, issuer, leave, server } = await withOAuth();
  const refused = async (who, path, words = "Start it again") =>
    expect((await who.get(path)).words).toContain(words);
  const back = await leave();
  await refused(await signIn(reeve), back);
  await refused(owner, back.replace("state=", "state=x"));
  await refused(owner, back.replace(/code=[^&]+/, "error=access_denied"), "access_denied");
  await refused(owner, back);
  await refused(owner, `${await leave()}&iss=https://other.example`, "another service");
  const late = await leave();
  reeve.clock.advance(SIGN_IN_LIFE + 1);
  await refused(owner, late);
  expect(issuer.issued).toEqual([]);

  await owner.get(await leave());
  expect(await press("Save all", { url: `${server.url}2` })).not.toContain("Signed in");
  expect(await press("Save all", { url: server.url })).toContain("Signed in");
  expect(await press("Sign out all")).not.toContain("Signed in");
});

test("a client that the owner registered is used in place of a new one", async () => {
  const { owner, press, issuer, leave } = await withOAuth({ more: { clientId: "mine" } });
  const redirect_uris = [`${owner.origin}/mcp/back`];
  issuer.clients.set("mine", { client_id: "mine", client_secret: "my-own-secret", redirect_uris });
  await press("Save all", { clientSecret: "my-own-secret" });
  await owner.get(await leave());
  expect(await press("Look at its tools all")).toContain("get-sum");
  expect(issuer.clients.size).toBe(1);
});

test("an address that the server names passes the guard", async () => {
  const { press, issuer } = await withOAuth({ reachable: false });
  let visits = 0;
  issuer.server.on("connection", () => visits++);
  expect(await press("Sign in all")).toContain("allowPrivate");
  expect(visits).toBe(0);
});
