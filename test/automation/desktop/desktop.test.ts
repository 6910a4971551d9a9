import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { PNG } from "pngjs";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { TIME_LIMIT } from "../../../automation/desktop/thread.ts";
import { FORM, hasDesktop, icon, PYTHON, startDesktop } from "../../../fixtures/desktop.ts";
import { startReeve } from "../../../fixtures/running-reeve.ts";
import { call, held, never } from "../../../fixtures/world.ts";

let desktop;
let form;

/** `task` gives the model these answers in turn, approves its one card, and keeps each result. */
async function withDesktop(env = {}) {
  const reeve = await startReeve({ config: { desktop: { enabled: true } } });
  Object.assign(reeve.env, desktop.env, env);
  const ana = await reeve.pair("Ana");
  const requests = [];
  form.forget();
  async function begin(...answers) {
    requests.length = 0;
    reeve.model.answer((request) => {
      const answer = answers[requests.push(request) - 1] ?? "Finished.";
      return typeof answer === "function" ? answer() : answer;
    });
    const card = await ana.ask("use my desktop", "allows the whole task");
    ana.press(card, "Allow once");
    return card;
  }
  const results = () =>
    requests
      .slice(1)
      .map(({ messages }) => messages.findLast(({ role }) => role === "tool").content);
  async function task(...answers) {
    const card = await begin(...answers);
    await expect.poll(() => requests.length, { timeout: 50_000 }).toBe(answers.length + 1);
    await reeve.idle();
    return { card, results: results(), reply: await ana.sees("Finished.") };
  }
  return { reeve, ana, begin, task, requests, results };
}

const on = (tool, args = {}) => call(`desktop_${tool}`, args);
const read = on("read", { window: "Court booking" });

describe.skipIf(!hasDesktop)("on a real display", () => {
  beforeAll(async () => {
    desktop = await startDesktop();
    form = await desktop.open("Court booking");
  });
  afterAll(() => desktop.close());

  test("a form is filled in from a chat with one card, and all that is read is outside content", async () => {
    const { reeve, task } = await withDesktop();
    const name = "Zoë O'Neil $(id) 李雷";
    const { card, results, reply } = await task(
      read,
      on("type", { target: "Name", text: name }),
      on("type", { target: 'textbox "Notes:"', text: " Two\nrackets" }),
      on("click", { target: "Court" }),
      on("click", { target: 'menuitem "Grass"' }),
      on("click", { target: 'checkbox "Floodlights"' }),
      on("click", { target: "Book" }),
    );
    expect(form.events("booked")).toEqual([
      { name, notes: "Kept. Two\nrackets", court: "Grass", lights: true },
    ]);
    expect(card.text).toMatch(/F12.*10 minutes/s);
    expect(results[0]).toMatch(/textbox "Name:" = "Somebody else".*"Court:" = "Clay".*"Book"/s);
    expect(results[0]).toContain('password "Password:"');
    expect(results.join()).not.toMatch(/swordfish|●/);
    expect(results.at(-1)).toContain(`label "Booked for ${name}"`);
    for (const result of results) expect(result).toMatch(/^<outside/);
    expect(reply.text).toContain('Clicked "Book"');
    expect(reeve.query("SELECT state FROM decisions")).toHaveLength(1);
  });

  test("every kind of click, hovering, scrolling, dragging, hotkeys and the clipboard arrive", async () => {
    const { task } = await withDesktop();
    const target = "Practice wall";
    const { results } = await task(
      on("hover", { target, window: "booking" }),
      on("click", { target, button: "right" }),
      on("click", { target, button: "middle", holding: "ctrl" }),
      on("click", { target, times: 3 }),
      on("scroll", { target, direction: "up", notches: 2 }),
      on("drag", { target, to: "800,600" }),
      on("clipboard", { text: "Åsa" }),
      on("type", { target: "Name", text: "Dr " }),
      on("press", { keys: "Ctrl+V" }),
      async () => {
        // A program pastes in its own time.
        await vi.waitUntil(() => form.events("name").at(-1)?.text === "Dr Åsa", 20_000);
        return on("press", { keys: "ctrl+a ctrl+c" });
      },
      on("clipboard"),
    );
    const presses = form.events("press");
    expect(form.events("enter")).not.toEqual([]);
    expect(presses.slice(0, 2)).toEqual([
      { button: 3, times: 1, ctrl: false },
      { button: 2, times: 1, ctrl: true },
    ]);
    expect(presses).toContainEqual({ button: 1, times: 2, ctrl: false });
    expect(presses).toContainEqual({ button: 1, times: 3, ctrl: false });
    expect(form.events("scroll")).toEqual([{ direction: "up" }, { direction: "up" }]);
    expect(form.events("release").at(-1)).toEqual({ x: 800, y: 600 });
    expect(results.at(-1)).toContain("Dr Åsa");
  });

  test("text comes out right with Caps Lock on and another layout, however many letters it lacks", async () => {
    const { task } = await withDesktop();
    desktop.run("xdotool", "key", "Caps_Lock");
    desktop.run("setxkbmap", "de");
    onTestFinished(() => {
      desktop.run("setxkbmap", "us");
      desktop.run("xdotool", "key", "Caps_Lock");
    });
    const text = "Yz@ß съешь же ещё этих мягких французских булок";
    const { results } = await task(on("type", { window: "booking", target: "Name", text }));
    expect(results[0]).toContain(`textbox "Name:" = "${text}"`);
  });

  test("nothing is typed while a busy window manager holds the click back", async () => {
    const { task } = await withDesktop();
    const resume = () => void desktop.manager.kill("SIGCONT");
    onTestFinished(resume);
    const { results } = await task(on("click", { window: "booking", target: "Password" }), () => {
      desktop.manager.kill("SIGSTOP");
      setTimeout(resume, 4000);
      return on("type", { target: "Name", text: "Patient" });
    });
    expect(results[1]).toContain('textbox "Name:" = "Patient"');
  });

  test("what is unclear, impossible or didn't take is said, and nothing is guessed", async () => {
    const { task } = await withDesktop();
    const { results, reply } = await task(
      on("press", { keys: "Enter" }),
      on("click", { window: "booking", target: "More" }),
      on("click", { target: 'button "More" #2' }),
      on("click", { target: "Refund" }),
      on("click", { target: 'button "Cancel"' }),
      on("click", { target: "5000,5" }),
      on("type", { target: "Code", text: "123456" }),
      on("type", { target: "Book", text: "x" }),
      on("type", { target: 'words "Pay now"', text: "" }),
      on("press", { keys: "ctrl+Entre" }),
      on("press", { keys: "shift+f12" }),
      on("focus", { window: "Spreadsheet" }),
    );
    expect(results).toEqual(
      [
        '"Court booking" is in front now',
        'Say which: button "More" #1, button "More" #2',
        "Done.",
        "is disabled",
        "can't find button",
        "off the screen, which is 900 by 700",
        'the field holds "1234"',
        "takes no text",
        "looks like a button",
        'no key called "entre"',
        "for stopping a task",
        'Open now: "Court booking"',
      ].map((words) => expect.stringContaining(words)),
    );
    expect(reply.text).toContain("✗ Typed, but not all of it went in");
    expect(form.events("more")).toEqual([{ at: 2 }]);
    expect(form.events("booked")).toEqual([]);
  });

  test("each program has its own card, and one that doesn't start says why", async () => {
    const { ana, begin, results } = await withDesktop();
    await begin(
      on("launch", { program: "echo hello; echo again" }),
      on("launch", { program: "false" }),
    );
    await ana.choose(await ana.sees(/Start.*false/), "Allow once", "Finished.");
    expect(results()).toEqual(
      ["no such program", "failed as it started (1)"].map((words) =>
        expect.stringContaining(words),
      ),
    );
  });

  test("a program without accessibility is read by OCR, and an icon is found by its picture", async () => {
    const mute = await desktop.open("Old program", { accessible: false });
    onTestFinished(mute.close);
    const { reeve, task } = await withDesktop();
    const workspace = join(reeve.home, "workspace", "ana");
    mkdirSync(workspace, { recursive: true });
    writeFileSync(join(workspace, "cross.png"), icon());
    writeFileSync(join(workspace, "blue.png"), icon([0, 0, 220]));
    writeFileSync(join(workspace, "photo.png"), "\xff\xd8 a JPEG that was only renamed");
    const { results } = await task(
      on("read", { window: "old" }),
      on("click", { target: "Book" }),
      on("click", { target: 'picture "cross.png"' }),
      on("find", { target: 'picture "blue.png"' }),
      on("find", { target: 'picture "photo.png"' }),
      on("find", { target: 'picture "../../config.yaml"' }),
    );
    expect(results[0]).toMatch(/read by OCR.*words "Practice wall" \(at \d+,\d+\)/s);
    expect(mute.events("booked")).toHaveLength(1);
    expect(mute.events("icon")).toHaveLength(1);
    expect(results[3]).toContain("isn't on show");
    expect(results[4]).toContain("isn't a PNG");
    expect(results[5]).toMatch(/Only your workspace/);
  });

  test("a program starts with its arguments as they are and none of Reeve's secrets", async () => {
    const { reeve, task } = await withDesktop({ MAIL_PASSWORD: "hunter2hunter2" });
    reeve.env.XDG_STRAY = reeve.telegram.token;
    const log = desktop.newLog();
    const odd = ["$(touch x); *", "two words"];
    onTestFinished(() => void process.kill(log.events("shown")[0].pid));
    const { results } = await task(
      on("launch", { program: PYTHON, args: [FORM, "Second form", log.path, ...odd] }),
      on("focus", { window: "Court booking" }),
      on("windows"),
    );
    const [{ args, env }] = log.events("shown");
    expect(args).toEqual(odd);
    expect(env.DISPLAY).toBe(desktop.env.DISPLAY);
    expect(JSON.stringify(env)).not.toMatch(
      new RegExp(`hunter2|REEVE_HOME|${reeve.telegram.token}`),
    );
    expect(results[0]).toContain('Window "Second form"');
    expect(results[2]).toMatch(/"Court booking" \(booking\).*in front\n"Second form"/);
  });

  test("a screenshot goes to the chat, and the latest one to a model that can see", async () => {
    const { reeve, ana, task, requests } = await withDesktop();
    reeve.model.vision = true;
    await task(on("screenshot", { window: "booking" }), on("screenshot"));
    const images = requests.at(-1).messages.flatMap(({ images = [] }) => images);
    expect(images).toHaveLength(1);
    const { width, data } = PNG.sync.read(images[0].data);
    expect(width).toBe(900);
    expect(data.includes(Buffer.from([200, 0, 0, 255]))).toBe(true);
    const sent = ana.messages().flatMap(({ files = [] }) => files);
    expect(sent.map(({ data }) => PNG.sync.read(data).width < 900)).toEqual([true, false]);
  });

  test("a model that can't see is told so, and the chat still gets the picture", async () => {
    const { ana, task } = await withDesktop();
    const { results, reply } = await task(on("screenshot"));
    expect(results[0]).toContain("You cannot see this image");
    expect(reply.text).not.toContain("didn't see");
    expect(ana.messages().flatMap(({ files = [] }) => files)).toHaveLength(1);
  });

  test("paying asks again within an approved task, and anew if the window has changed", async () => {
    const { ana, begin, results } = await withDesktop();
    const pay = (window) => on("click", { target: "Pay now", window });
    await begin(
      on("type", { window: "booking", target: "Name", text: "One" }),
      pay(),
      pay("booking"),
    );
    const card = await ana.sees("looks like buying");
    expect(card.text).toContain("Name: One");
    expect(card.text).not.toContain("whole task");
    desktop.run("xdotool", "key", "x");
    await expect.poll(() => form.events("up")).toContainEqual({ key: "x" });
    const again = await ana.choose(card, "Allow once", "has changed");
    expect(again.text).toContain("Name: Onex");
    expect(form.events("more")).toEqual([]);
    await ana.choose(again, "Allow once", "Finished.");
    expect(results()[1]).toContain("name the window");
    expect(form.events("more")).toEqual([{ at: 4 }]);
  });

  test.each([
    ["F12", () => desktop.run("xdotool", "key", "F12"), "F12 was pressed"],
    ["/stop", (ana) => ana.say("/stop"), "Stopped."],
  ])(
    "%s ends the run in the middle of typing, and lets go of keys and buttons",
    async (_, stop, words) => {
      const { reeve, ana, begin, requests } = await withDesktop();
      const typing = on("type", { text: "a".repeat(10_000) });
      await begin(
        on("type", { window: "booking", target: "Name", text: "" }),
        on("hover", { target: "Practice wall" }),
        typing,
      );
      await expect.poll(() => form.events("down").length).toBeGreaterThan(20);
      // These stay down on the same pretend devices as a step's would, were it cut off.
      desktop.run("xdotool", "keydown", "Shift_R", "mousedown", "3");
      stop(ana);
      await ana.sees(words);
      await expect.poll(() => form.events("up")).toContainEqual({ key: "Shift_R" });
      await expect.poll(() => form.events("release")).toHaveLength(1);
      expect(form.events("down").length).toBeLessThan(10_000);
      expect(reeve.query("SELECT state FROM runs ORDER BY id DESC LIMIT 1")).toEqual([
        { state: "cancelled" },
      ]);
      expect(requests).toHaveLength(3);
    },
  );

  test("one run holds the desktop, F12 ends it between steps, and means nothing afterwards", async () => {
    const { reeve, ana, begin, requests } = await withDesktop();
    const ben = await reeve.pair("Ben");
    await begin(on("windows"), never, on("windows"), "Told.");
    await expect.poll(() => requests.length).toBe(2);
    await ben.ask("me too", "Told.");
    expect(requests.at(-1).messages.at(-1).content).toContain("Another task is using the desktop");
    desktop.run("xdotool", "key", "F12");
    await ana.sees("F12 was pressed");
    const slow = held();
    reeve.model.answer(() => {
      desktop.run("xdotool", "key", "F12");
      slow.release("Not stopped.");
      return slow.promise;
    });
    await ana.ask("hello", "Not stopped.");
    reeve.model.answer(on("windows"));
    await ben.ask("and now?", "allows the whole task");
  });

  test("typing stops when a card appears that it could press", async () => {
    const { reeve, ana, begin, results } = await withDesktop();
    await begin(on("type", { window: "booking", target: "Name", text: "b".repeat(10_000) }));
    await expect.poll(() => form.events("down").length).toBeGreaterThan(20);
    reeve.telegram.user({ name: "Stranger" }).say("hello");
    await ana.sees("Finished.");
    expect(results()[0]).toContain("a card waits");
  });

  test("a worker that dies or hangs is replaced, its run is told, and chats go on", async () => {
    const { reeve, ana, begin, results } = await withDesktop();
    const post = Worker.prototype.postMessage;
    const fates = [(worker) => worker.terminate(), () => {}];
    const spy = vi.spyOn(Worker.prototype, "postMessage").mockImplementation(function (order) {
      if (order.verb !== "close" && fates.length > 0) fates.shift()(this);
      else post.call(this, order);
    });
    onTestFinished(() => spy.mockRestore());
    await begin(on("windows"), read, on("focus", { window: "booking" }));
    await expect.poll(() => fates).toEqual([]);
    await ana.ask("/help", "/stop");
    await reeve.delivered();
    reeve.clock.advance(TIME_LIMIT);
    await ana.sees("Finished.");
    expect(results()).toEqual(
      ["stopped unexpectedly", "didn't answer for 45 seconds", 'button "Book"'].map((words) =>
        expect.stringContaining(words),
      ),
    );
  });

  test("a click whose worker dies is in doubt, and is not made again unasked", async () => {
    const { ana, begin } = await withDesktop();
    const post = Worker.prototype.postMessage;
    const spy = vi.spyOn(Worker.prototype, "postMessage").mockImplementation(function (order) {
      if (order.verb === "click") this.terminate();
      else post.call(this, order);
    });
    onTestFinished(() => spy.mockRestore());
    await begin(on("click", { window: "booking", target: "Book" }));
    const reply = await ana.choose(await ana.sees("Outcome unknown"), "Leave it", "Finished.");
    expect(reply.text).toContain("? Outcome unknown");
  });

  test("a missing program is named, and the rest works", async () => {
    const { task } = await withDesktop({ PATH: "/nonexistent" });
    const { results } = await task(on("clipboard"), on("read", { ocr: true }), read);
    expect(results).toEqual(
      ["apt install xclip", "apt install tesseract-ocr", 'button "Book"'].map((words) =>
        expect.stringContaining(words),
      ),
    );
  });
});
