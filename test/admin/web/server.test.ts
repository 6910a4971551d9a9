import { expect, onTestFinished, test } from "vitest";
import { createGuard } from "../../../automation/net/guard.ts";
import { withJobs } from "../../../fixtures/jobs.ts";
import { serve } from "../../../fixtures/loopback.ts";
import { ManualClock } from "../../../fixtures/manual-clock.ts";

const urlOf = async (ana) => /HTTP: up, (\S+)/.exec((await ana.ask("/status", "HTTP")).text)[1];

test("it serves its health on loopback, and answers a mistyped webhook in JSON", async () => {
  const { ana } = await withJobs();
  const url = await urlOf(ana);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect(await (await fetch(`${url}/healthz`)).json()).toEqual({ ok: true });
  const unknown = await fetch(`${url}/hooks/1/more`);
  expect([unknown.status, await unknown.json()]).toEqual([
    404,
    { error: "A webhook's address is /hooks/ and its job's number." },
  ]);
});

test("a taken port is reported, stops no chat, and is used once it is free", async () => {
  const other = await serve((_request, response) => response.end());
  onTestFinished(other.close);
  const { reeve, ana } = await withJobs({ config: { admin: { port: other.port } } });
  const taken = `Port ${other.port} is taken by another program`;
  await ana.ask("/status", new RegExp(`HTTP: down. ${taken}.*admin.port`));
  expect(reeve.logged()).toContain(taken);
  await expect(reeve.operations().signInLink()).rejects.toThrow(taken);
  await ana.ask("hi", "Hello.");
  await other.close();
  await reeve.idle();
  reeve.clock.advance(60_000);
  await reeve.reconnected();
  expect(await urlOf(ana)).toBe(other.url);
});

test("Reeve's tools don't open it, even when its host is allowed", async () => {
  const { ana, use, result } = await withJobs({ config: { web: { allowPrivate: ["127.0.0.1"] } } });
  await use("web_fetch", { url: `${await urlOf(ana)}/healthz` });
  expect(result()).toContain("Reeve's own server");
});

test("nor do they reach it by another name or by a redirect", async () => {
  let visits = 0;
  const own = await serve((_request, response) => response.end(String(++visits)));
  const location = `http://nas.test:${own.port}/`;
  const site = await serve((_request, response) => response.writeHead(302, { location }).end());
  onTestFinished(() => Promise.all([own.close(), site.close()]));
  const guard = createGuard({
    allowPrivate: () => ["nas.test", "0.0.0.0", "::ffff:127.0.0.1", "192.168.1.20"],
    own: () => ({ port: own.port }),
    clock: new ManualClock(),
    resolve: async () => ["127.0.0.1"],
  });
  for (const { port } of [own, site]) {
    const fetched = guard.fetch(new URL(`http://nas.test:${port}/`), new AbortController().signal);
    await expect(fetched).rejects.toThrow("own server");
  }
  expect(visits).toBe(0);
  const refusal = (host) => guard.refusal(new URL(`http://${host}:${own.port}/`));
  expect(refusal("0.0.0.0")).toContain("own server");
  expect(refusal("[::ffff:127.0.0.1]")).toContain("own server");
  expect(refusal("192.168.1.20")).toBeUndefined();
});
