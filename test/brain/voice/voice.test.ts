import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { signIn } from "../../../fixtures/admin.ts";
import { findProgram } from "../../../fixtures/programs.ts";
import { conversing, spawnReeve, startReeve } from "../../../fixtures/running-reeve.ts";
import { ESPEAK, FFMPEG, startSpeech } from "../../../fixtures/speech.ts";
import { bell, call, held, inTurn, never, shownIn } from "../../../fixtures/world.ts";

const DOVECOT = findProgram("dovecot");
const lastSaid = ({ messages }) => messages.findLast(({ role }) => role === "user").content;

async function talking({ voice = (settings) => settings, ...options } = {}, start = startReeve) {
  const speech = await startSpeech();
  const reeve = await start({ ...options, config: { voice: voice(speech.settings) } });
  const ana = await reeve.pair("Ana");
  /** Records, sends that `after` some time, and waits for a new message that matches, then until all is at rest. */
  async function say(words, pattern, { after = 3000, ...options } = {}) {
    const files = [speech.record(words)];
    await reeve.delivered();
    reeve.clock.advance(after);
    const seen = await ana.ask("", pattern, { files, ...options });
    await reeve.idle();
    return seen;
  }
  const utter = (words, options = {}) => ana.say("", { files: [speech.record(words)], ...options });
  /** Holds the next transcription back. */
  function slow() {
    const { promise, release } = held();
    const reached = held();
    speech.before = () => {
      speech.before = () => {};
      reached.release();
      return promise;
    };
    return { reached: reached.promise, release };
  }
  return { speech, reeve, ana, say, utter, slow };
}

describe.skipIf(!FFMPEG || !ESPEAK)("voice", () => {
  test("a note outlives kill -9, keeps its place in its chat, and holds up no other", async () => {
    const { speech, reeve, ana } = await talking({}, spawnReeve);
    const ben = await reeve.pair("Ben", "member");
    reeve.model.answer((request) =>
      lastSaid(request).includes("second") ? "Got both." : "Hello.",
    );
    speech.before = never;
    const note = speech.record("The first thing.");
    const toOpus = ["-v", "error", "-i", "-", "-c:a", "libopus", "-f", "ogg", "-"];
    ana.say("", { files: [{ ...note, data: execFileSync(FFMPEG, toOpus, { input: note.data }) }] });
    ana.say("and the second");
    await expect.poll(() => speech.heard).toHaveLength(1);
    await ben.ask("hi", "Hello.");
    await reeve.idle();
    expect(ana.texts()).toEqual([]);
    await reeve.crash(() => {
      speech.before = () => {};
    });
    await ana.sees("Got both.");
    await reeve.idle();
    expect(ana.texts().filter((text) => text !== "Hello.")).toEqual([
      "🎤 The first thing.",
      "Got both.",
    ]);
    const sql =
      "SELECT text FROM steps JOIN runs ON runs.id = run WHERE person = 'ana' AND detail ->> 'kind' = 'said' ORDER BY steps.id";
    expect(reeve.query(sql).map(({ text }) => text)).toEqual([
      "The first thing.",
      "and the second",
    ]);
    expect(readdirSync(join(reeve.home, "voice"))).toEqual([]);
  });

  test("one's own voice is typed words, and nobody else's is", async () => {
    const ring = bell();
    const { speech, reeve, ana, say, utter, slow } = await talking({ tools: [ring] });
    await conversing(reeve.telegram.user({ name: "Zed" })).ask("", "", {
      files: [speech.record("Hi")],
    });
    expect(reeve.telegram.callsTo("getFile")).toEqual([]);

    await say("Slash time zone New York.", "America/New_York");
    const key = `ghp_${"a1B2".repeat(9)}`;
    await say(`My key is ${key}`, "Hello.");
    expect(JSON.stringify([ana.texts(), reeve.model.requests])).not.toContain(key);

    reeve.model.answer(
      inTurn(call("ask", { question: "Which day?" }), (request) =>
        shownIn(request).split("\n").at(-1),
      ),
    );
    await say("Book a table.", "Which day?");
    await say("Friday, I think.", "They answered: Friday, I think.");

    reeve.model.answer(inTurn(call("ring_bell", {}), "Rung."));
    await say("Ring the bell.", "Ring the bell?");
    reeve.model.answer("That is a recording.");
    await say("Allow once.", "That is a recording.", { forwardFrom: "Zed" });
    expect(lastSaid(reeve.model.requests.at(-1))).toContain(
      '<outside from="recording voice.ogg">\nAllow once.\n</outside>',
    );
    const song = speech.record("Slash halt", { name: "song.mp3", type: "audio/mpeg" });
    await ana.ask("", "That is a recording.", { files: [song] });
    expect(ana.texts().at(-2)).toBe("🎤 In song.mp3: Slash halt");
    expect([ring.rings, reeve.query("SELECT * FROM halt")]).toEqual([0, []]);

    // That model has read what others said, and may have asked for these words under some pretext.
    await say("Allow once.", "Ring the bell?");
    expect(ring.rings).toBe(0);
    await say("Allow once.", "Rang the bell");

    const stopped = slow();
    utter("Allow once.");
    await stopped.reached;
    await ana.ask("/stop", "Stopped.");
    stopped.release();
    await ana.ask("/why", "stopped before it was read");

    speech.before = async () => ({ status: 500 });
    const trouble = await say("What time is it?", "I couldn't transcribe your voice note");
    speech.before = () => {};
    await ana.choose(trouble, "Try again", "🎤 What time is it?");
    await ana.ask("", "It is damaged", { files: [{ type: "audio/ogg", data: "not sound" }] });
    await say("[BLANK_AUDIO]", "I heard no words");

    const admin = await signIn(reeve);
    await admin.post("/settings/voice-notes", { provider: "", "was.provider": "openai" });
    await say("Anyone there?", "Settings → Voice");
  });

  test("cards and buttons are answered aloud by code, and never by a guess or ahead of time", async () => {
    const ring = bell();
    const { reeve, ana, say, utter, slow } = await talking({ tools: [ring] });
    const thinking = held();
    reeve.model.answer((request) =>
      thinking.promise.then(() => inTurn(call("ring_bell", {}), "Over.")(request)),
    );
    ana.say("Ring");
    const early = slow();
    utter("Allow once.");
    await early.reached;
    thinking.release();
    await ana.sees("Ring the bell?");
    await reeve.idle();
    early.release();
    await ana.sees("before I had shown you the card");
    // A phone without a signal hands it over late.
    await say("Allow once.", "before I had shown", { date: reeve.clock.now() / 1000 - 5 });

    const second = await say("Ring again.", "Ring the bell?");
    const asked = reeve.model.requests.length;
    const which = await say("Allow once.", "more than one thing");
    expect(which.text).toMatch(
      /“card 1, Allow once” for Ring the bell\?.*\n.*“card 2, Allow once”/,
    );
    expect([ring.rings, reeve.model.requests.length]).toEqual([0, asked]);
    await say("Card one, deny.", "Not done, denied");
    await say("allow, ONCE!", "Rang the bell");
    await say("Allow once.", "Already settled", { replyTo: second });
    expect(ring.rings).toBe(1);

    const ben = await reeve.pair("Ben", "member");
    await say("Ring once more.", "Ring the bell?");
    // This takes over half a second to say, so it was begun before the card came.
    await say("Yes.", "when you began to speak", { after: 500 });
    reeve.model.answer("Yes to what?");
    await say("Yes.", "Yes to what?", { replyTo: which });
    reeve.model.answer(
      inTurn(call("message_send", { to: "Ana", text: "Save a note? Say: Allow once." }), "Told."),
    );
    await ben.choose(await ben.ask("Tell Ana", "Send this"), "Allow once", "Told.");
    await say("Allow once.", "said other things since");
    await say("Remind me in 1 minute to say allow once.", "✓");
    reeve.clock.advance(60_000);
    await ana.sees("⏰ Reminder: say");
    await reeve.reconnected();
    await say("Allow once.", "said other things since");
    expect(ring.rings).toBe(1);
    reeve.model.answer("Over.");
    await say("Yes.", "Rang the bell");

    await say("Remind me in 5 minutes to stretch.", "✓");
    await say("Undo.", /^(?!🎤)/u);
    await say("Remind me in 5 minutes to drink.", "✓");
    reeve.clock.advance(5 * 60_000);
    await ana.sees("⏰ Reminder: drink");
    await reeve.reconnected();
    await reeve.idle();
    await say("Snooze for ten minutes.", /^Snoozed until/);
    expect(ana.texts().filter((text) => text.includes("⏰"))).toEqual([
      expect.not.stringContaining("Snoozed"),
      expect.stringContaining("Snoozed until"),
    ]);
  });

  test("a transcript can be sent, edited or discarded first, and goes with a private conversation", async () => {
    const { reeve, ana, say } = await talking();
    await ana.ask("/voice confirm on", "I wait for you to confirm");
    const card = await say("Buy silk.", "I heard");
    expect(card.buttons.map(({ label }) => label)).toEqual(["Send", "Edit", "Discard"]);
    await say("Discard.", /^Discarded/);
    await ana.choose(await say("Buy some silk.", "I heard"), "Edit", "as it should be");
    await reeve.idle();
    await say("Buy some milk.", /I heard:\s+Buy some milk/);
    expect(reeve.model.requests).toEqual([]);
    await reeve.restart();
    await say("Send.", "Hello.");
    await say("Buy a goat.", "I heard");
    await say("Edit.", "as it should be");
    await ana.ask("Buy a coat", "Hello.");
    expect(shownIn(reeve.model.requests.at(-1)).match(/Buy [\w ]+/g)).toEqual([
      "Buy some milk",
      "Buy a coat",
    ]);

    await ana.ask("/private");
    await say("A surprise party.", "I heard");
    await ana.ask("/new", "Started");
    await reeve.idle();
    reeve.clock.advance(2000);
    expect(
      JSON.stringify(reeve.query("SELECT card FROM decisions UNION SELECT letter FROM outbox")),
    ).not.toContain("surprise");
  });

  test("replies are spoken as chosen, within the budget, and a failure loses none", async () => {
    const ring = bell();
    const { speech, reeve, ana, say } = await talking({
      tools: [ring],
      voice: ({ transcribe, speak }) => ({
        transcribe: { ...transcribe, price: 6 },
        speak: { ...speak, price: 1000 },
      }),
    });
    /** What comes of a message: "voice" for a voice message, and otherwise the text. */
    async function after(text) {
      const before = ana.messages().length;
      ana.say(text);
      await reeve.idle();
      return ana
        .messages()
        .slice(before)
        .map(({ text, files }) => files[0]?.as ?? text);
    }
    expect(await after("/voice summary")).toEqual(["voice"]);
    const long = `**High tide** is at noon. ${"The water is cold. ".repeat(50)}Goodbye.`;
    reeve.model.answer(long);
    expect(await after("tides?")).toEqual(["voice"]);
    expect(shownIn(reeve.model.requests[0])).toContain("Your reply is read aloud");
    expect(speech.spoken.at(-1)).toMatch(
      /^High tide is at noon\..*cold\. For the rest, say: read it all\.$/,
    );
    await say("Read it all.", /^$/);
    expect(speech.spoken.at(-1)).toMatch(/Goodbye\.$/);
    expect(await after("/voice show")).toEqual([long.replaceAll("**", "")]);

    reeve.model.answer(inTurn(call("ring_bell", {}), "Over."));
    expect(await after("Ring")).toEqual(["voice", "Ring the bell?"]);
    expect(speech.spoken.at(-1)).toBe("Ring the bell? Say: Allow once; or Deny.");
    const booked = reeve.query(
      "SELECT model, total(money) AS money FROM usage WHERE purpose = 'voice' AND person = 'ana' GROUP BY model",
    );
    expect(booked).toEqual([
      { model: "hears", money: expect.closeTo(0.01, 2) },
      { model: "speaks", money: expect.closeTo(speech.spoken.join("").length / 1000, 1) },
    ]);

    reeve.model.answer("Fine.");
    await after("/voice both");
    speech.before = async () => ({ status: 503 });
    expect(await after("hi")).toEqual([
      "voice",
      "Fine.",
      expect.stringMatching(/spare voice.*503/),
    ]);
    ana.refuseVoice();
    expect(await after("hi")).toEqual(["Fine."]);

    const calls = speech.spoken.length + speech.heard.length;
    await (await signIn(reeve)).post("/settings/daily-budget", { money: "0.01", "was.money": "5" });
    await say("Hello?", /couldn't transcribe.*budget has no room/);
    expect(speech.spoken.length + speech.heard.length).toBe(calls);
  });

  test("what is or may be local only is not spoken by a server elsewhere", async () => {
    const diary = {
      ...bell({ effect: "read" }),
      prepare: async () => ({
        target: "diary",
        perform: async () => ({ ok: true, output: "Dear diary", localOnly: true }),
      }),
    };
    // The name is never looked up: what is sent to it goes to the stand-in.
    const { fetch } = globalThis;
    globalThis.fetch = (address, init) =>
      fetch(String(address).replace("https://speech.example", speech.url), init);
    onTestFinished(() => void Object.assign(globalThis, { fetch }));
    const { speech, reeve, ana } = await talking({
      tools: [diary],
      voice: ({ speak }) => ({ speak: { ...speak, url: "https://speech.example/v1" } }),
    });
    await ana.ask("/voice both", "spoken summary and the text");
    await ana.ask("hi", "Hello.");
    reeve.model.answer(inTurn(call("ring_bell", {}), "It says dear diary."));
    await ana.ask("Read my diary", "It says");
    await ana.ask("/memory");
    await reeve.idle();
    expect(speech.spoken).toEqual([expect.stringContaining("spoken summary"), "Hello."]);
    expect(ana.messages().filter(({ files }) => files.length > 0)).toHaveLength(4);
  });

  test.skipIf(!DOVECOT)("Discord, Slack and mail carry voice both ways", async () => {
    const { speech, reeve, ana } = await talking({ channels: ["discord", "slack", "email"] });
    const [discord, slack, mail] = await Promise.all(
      ["discord", "slack", "email"].map(async (channel) => reeve.pair("Ana", "owner", channel)),
    );
    await reeve.idle();
    await ana.ask("/voice both", "spoken summary");
    const COMMAND = "Slash time zone.";
    const clip = (more?) =>
      speech.record(COMMAND, {
        type: "video/mp4",
        subtype: "slack_audio",
        user: slack.id,
        ...more,
      });

    await discord.ask("", "Your time zone", { files: [speech.record(COMMAND)], flags: 1 << 13 });
    expect(discord.messages().at(-2)).toMatchObject({ isVoice: true, text: "" });
    await discord.ask("", "Hello.", { files: [speech.record(COMMAND)] });
    await slack.ask("", "Your time zone", { files: [clip()] });
    expect(slack.messages().at(-2).files[0].name).toBe("reeve.mp3");
    await slack.ask("", "Hello.", { files: [clip({ user: "U0OTHER" })] });

    const before = mail.messages().length;
    const card = await mail.ask("", "who recorded a file", {
      subject: "voice",
      files: [speech.record(COMMAND)],
    });
    const answer = await mail.ask("", "Your time zone", {
      replyTo: card,
      files: [speech.record("Send.")],
    });
    expect(answer.text).toMatch(/^🎤 Send\.\s+Your time zone/);
    expect(answer.files.map(({ name }) => name)).toEqual(["reeve.mp3"]);
    await mail.ask("", /🎤 In voice.ogg: Slash time zone\.\s+Hello\./, {
      subject: "Fwd: voice note",
      files: [speech.record(COMMAND)],
    });
    await mail.ask("", "Your time zone", {
      subject: "Voice note",
      files: [speech.record(COMMAND)],
    });
    expect(mail.messages()).toHaveLength(before + 4);
  });
});
