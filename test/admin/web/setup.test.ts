import { once } from "node:events";
import { describe, expect, onTestFinished, test } from "vitest";
import { GUIDES } from "../../../admin/web/pages/setup/guides.ts";
import { MINUTE } from "../../../core/clock.ts";
import { linkFor, signIn, visit } from "../../../fixtures/admin.ts";
import { freePort } from "../../../fixtures/loopback.ts";
import { DOVECOT } from "../../../fixtures/mail-dovecot.ts";
import { STAND_IN_MODEL, startModelServer } from "../../../fixtures/model-server.ts";
import { conversing } from "../../../fixtures/running-reeve.ts";
import { capable, notSetUp } from "../../../fixtures/setting-up.ts";
import { call, held, inTurn } from "../../../fixtures/world.ts";

const MODEL = "/setup?step=model";
const USE = `Test and use ${STAND_IN_MODEL}`;
const UNTOUCHED = "admin: { port: 0 }\n";
const CONNECT = "Check and connect";
const stepFor = (channel) => `/setup?step=channel&channel=${channel}`;
const codeOn = ({ markup }) => /class="code">([\w-]+)</.exec(markup)[1];
const watching = (owner, step) => async () =>
  JSON.parse((await owner.get(`/setup/watch/${step}`)).markup);

describe("a model", () => {
  test("those that can't do the job say why, and one that passes is booked and used", async () => {
    const { reeve, owner, press, saved } = await notSetUp();
    reeve.model.models.unshift(
      { name: "plain:1b", capabilities: ["completion"] },
      { name: "vectors:1b", capabilities: ["embedding"] },
    );
    expect((await owner.get("/setup")).words).toMatch(
      /stand-in:latest .* plain:1b .* can't use tools.* vectors:1b .* can't chat/,
    );
    expect((await press(MODEL, USE)).words).toMatch(/passed the test.*Connect Telegram/);
    expect(reeve.query("SELECT purpose FROM usage")).toEqual(
      Array(2).fill({ purpose: "model test" }),
    );
    await press(MODEL, `Test again ${STAND_IN_MODEL}`);
    expect(saved()).toBe(
      `${UNTOUCHED}models:\n  - provider: ollama\n    model: ${STAND_IN_MODEL}\n`,
    );
  });

  test("one that fails the test is not saved", async () => {
    const { reeve, press, saved } = await notSetUp();
    for (const [script, words] of [
      ["I'd guess 12.", "did not use the tool"],
      [call("count_parcels", { city: 3 }), "called the test's tool wrongly"],
      [inTurn(call("count_parcels", { town: "Lisbon" }), "Many."), "ignored its answer"],
      [{ status: 500, message: "model requires more system memory" }, "more system memory"],
    ]) {
      reeve.model.answer(script);
      expect((await press(MODEL, USE)).words).toContain(words);
    }
    expect(saved()).toBe(UNTOUCHED);
  });

  test("a download shows its progress, and can fail, be stopped and be tried again", async () => {
    const { reeve, owner, press } = await notSetUp();
    const progress = watching(owner, "model");
    const download = async (model, state) => {
      await press(MODEL, "Download", { model });
      await expect.poll(progress).toMatchObject(state);
      return (await owner.get(MODEL)).words;
    };
    expect((await press(MODEL, "Download", { model: "<b> x" })).words).toContain(
      "as Ollama's library shows it",
    );
    expect(await download("nosuch", { state: "failed" })).toContain("no model named nosuch");
    const wanted = {
      name: "new:4b",
      halfway: async () => "write /models/blobs: no space left on device",
    };
    reeve.model.library.push(wanted);
    expect(await download("new:4b", { state: "failed" })).toContain("no space left on device");

    const hungUp = held();
    wanted.halfway = (response) => once(response, "close").then(hungUp.release);
    await download("new:4b", { share: 0.5, words: "1.7 GB of 3.4 GB" });
    await press(MODEL, "Stop");
    await hungUp.promise;
    wanted.halfway = undefined;
    expect(await download("ollama run new:4b", { state: "done" })).toContain("Test and use new:4b");
  });

  test("without Ollama it says how to get it, and finds one elsewhere", async () => {
    const { reeve, owner, press, saved } = await notSetUp();
    reeve.env.OLLAMA_HOST = `127.0.0.1:${await freePort()}`;
    expect((await owner.get(MODEL)).words).toMatch(/Install Ollama.*Nothing answers at 127/);
    expect((await press(MODEL, "Look there", { url: reeve.site.host })).words).toContain(
      "is not Ollama",
    );
    expect((await press(MODEL, "Look there", { url: "ftp://x" })).words).toContain(
      "Write the address like",
    );
    await press(MODEL, "Look there", { url: reeve.model.host });
    await press(MODEL, USE);
    expect(saved()).toContain(`url: ${reeve.model.url}`);
  });

  test("a hosted key is saved only once it works, as a secret, and its test counts against the cap", async () => {
    const { reeve, owner, press, saved } = await notSetUp();
    const key = "the-right-key-0001";
    const hosted = await startModelServer({ key });
    onTestFinished(hosted.close);
    hosted.answer(capable);
    await press(MODEL, USE);
    const typed = { url: `${hosted.url}/v1/`, model: STAND_IN_MODEL, key, price: "1 / 4" };
    const tried = async (more) => (await press(MODEL, "Test and use", { ...typed, ...more })).words;
    expect(await tried({ key: "a-wrong-key-0002" })).toMatch(
      /refused access.*Check the model's key,/,
    );
    expect(await tried({ url: "example" })).toContain("For “Address”, write an address");
    expect((await owner.get("/settings?tab=Secrets")).words).toContain("There are none yet");
    expect(await tried()).toContain("passed the test");
    expect(await tried()).toContain("passed the test");
    expect(saved()).toMatch(
      /^ {2}- provider: openai\n(.*\n)+ {4}key: secret:model\n(.*\n)+ {2}- provider: ollama/m,
    );
    expect(saved().match(/provider/g)).toHaveLength(2);
    expect(saved() + reeve.logged()).not.toContain(key);
    expect(reeve.query("SELECT * FROM usage WHERE paid AND money > 0")).toHaveLength(4);
    await press("/settings?tab=Budget", "Save Daily budget", { money: "0.01" });
    expect(await tried({ price: "9000" })).toContain("The budget has no room");
  });
});

describe("a channel", () => {
  test("a wrong token is refused in the form's words, and nothing is saved", async () => {
    const { reeve, owner, press, saved } = await notSetUp();
    const apiUrl = reeve.telegram.url;
    const tried = async (typed) =>
      (await press(stepFor("telegram"), CONNECT, { apiUrl, ...typed })).words;
    expect(await tried({})).toContain("Fill in “Bot token”.");
    expect(await tried({ token: "7000002:wrong" })).toContain(
      "does not accept the bot token. Get the token from @BotFather.",
    );
    expect(await tried({ token: "my bot" })).toContain("should look like 123456:ABC-def");
    expect(await tried({ token: "1:a", apiUrl: `http://127.0.0.1:${await freePort()}` })).toContain(
      "Can't reach Telegram",
    );
    expect(saved()).toBe(UNTOUCHED);
    expect((await owner.get("/settings?tab=Secrets")).words).toContain("There are none yet");
  });

  test("a code runs out, a new one pairs, and then signing in leads home", async () => {
    const { reeve, owner, press } = await notSetUp();
    const landing = async (user?) => (await visit(await linkFor(reeve, user))).headers.location;
    expect(await landing()).toBe("/setup");
    const { token, url: apiUrl, bot } = reeve.telegram;
    await press(stepFor("telegram"), CONNECT, { token: ` "${token}"\n`, apiUrl });
    reeve.clock.jump(reeve.clock.now() + 10 * MINUTE);
    await reeve.reconnected();
    expect((await owner.get("/setup?step=pair")).words).toContain("That code has run out");
    const page = await press("/setup?step=pair", "Get a code for Telegram");
    expect(page.markup).toContain(`href="https://t.me/${bot.username}?start=${codeOn(page)}"`);
    await conversing(reeve.telegram.user({ name: "Ana" })).ask(codeOn(page), "paired");
    expect(await watching(owner, "pair")()).toEqual({ state: "paired" });
    expect(await landing()).toBe("/");

    const member = await signIn(reeve, await reeve.pair("Ben", "member"));
    for (const path of ["/setup", "/setup/watch/pair", "/settings"])
      expect((await member.get(path)).status).toBe(403);
    expect((await member.post("/settings/secret", { name: "a", value: "b" })).status).toBe(403);
  });

  test("a saved token is never sent to a new address", async () => {
    const { reeve, press } = await notSetUp();
    await press(stepFor("telegram"), CONNECT, {
      token: reeve.telegram.token,
      apiUrl: reeve.telegram.url,
    });
    const page = await press(stepFor("telegram"), CONNECT, { apiUrl: reeve.site.url });
    expect(page.words).toContain("so enter “Bot token” again");
    expect(reeve.site.visits).toEqual([]);
  });

  const FORMS = {
    discord: ({ token, settings }) => ({
      right: { token, apiUrl: settings.apiUrl },
      wrong: [[{ token: "not.the.token" }, "Discord does not accept the bot token"]],
      link: "discord.com/oauth2/authorize?client_id=",
    }),
    slack: ({ tokens, settings }) => ({
      right: { botToken: tokens.bot, appToken: tokens.app, apiUrl: settings.apiUrl },
      wrong: [
        [{ botToken: tokens.app }, "should start with xoxb-, and this is the app-level token"],
        [{ appToken: "xapp-wrong" }, "does not accept the app-level token"],
      ],
      link: "slack.com/app_redirect?channel=",
    }),
    email: async ({ address, settings: { imap, smtp, authServer } }) => ({
      right: {
        ...{ address, authServer, "imap.password": "mailbox-password" },
        ...{ "imap.host": imap.host, "imap.port": imap.port, "imap.tls": false },
        ...{ "smtp.host": smtp.host, "smtp.port": smtp.port, "smtp.tls": false },
      },
      wrong: [
        [{ "smtp.port": await freePort() }, "Can't reach 127.0.0.1:"],
        [{ "imap.port": smtp.port, "smtp.port": imap.port }, `:${imap.port} is IMAP, not SMTP`],
        [{ "imap.tls": true }, `127.0.0.1:${imap.port} (it answers without TLS on that port)`],
        [{ "imap.password": "" }, "Set a password"],
        [{ "imap.port": "many" }, "For “IMAP port”, write a whole number"],
      ],
      link: `mailto:${address}?`,
    }),
  };

  for (const [channel, formFor] of Object.entries(FORMS)) {
    test.skipIf(channel === "email" && !DOVECOT)(
      `${channel} is checked, connected and paired`,
      async () => {
        const { reeve, owner, press, saved } = await notSetUp({ channels: [channel] });
        const { right, wrong, link } = await formFor(reeve[channel]);
        for (const [typed, words] of wrong) {
          expect((await press(stepFor(channel), CONNECT, { ...right, ...typed })).words).toContain(
            words,
          );
        }
        expect(saved()).toBe(UNTOUCHED);
        const page = await press(stepFor(channel), CONNECT, right);
        expect(page.markup).toContain(link);
        await reeve.connected();
        const ana = conversing(reeve[channel].user({ name: "Ana" }));
        await ana.ask(codeOn(page), "paired");
        await ana.ask("hi", "Hello.");
        expect((await owner.get("/setup?step=pair")).words).toContain("You're paired");
        expect(saved()).not.toMatch(/stand-in|mailbox-password/);
      },
    );
  }

  test("a Gmail address implies its servers, unless others are named", () => {
    const implied = (typed) => GUIDES.email.implied((key) => typed[key] ?? "");
    expect(implied({ address: "Reeve@Gmail.com " })).toMatchObject({
      "imap.host": "imap.gmail.com",
    });
    expect(implied({ address: "a@gmail.com", "imap.host": "mine.example" })).toEqual({});
    expect(implied({ address: "a@notgmail.com" })).toEqual({});
  });
});
