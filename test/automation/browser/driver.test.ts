import { createSocket } from "node:dgram";
import { once } from "node:events";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { PART_LENGTH, partsOf } from "../../../automation/browser/showing.ts";
import { startBrowser } from "../../../automation/browser/starting.ts";
import { createGuard } from "../../../automation/net/guard.ts";
import { CHROMIUM } from "../../../fixtures/browsing.ts";
import { ManualClock } from "../../../fixtures/manual-clock.ts";
import { startShop } from "../../../fixtures/shop.ts";

describe.skipIf(!CHROMIUM)("the driver", () => {
  let shop;
  let closed;
  let driver;
  let close;

  beforeAll(async () => {
    [shop, closed] = await Promise.all([startShop(), startShop()]);
    const clock = new ManualClock();
    // Every name leads to the test's own servers.
    const resolve = async () => ["127.0.0.1"];
    const allowPrivate = () => [shop.host, `other.test:${shop.port}`];
    const parts = {
      ...{ clock, log: console, env: { PATH: process.env.PATH } },
      guard: createGuard({ allowPrivate, clock, resolve }),
      settings: () => ({ program: CHROMIUM, sandbox: false }),
    };
    ({ driver, close } = await startBrowser("fresh", parts, () => {}));
  });
  afterAll(() => Promise.all([close("Done."), shop.close(), closed.close()]));

  function show(markup) {
    shop.pages["/page"] = markup;
    return driver.open(`${shop.url}/page`);
  }
  const words = async () => (await driver.look()).lines.map(({ text }) => text).join("\n");
  const soon = (look) => expect.poll(look, { timeout: 20_000 });
  const refOf = async (role, name) =>
    (await vi.waitUntil(() => driver.find({ role, name }), 20_000)).ref;
  const click = async (role, name, more = {}) =>
    driver.act({ kind: "click", ref: await refOf(role, name), ...more });

  test("no request of a page gets round the guard, by any address or protocol", async () => {
    const udp = createSocket("udp4").bind(0, "127.0.0.1");
    await once(udp, "listening");
    onTestFinished(() => udp.close());
    const reached = [];
    udp.on("message", () => reached.push("udp"));
    closed.server.on("connection", () => reached.push("tcp"));
    await show(`<link rel="preconnect" href="${closed.url}"><img src="${closed.url}/a">
      <iframe src="http://localhost:${closed.port}/b"></iframe><script>
      const peer = new RTCPeerConnection({ iceServers: [
        { urls: "stun:127.0.0.1:${udp.address().port}" },
        { urls: "turn:${closed.host}?transport=tcp", username: "a", credential: "b" } ] });
      peer.createDataChannel("c");
      peer.setLocalDescription();
      Promise.allSettled([
        new Promise((end) => { peer.onicegatheringstatechange = () => peer.iceGatheringState === "complete" && end() }),
        new Promise((end) => { new WebSocket("ws://${closed.host}").onclose = end }),
        (async () => new WebTransport("https://127.0.0.1:${udp.address().port}").ready)(),
        fetch("http://inner.test:${closed.port}/d"),
      ]).then(() => document.body.append("All tried"));</script>`);
    await soon(words).toContain("All tried");
    await expect(driver.open(`https://inner.test:${closed.port}`)).rejects.toThrow("private or");
    expect(reached).toEqual([]);
  });

  test("a file of this machine is neither opened nor followed to", async () => {
    await expect(driver.open(import.meta.url)).rejects.toThrow("Only http");
    await show(`<a href="${import.meta.url}">Source</a>`);
    await click("link", "Source");
    expect(await words()).not.toContain("vitest");
  });

  test("a password goes only to its own site, and no echo of it comes back", async () => {
    shop.pages["/frame"] = '<input type="password" aria-label="Framed">';
    await show(`<iframe src="http://other.test:${shop.port}/frame"></iframe>
      <form action="${closed.url}"><input type="password" aria-label="Sent away"></form>
      <input aria-label="Plain"><input type="password" aria-label="Short" value="q7z"><p id="echo"></p>
      <input type="password" aria-label="Own" oninput="echo.innerText = document.title = 'Is ' + value;
        history.replaceState(0, '', '?p=' + encodeURIComponent(value)); alert(value)">`);
    const fill = async (name) =>
      driver.act({
        kind: "password",
        ref: await refOf("textbox", name),
        secret: "plum #9",
        origin: shop.url,
      });
    for (const name of ["Framed", "Sent away", "Plain"])
      await expect(fill(name)).rejects.toThrow("of its own site");
    const seen = JSON.stringify([await fill("Own"), await driver.look()]);
    expect(seen).toContain("Is •••hidden•••");
    expect(seen).not.toMatch(/plum|q7z/);
  });

  test("a ref from an earlier page does nothing in the next", async () => {
    await show("<button>First</button>");
    const ref = await refOf("button", "First");
    await show("<button>Second</button>");
    await driver.look();
    await expect(driver.act({ kind: "click", ref })).rejects.toThrow("not on the page any more");
  });

  test("a dialog that asks to delete is accepted only in a step that was agreed", async () => {
    await show(
      `<button onclick="confirm('Delete it?') && document.body.append('Gone')">Tidy</button>`,
    );
    const { dialogs } = await click("button", "Tidy");
    expect(dialogs).toEqual([{ message: "Delete it?", accepted: false }]);
    expect(await words()).not.toContain("Gone");
    await click("button", "Tidy", { agreed: true });
    expect(await words()).toContain("Gone");
  });

  test("a tab that a click opens is followed, and can be left and closed", async () => {
    await show('<a href="/basket" target="_blank">More</a>');
    await click("link", "More");
    await soon(driver.address).toContain("/basket");
    await driver.tab(0);
    expect((await driver.look()).tabs.map(({ current }) => current)).toEqual([true, false]);
    await driver.tab(1, true);
    expect((await driver.look()).tabs).toHaveLength(1);
  });

  test("a long page comes in small parts with nothing lost, and loads more at its end", async () => {
    await show(`<p>${"many words ".repeat(900)}</p><p style="height:3000px">Last</p>
      <script>onscroll = () => document.body.append("Loaded")</script>`);
    const parts = partsOf((await driver.look()).lines, true).map((part) =>
      part.map(({ text }) => text).join("\n"),
    );
    expect(Math.max(...parts.map(({ length }) => length))).toBeLessThanOrEqual(PART_LENGTH);
    expect(parts.join(" ").match(/many/g)).toHaveLength(900);
    await driver.scroll();
    await soon(words).toContain("Loaded");
  });

  test("a person's clicks and keys are named after their controls, without a password", async () => {
    const box = (top) => `style="position:fixed;left:0;top:${top}px;width:200px;height:40px"`;
    await show(`<input aria-label="Town" ${box(200)}><input type="password" aria-label="Code" ${box(300)}>
      <button>Go</button><button ${box(400)}><b>Go</b></button>`);
    await driver.touch({ kind: "click", x: 50, y: 220 });
    expect(await driver.touch({ kind: "text", text: "Évora" })).toMatchObject({
      control: { role: "textbox", name: "Town" },
      value: "Évora",
    });
    await driver.touch({ kind: "key", key: "Tab" });
    const secret = await driver.touch({ kind: "text", text: "4711" });
    expect([secret.control.kind, secret.value]).toEqual(["password", undefined]);
    const { control } = await driver.touch({ kind: "click", x: 100, y: 420 });
    expect(control).toMatchObject({ role: "button", name: "Go", nth: 1 });
    expect((await driver.find(control)).ref).toBe(control.ref);
  });
});
