import { expect, test } from "vitest";
import { signIn } from "../../../fixtures/admin.ts";
import { assistant, startApi, user } from "../../../fixtures/api.ts";
import { put } from "../../../fixtures/backups.ts";
import { STAND_IN_MODEL } from "../../../fixtures/model-server.ts";
import { bell, call, held, inTurn, shownIn } from "../../../fixtures/world.ts";
import { workspaceOf } from "../../jobs/workflows/keeping.ts";

const system = (content) => ({ role: "system", content });

test("the model can use a client's history, and words that are sent twice are answered twice", async () => {
  const { reeve, ana, ask } = await startApi();
  const shown = () => shownIn(reeve.model.latest());
  reeve.model.answer(inTurn(call("remember", { text: "Ana's cat is Miso." }), "Noted."));
  const stock = system("You are a helpful assistant.");
  expect(await ask([stock, user("Remember that my cat is Miso")])).toContain("✓ Remembered");

  reeve.model.answer("Porto.");
  const long = Array.from({ length: 60 }, (_, turn) => [
    user("Go on. ".repeat(25)),
    assistant(`${"And so on. ".repeat(20)}That was part ${turn}.`),
  ]).flat();
  await ask([...long, user("And then?")]);
  expect(shown()).toMatch(/part 58\.[\s\S]*part 59\.\n<\/outside>/);

  const talk = [system("Be terse."), user("Pick a city")];
  talk.push(assistant(await ask(talk)), user("Why that one?"));
  await reeve.delivered();
  reeve.clock.jump(reeve.clock.now() + 3_600_000);
  await ask(talk);
  expect(shown()).toMatch(/Be terse[\s\S]*Porto\./);

  const slow = held();
  let count = 0;
  reeve.model.answer(() => slow.promise.then(() => `Tick ${++count}`));
  const hangingUp = new AbortController();
  const lost = ask("Time?", {}, { signal: hangingUp.signal }).catch(String);
  const both = [ask("Now?"), ask("Now?")];
  await expect.poll(() => reeve.query("SELECT 1 FROM runs WHERE ended_at IS NULL")).toHaveLength(3);
  hangingUp.abort();
  await lost;
  // The hang-up has been heard by the time that this is answered.
  await ask("remind me in 10 minutes to stretch");
  slow.release();
  expect(new Set(await Promise.all(both)).size).toBe(2);
  await ana.sees("Tick");
  reeve.model.answer("Later.");
  expect(await ask("Time?")).toBe("Later.");
});

test("a model that dies in mid-stream is replaced, and no action is repeated", async () => {
  const tool = bell({ effect: "self" });
  const config = ({ model }) => ({
    models: [STAND_IN_MODEL, "spare"].map((name, at) => ({
      name: `m${at}`,
      model: name,
      url: model.url,
    })),
  });
  const { reeve, stream } = await startApi({ config, tools: [tool] });
  reeve.model.models.push("spare");
  const dying = inTurn(call("ring_bell", {}), { fault: "dropped", text: "The bell has now " });
  reeve.model.answer((request) => (request.raw.model === "spare" ? "Ding." : dying(request)));
  expect(await stream("Ring it").ended).toMatch(
    /^The bell has\n\nDing\.\n\n_.*m1.*_\n\n✓ Rang the bell$/,
  );
  expect(tool.rings).toBe(1);
});

test("what a request leaves behind belongs to the chat, and a request finds no local-only job", async () => {
  const { reeve, ana, ask } = await startApi();
  put(reeve.home, { "notes/ana/Health/.local-only": "", "notes/ana/Health/Dose.md": "40 mg" });
  const dose = call("note_read", { page: "Health/Dose" });
  const refill = call("schedule", { when: "in 3 days", text: "Refill the lithium" });
  reeve.model.answer(
    inTurn(dose, refill, call("remember", { text: "My refill is lithium." }), "Fine."),
  );
  await ana.ask("See to my refill", "✓ Set reminder #1");
  for (const job of ["lithium", "1", "insulin"]) {
    reeve.model.answer(
      inTurn(call("job_list", { job }), ({ messages }) => messages.at(-1).content),
    );
    expect(await ask(`Look up ${job}`)).toContain("no such reminder");
  }
  reeve.model.answer("No idea.");
  await ask("See to my refill");
  expect(shownIn(reeve.model.latest())).not.toMatch(/lithium|Not shown/);

  workspaceOf(reeve).keep("pages", "steps:\n  - tool: note_list\n  - end: Listed.");
  reeve.model.answer(inTurn(call("workflow_run", { name: "pages" }), "Begun."));
  const begun = ask("Run pages");
  ana.press(await ana.sees("May reach"), "Allow once");
  expect(await begun).toContain("✓ Began");
  await ana.sees(/(?<!end: )Listed/);
  const places =
    "SELECT DISTINCT context ->> '$.address.channel' AS at FROM runs WHERE context ->> 'task' NOT NULL";
  expect(reeve.query(places)).toEqual([{ at: "telegram" }]);

  const task = { when: "in 5 minutes", text: "List my notes", kind: "task" };
  reeve.model.answer(inTurn(call("schedule", task), "Fine."));
  const made = ask("List my notes soon");
  ana.press(await ana.sees("List my notes"), "Allow once");
  expect(await made).toContain("✓");
  const slow = held();
  reeve.model.answer(
    inTurn(call("note_list", {}), (request) =>
      slow.promise.then(() => request.messages.at(-1).content),
    ),
  );
  await reeve.delivered();
  reeve.clock.advance(300_000);
  await expect.poll(() => reeve.model.latest().messages.at(-1).content).toContain("Health/Dose");
  await reeve.operations().revokeToken({ name: "editor" });
  slow.release();
  await ana.sees("Health/Dose");
});

test("a token gives no more than its person has", async () => {
  const tool = bell({ effect: "send" });
  const { reeve, ana, ask } = await startApi({ tools: [tool] });
  await ana.ask("/remember My boat is called Heron.", "✓");
  const kim = await reeve.pair("Kim", "member");
  await reeve.pair("Gus", "guest");
  const site = await signIn(reeve, ana);
  await site.post("/people/supervise", { id: "kim", supervisor: "ana" });
  await site.post("/people/approver", { id: "kim", approver: "ana" });
  const as = (person) =>
    reeve
      .operations()
      .createToken({ name: "e", person })
      .then(({ token }) => ({ token }));

  reeve.model.answer(inTurn(call("remember", { text: "I like boats." }), "Sorry."));
  expect(await ask("What is my boat called? I like boats.", {}, await as("Gus"))).not.toContain(
    "✓",
  );
  expect(shownIn(reeve.model.latest())).not.toContain("Heron");

  reeve.model.answer(inTurn(call("ring_bell", {}), "Ding."));
  const kims = await as("Kim");
  const answer = ask("Ring it", {}, kims);
  await kim.sees("I've asked Ana");
  ana.press(await ana.sees("Ring the bell?"), "Allow once");
  expect(await answer).toContain("✓ Rang the bell");

  reeve.model.answer("A title.");
  await ask("### Task:\nGenerate a word on zebras", {}, kims);
  expect(reeve.query("SELECT 1 FROM history WHERE text LIKE '%zebras'")).toHaveLength(1);
});
