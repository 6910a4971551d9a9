import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "../../../core/clock.ts";
import { DOVECOT } from "../../../fixtures/mail.ts";
import { mailAdapter } from "../../../fixtures/mail-adapter.ts";
import { lookUp, stamped } from "../../../fixtures/mail-people.ts";
import { letter, sample } from "../../../fixtures/mail-reading.ts";

const SELF_CHECKED = { sign: true, results: null };
const noDns = () => Promise.reject(Object.assign(new Error(), { code: "ESERVFAIL" }));

function fill(mail, amount, at) {
  for (let index = 0; index < amount; index++) {
    const old = letter({ "Message-ID": `<old-${at(index)}-${index}@people.test>` }, "old");
    mail.deliver(stamped(old, null, at(index)), at(index));
  }
}

describe.skipIf(!DOVECOT)("watching the inbox", () => {
  test("a first start answers none of 12,000 unread mails, and changes no flag", async () => {
    const { mail, ana, clock, adapter, inlet, start, heard } = await mailAdapter();
    fill(mail, 12_000, () => clock.now());
    await start();
    const file = { name: "a.txt", type: "text/plain", bytes: Buffer.from("a") };
    const { attachments } = await heard(ana.say("new", { files: [file] }));
    await adapter.download(attachments[0].reference, new AbortController().signal);
    expect(inlet.offered).toMatchObject([{ text: "new" }]);
    expect(mail.inbox.flags()).toEqual([]);
  });

  test("the server's own word of each new mail is enough, while the clock stands still", async () => {
    const { mail, ana, start, heard } = await mailAdapter({ hurried: false });
    await start();
    for (const text of ["one", "two"]) {
      await expect.poll(mail.isWatched).toBe(true);
      expect(await heard(ana.say(text))).toMatchObject({ text });
    }
  });

  test("IDLE is renewed on the same connection", async () => {
    const { mail, clock, inlet, start } = await mailAdapter();
    await start();
    for (const idles of [2, 3]) {
      clock.advance(4 * MINUTE);
      await expect.poll(() => mail.imap.said().match(/ IDLE\r\n/g).length).toBe(idles);
    }
    expect(inlet.timesReachable).toBe(1);
  });

  test("a server without IDLE is asked from time to time", async () => {
    const { mail, ana, adapter, inlet, state, texts, inTime } = await mailAdapter({ idle: false });
    await adapter.start(inlet);
    await expect.poll(state).toBe("up");
    await ana.say("hello");
    await inTime(texts, 5 * SECOND).toEqual(["hello"]);
    expect(mail.imap.said()).not.toContain("IDLE");
  });

  test("a connection that goes silent is replaced, though sending works", async () => {
    const { mail, ana, clock, state, start, send, texts, inTime } = await mailAdapter();
    await start();
    mail.imap.stall();
    await ana.say("hello");
    await send({ chat: ana.chat }, "Still sending");
    clock.advance(4 * MINUTE);
    await inTime(state, SECOND).toBe("down");
    await inTime(texts).toEqual(["hello"]);
    await expect.poll(state).toBe("up");
  });

  test("a stop ends a silent connection without waiting for the clock", async () => {
    const { mail, clock, start, stop, state } = await mailAdapter();
    await start();
    mail.imap.stall();
    clock.advance(4 * MINUTE);
    await expect.poll(mail.imap.said).toMatch(/DONE/);
    await stop();
    expect(state()).toBe("down");
  });

  test("odd, automated and unreadable mails do not hold up the next", async () => {
    const { mail, ana, inlet, clock, start, stop, texts, adapter, inTime } = await mailAdapter();
    await start();
    await stop();
    mail.deliver("");
    mail.deliver(Buffer.from(Array.from({ length: 5000 }, (_, index) => (index * 7) % 256)));
    mail.deliver(letter({ Filler: Array(5000).fill("x".repeat(100)) }));
    await ana.say("news", { headers: { "List-Id": "<news.people.test>" } });
    const { file } = await ana.say("stuck");
    mail.inbox.lock(file);
    await ana.say("next");
    await adapter.start(inlet);
    await inTime(texts).toEqual(["next"]);
    await expect.poll(mail.isWatched).toBe(true);
    mail.inbox.lock(file, false);
    clock.advance(MINUTE);
    await inTime(texts).toEqual(["next", "stuck"]);
  });

  test("a file in an attached mail is fetched byte for byte, until the mail is renumbered", async () => {
    const { mail, adapter, start, stop, heard } = await mailAdapter();
    await start();
    const { attachments } = await heard(mail.deliver(sample("forward-attached")));
    const fetch = () => adapter.download(attachments[0].reference, new AbortController().signal);
    expect((await fetch()).toString("latin1")).toBe("caf\xe9;3");
    await stop();
    mail.inbox.renumber();
    await expect(fetch()).rejects.toMatchObject({ fault: "refused" });
  });

  test("a file of several megabytes comes whole", async () => {
    const { ana, adapter, start, heard } = await mailAdapter();
    await start();
    const bytes = Buffer.alloc(3_000_001, "seven b");
    const { attachments } = await heard(ana.say("", { files: [{ name: "a.bin", bytes }] }));
    const fetched = await adapter.download(attachments[0].reference, new AbortController().signal);
    expect(fetched.equals(bytes)).toBe(true);
  });
});

describe.skipIf(!DOVECOT)("when the server renumbers its mail", () => {
  test.each([
    ["all within one second", 0, {}],
    ["in another order", MINUTE, { reverse: true }],
    ["with every time reset", MINUTE, { reverse: true, copiedAt: Date.parse("2026-04-01") }],
  ])("none is lost and none comes twice: %s", async (_, gap, renumbering) => {
    const { mail, ana, clock, inlet, start, stop } = await mailAdapter();
    fill(mail, 50, (index) => clock.now() - (50 - index) * gap);
    await start();
    await stop();
    const say = (text, options?) => {
      clock.advance(gap);
      return ana.say(text, options);
    };
    await say("before");
    await start();
    await stop();
    const missed = Array.from({ length: 25 }, (_, index) => `missed ${index}`);
    for (const text of missed) await say(text);
    for (let round = 0; round < 2; round++) {
      mail.inbox.renumber(renumbering);
      await start();
      await stop();
    }
    await say("after");
    await start();
    expect(inlet.offered.map(({ text }) => text)).toEqual(["before", ...missed, "after"]);
  });

  test("a failure midway loses nothing, in a mailbox that began empty", async () => {
    const { mail, ana, clock, inlet, adapter, start, stop, texts } = await mailAdapter();
    await start();
    await stop();
    for (const text of ["one", "two"]) await ana.say(text);
    clock.advance(DAY);
    mail.inbox.renumber();
    inlet.broken = true;
    await adapter.start(inlet);
    await expect.poll(() => adapter.health().detail).toMatch(/Can't store a message/);
    await stop();
    inlet.broken = false;
    mail.inbox.renumber();
    await start();
    expect(texts()).toEqual(["one", "two"]);
  });
});

describe.skipIf(!DOVECOT)("when DNS fails", () => {
  test("the mail waits, across a restart and a renumbering, and others go ahead", async () => {
    const { mail, ana, dns, clock, inlet, start, stop, texts } = await mailAdapter();
    await start();
    dns.lookUp = noDns;
    await ana.say("signed", SELF_CHECKED);
    await ana.say("vouched for");
    await expect.poll(texts).toEqual(["vouched for"]);
    await stop();
    mail.inbox.renumber();
    await start();
    dns.lookUp = lookUp;
    clock.advance(MINUTE);
    await expect.poll(texts).toEqual(["vouched for", "signed"]);
    expect(inlet.offered.map(({ sender }) => sender.unproven)).toEqual([undefined, undefined]);
  });

  test("after an hour the mail is passed on as unproven", async () => {
    const { mail, ana, dns, clock, inlet, start, stop } = await mailAdapter();
    await start();
    await stop();
    let asked = 0;
    dns.lookUp = () => ++asked && noDns();
    const began = clock.now();
    await ana.say("signed", SELF_CHECKED);
    await start();
    for (let tries = 2; tries <= 60; tries++) {
      expect(inlet.events).toEqual([]);
      clock.advance(MINUTE);
      await expect
        .poll(() => asked === tries && mail.imap.said().match(/ IDLE/g).length)
        .toBe(tries + 1);
    }
    expect(inlet.events).toMatchObject([{ text: "signed", sender: { unproven: true } }]);
    expect(clock.now() - began).toBeLessThanOrEqual(HOUR);
  });

  test("a stop during a look-up decides nothing", async () => {
    const { ana, dns, inlet, start, stop } = await mailAdapter();
    await start();
    const asked = new Promise((resolve) => {
      dns.lookUp = () => new Promise(() => resolve());
    });
    await ana.say("signed", SELF_CHECKED);
    await asked;
    await stop();
    dns.lookUp = lookUp;
    await start();
    expect(inlet.offered).toHaveLength(1);
    expect(inlet.offered[0].sender.unproven).toBeUndefined();
  });
});
