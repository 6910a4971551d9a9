import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { describe, expect, test } from "vitest";
import { MAX_FILE_BYTES } from "../../../core/channel.ts";
import { MINUTE, SECOND } from "../../../core/clock.ts";
import { signIn } from "../../../fixtures/admin.ts";
import { withJobs } from "../../../fixtures/jobs.ts";
import { startReeve } from "../../../fixtures/running-reeve.ts";
import { newId, openChat } from "../../../fixtures/web-chat.ts";
import { bell, call, held, inTurn, shownIn } from "../../../fixtures/world.ts";

async function chatting(options?) {
  const world = await withJobs(options);
  const browser = await signIn(world.reeve);
  const reload = async () => (await openChat(browser)).lines();
  return { ...world, browser, reload, tab: await openChat(browser) };
}

describe("the conversation", () => {
  test("a reply streams into every tab, also one that opens midway, and replaces its preview", async () => {
    const { reeve, browser, tab } = await chatting();
    const stream = new PassThrough({ objectMode: true });
    reeve.model.answer({ stream });
    await tab.say("When is the <b>ferry</b>?");
    stream.write("It goes ");
    await expect
      .poll(() => {
        reeve.clock.advance(SECOND / 4);
        return tab.messages();
      })
      .toMatchObject([{ kind: "preview", text: "It goes" }]);
    expect(tab.events).toContainEqual({ type: "working" });
    const second = await openChat(browser);
    expect(second.lines()).toEqual(["> When is the <b>ferry</b>?", "It goes"]);
    stream.end("**hourly**.");
    for (const each of [tab, second])
      await expect.poll(each.lines).toEqual(["> When is the <b>ferry</b>?", "It goes hourly."]);
    expect((await openChat(browser)).all()).toEqual(tab.all());
  });

  test("a restart loses nothing, and what is sent again is answered once", async () => {
    const { reeve, tab } = await chatting();
    const id = newId();
    await tab.ask("/timezone", "Lisbon");
    await tab.ask("hi", "Hello", { id });
    const before = tab.lines();
    await reeve.idle();
    await reeve.restart();
    await expect.poll(tab.isOpen).toBe(false);
    const next = await openChat(await signIn(reeve));
    expect(await next.say("hi", { id })).toMatchObject({ status: 200, message: { id } });
    await reeve.idle();
    expect(next.lines()).toEqual(before);
    expect(before).toEqual(["> /timezone", expect.stringContaining("Lisbon"), "> hi", "Hello."]);
    expect(reeve.model.requests).toHaveLength(1);
  });

  test("what could not be stored is not acknowledged, and works when sent again", async () => {
    const { reeve, tab } = await chatting();
    const id = newId();
    reeve.write(
      "CREATE TRIGGER full BEFORE INSERT ON web_lines BEGIN SELECT raise(FAIL, 'x'); END",
    );
    expect(await tab.say("hi", { id })).toMatchObject({ status: 503 });
    expect(reeve.query("SELECT id FROM runs")).toEqual([]);
    reeve.write("DROP TRIGGER full");
    await tab.ask("hi", "Hello", { id });
    expect(tab.lines()).toEqual(["> hi", "Hello."]);
  });

  test("a pasted key is hidden in the log too, and bad requests are refused", async () => {
    const { tab, reload } = await chatting();
    await tab.ask(`my key is ghp_${"a1B2".repeat(9)}`, "Hello");
    expect((await reload()).join()).toMatch(/my key is .*I hid it/);
    expect([...tab.lines(), ...(await reload())].join()).not.toContain("a1B2");
    expect((await tab.say("x".repeat(100_001))).status).toBe(400);
    expect((await tab.say("hi", { id: tab.messages()[0].id })).status).toBe(400);
    expect((await tab.post("send", {}, { "x-csrf": "" })).status).toBe(403);
    expect((await tab.post("files", Buffer.alloc(MAX_FILE_BYTES + 1))).status).toBe(413);
  });

  test("a private conversation goes when it ends, and a deleted one at once", async () => {
    const { reeve, ana, tab, reload } = await chatting();
    await tab.ask("about the ferry", "Hello");
    reeve.clock.advance(SECOND);
    await tab.ask("/private", "private conversation");
    reeve.model.answer("A puppy it is.");
    await tab.ask("about the puppy", "puppy");
    expect((await reload()).join()).toContain("> about the puppy");
    reeve.clock.advance(SECOND);
    await tab.ask("/private off", "is over");
    await expect.poll(tab.lines).toEqual(["> about the ferry", "Hello.", expect.any(String)]);
    expect(await reload()).toEqual(tab.lines());
    expect(readFileSync(join(reeve.home, "reeve.db"), "latin1")).not.toContain("puppy");

    await ana.choose(await ana.ask("/conversations delete 1", "?"), "Delete for good", "Deleted");
    await expect.poll(() => tab.lines().join()).not.toMatch(/ferry|Hello/);
    expect(await reload()).toEqual(tab.lines());
  });

  test("what /forget leaves here can be deleted, though only commands were sent", async () => {
    const { reeve, tab, ana, reload } = await chatting();
    await tab.ask("/remember My locker code is 4711", "Remembered");
    await tab.ask("/forget 1", "until you delete that conversation");
    reeve.clock.advance(SECOND);
    await tab.ask("/new", "new conversation");
    await tab.ask("/timezone", "Lisbon");
    const card = await ana.ask("/conversations delete 1", /for good|no conversation/);
    expect(card.text).toContain("for good");
    await ana.choose(card, "Delete for good", "Deleted");
    expect((await reload()).join()).not.toContain("4711");
    await ana.ask("/conversations delete this", "for good");
  });

  test("an answer to a command goes with a conversation that was held in another app", async () => {
    const { ana, tab } = await chatting();
    await ana.ask("about the puppy", "Hello");
    await tab.ask("/conversations", "puppy");
    await tab.ask("/timezone", "Lisbon");
    await ana.choose(await ana.ask("/conversations delete 1", "?"), "Delete for good", "Deleted");
    await expect.poll(tab.lines).toEqual([]);
  });
});

describe("whose it is", () => {
  test("a member is themselves, whatever the request says, and sees nothing of the owner's", async () => {
    const { reeve, tab } = await chatting({ tools: [bell()] });
    const ben = await openChat(await signIn(reeve, await reeve.pair("Ben", "member")));
    reeve.model.answer(inTurn(call("ring_bell", {}), "Rung."));
    const card = await tab.ask("ring", "Ring the bell?");
    expect(await ben.press(card, "Allow once")).toBe("This isn't yours to answer.");
    await ben.ask("/halt", "A member can't", { sender: { id: "ana" }, chat: "ana" });
    expect(ben.lines()).toHaveLength(2);
    expect(tab.lines()).toHaveLength(2);
  });

  test("a sign-in link is shown until a reload", async () => {
    const { tab, reload } = await chatting();
    await tab.ask("/admin", "signs you in");
    expect(tab.lines().at(-1)).toMatch(/token=[\da-f]{64}/);
    expect((await reload()).at(-1)).toContain("token=(shown once)");
  });

  test("a stream ends with its sign-in, before the next message or at the next heartbeat", async () => {
    const { reeve, ana, tab } = await chatting();
    const answer = held();
    reeve.model.answer(() => answer.promise);
    await tab.say("hi");
    await ana.ask("/admin off", "Signed you out");
    answer.release("For Ana only.");
    await expect.poll(tab.isOpen).toBe(false);
    expect(tab.lines()).toEqual(["> hi"]);
    expect((await tab.say("again")).status).toBe(401);

    const quiet = await openChat(await signIn(reeve));
    await ana.ask("/admin off", "Signed you out");
    await reeve.idle();
    reeve.clock.advance(15 * SECOND);
    await expect.poll(quiet.isOpen).toBe(false);
  });
});

describe("cards and notices", () => {
  test("a card ends in the chat wherever it is answered, and stays ended after a reload", async () => {
    const { reeve, ana, browser, tab } = await chatting({ tools: [bell()] });
    reeve.model.answer(inTurn(call("ring_bell", {}), "Rung."));
    expect(await tab.press(await tab.ask("ring", "Ring the bell?"), "Deny")).toBe("Denied.");
    await tab.sees("Rung.");
    await tab.ask("again", "Ring the bell?");
    ana.press(await ana.ask("/pending", "Ring the bell?"), "Allow once");
    await tab.sees("Rang the bell");
    const cards = tab.all().filter(({ kind }) => kind === "card");
    expect(cards).toMatchObject(["Denied", "Allowed once"].map((note) => ({ note, buttons: [] })));
    expect((await openChat(browser)).all()).toEqual(tab.all());
  });

  test("a reminder goes to the chat app, and to a web chat that is home only while it is open", async () => {
    const { reeve, ana, tab, until, reload } = await chatting();
    await tab.ask("remind me at 10:00 to stretch", "Set reminder");
    await until("2026-03-02T10:00Z");
    await ana.sees("Reminder: stretch");
    await tab.ask("/home", "now go to Web");
    await tab.ask("remind me at 11:00 to drink", "Set reminder");
    await tab.ask("remind me at 12:00 to eat", "Set reminder");
    await until("2026-03-02T11:00Z");
    const reminder = await tab.sees("Reminder: drink");
    await tab.press(reminder, reminder.buttons[0].label);
    await expect.poll(() => tab.messages().at(-1).buttons).toEqual([]);
    tab.close();
    await ana.ask("/timezone", "Lisbon");
    await until("2026-03-02T12:00Z");
    expect(
      ana
        .texts()
        .join()
        .match(/Reminder: (drink|eat)/g),
    ).toEqual(["Reminder: eat"]);
    expect(await reload()).toEqual([...tab.lines(), expect.stringContaining("Reminder: eat")]);
    expect(reeve.query("SELECT id FROM outbox WHERE state = 'pending'")).toEqual([]);
  });

  test("a card that comes after the tab has closed reaches the chat app", async () => {
    const { reeve, ana, tab, reload } = await chatting({ tools: [bell()] });
    const answer = held();
    reeve.model.answer(inTurn(() => answer.promise, "Rung."));
    await tab.say("ring");
    tab.close();
    await ana.ask("/timezone", "Lisbon");
    answer.release(call("ring_bell", {}));
    ana.press(await ana.sees("Ring the bell?"), "Allow once");
    await reeve.idle();
    expect((await reload()).join()).toMatch(/> ring,Ring the bell\?.*Allowed once,Rung/s);
  });

  test("the other pages leave nothing in any chat, and what they set up still arrives", async () => {
    const reeve = await startReeve();
    const browser = await signIn(reeve);
    const tab = await openChat(browser);
    await browser.post("/jobs/add", { kind: "remind", when: "in 5 minutes", text: "stretch" });
    const asking = await browser.post("/jobs/add", { kind: "task", when: "daily at 8", text: "x" });
    await browser.post("/decide", {
      choice: /name="choice" value="([^"]*)/.exec(asking.markup)[1],
    });
    await reeve.idle();
    expect(reeve.query("SELECT id FROM jobs")).toHaveLength(2);
    reeve.clock.advance(5 * MINUTE);
    await tab.sees("stretch");
    expect(tab.lines()).toEqual(["⏰ Reminder: stretch"]);
    expect((await openChat(browser)).lines()).toEqual(tab.lines());
  });

  test("what a page asked for and an approver allowed is told afterwards", async () => {
    const { reeve, ana } = await chatting();
    const ben = await reeve.pair("Ben", "member");
    const browser = await signIn(reeve, ben);
    reeve.write("UPDATE people SET approver = 'ana' WHERE id = 'ben'");
    await browser.post("/jobs/add", { kind: "task", when: "daily at 8", text: "Greet me" });
    ana.press(await ana.sees("Greet me"), "Allow once");
    await ben.sees(/✓.*job/);
  });
});

describe("files", () => {
  const PAGE = { name: 'a "page" é.html', bytes: Buffer.from("<script>alert(1)</script>") };

  test("a file reaches the model and leaves no second copy, and nobody else can claim it", async () => {
    const { reeve, tab, browser } = await chatting();
    const ben = await openChat(await signIn(reeve, await reeve.pair("Ben", "member")));
    const { reference } = await tab.post("files", PAGE.bytes);
    const files = [{ name: "a.txt", type: "text/plain", size: 25, reference }];
    await ben.ask("read it", "couldn't take", { files });
    expect(shownIn(reeve.model.latest())).not.toContain("alert");
    await tab.ask("read it", "Hello", { files });
    expect(shownIn(reeve.model.latest())).toContain("alert(1)");
    await expect.poll(() => readdirSync(join(reeve.home, "uploads"))).toEqual([]);
    expect((await openChat(browser)).all()[0].files).toEqual([{ name: "a.txt", size: 25 }]);
  });

  test("a file from Reeve is its person's alone, only to save, and there after a restart", async () => {
    const { reeve, tab } = await chatting();
    const ben = await openChat(await signIn(reeve, await reeve.pair("Ben", "member")));
    const write = call("file_write", { path: PAGE.name, content: String(PAGE.bytes) });
    reeve.model.answer(inTurn(write, call("file_send", { path: PAGE.name }), "Here."));
    const [file] = (await tab.ask("make a page", "Here.")).files;
    expect((await ben.download(file)).status).toBe(404);
    await reeve.idle();
    await reeve.restart();
    const next = await openChat(await signIn(reeve));
    expect(await next.download(next.messages().at(-1).files[0])).toMatchObject({
      bytes: PAGE.bytes,
      headers: {
        "content-type": "application/octet-stream",
        "content-disposition": expect.stringMatching(/^attachment; filename="a \\"page/),
        "content-security-policy": "default-src 'none'; sandbox",
        "x-content-type-options": "nosniff",
        "cache-control": "no-store",
      },
    });
  });
});
