import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Fault } from "../../brain/models/fault.ts";
import { PROVIDERS } from "../../brain/models/providers.ts";
import { HOUR, MINUTE, SECOND } from "../../core/clock.ts";
import { BOT } from "../../fixtures/household.ts";
import { conversing, startReeve } from "../../fixtures/running-reeve.ts";
import { scratchFolder } from "../../fixtures/scratch.ts";
import { atThePage } from "../../fixtures/setting-up.ts";
import { bell, call, held, inTurn, shownIn } from "../../fixtures/world.ts";
import { approve, workspaceOf } from "../jobs/workflows/keeping.ts";

const MODELS = { main: "one", spare: "two", cloud: "three:cloud" };

async function withModels(tools?, routing: object = { deep: "cloud" }) {
  const reeve = await startReeve({
    tools,
    config({ model }) {
      const plain = { name: "two", capabilities: ["completion"] };
      model.models.push("one", plain, "three:cloud");
      const entry = ([name, served]) => ({ name, model: served, url: model.url });
      return { models: Object.entries(MODELS).map(entry), routing };
    },
  });
  const asked = () => reeve.model.requests.splice(0).map(({ raw }) => raw.model);
  return { reeve, asked, ana: await reeve.pair("Ana") };
}

test("a model that dies in mid-stream is replaced within the turn, and no action is repeated", async () => {
  const tool = bell({ effect: "write" });
  const { reeve, ana, asked } = await withModels([tool]);
  const shown = held();
  async function* dying() {
    yield "Half an ans ";
    await shown.promise;
  }
  const first = inTurn(call("ring_bell", {}), () => ({ stream: dying(), fault: "dropped" }));
  reeve.model.answer((request) => (request.raw.model === "one" ? first(request) : "It has rung."));
  ana.say("Ring the bell");
  await expect
    .poll(() => {
      if (reeve.model.requests.length === 2 && ana.texts().length === 0)
        reeve.clock.advance(SECOND);
      return ana.texts();
    })
    .toEqual(["Half an ans"]);
  await reeve.delivered();
  shown.release();
  await ana.sees("It has rung.");
  await reeve.idle();
  expect(ana.texts()).toEqual([
    expect.stringMatching(
      /^It has rung\.\s+main failed while answering, so I switched to spare\.\s+.*Rang the bell$/,
    ),
  ]);
  expect(tool.rings).toBe(1);
  expect(shownIn(reeve.model.latest())).toMatch(/"tool":"ring_bell".*Rung\./s);
  expect(shownIn(reeve.model.latest())).not.toContain("Half an");
  expect(asked()).toEqual(["one", "one", "two"]);

  expect((await ana.ask("Thanks")).text).toBe("It has rung.");
  expect(asked()).toEqual(["two"]);
  await ana.ask("/why", "so I switched to spare");
  await reeve.delivered();
  reeve.model.answer("Back.");
  await ana.ask("/model usual");
  expect((await ana.ask("And now?")).text).toBe("Back.");
  expect(asked()).toEqual(["one"]);
});

test("a conversation is switched by command or in words, and keeps its context", async () => {
  const { reeve, ana, asked } = await withModels();
  const bob = await reeve.pair("Bob", "member");
  await ana.ask("My word is quince", "Hello.");
  await ana.ask("/model", /main \(in use here\).*spare.*cloud.*first for deep/s);
  await ana.ask("/model sparse", "There is no model sparse");
  await ana.ask("/model spare", "goes on with spare");
  await reeve.delivered();
  await reeve.restart();
  await ana.ask("Which word?", "Hello.");
  expect(shownIn(reeve.model.latest())).toContain("quince");
  await bob.ask("/model deep", "allowHosted");
  await bob.ask("Hi", "Hello.");
  expect(asked()).toEqual(["one", "two", "one"]);

  await ana.ask("/model usual", "the usual model, main");
  reeve.model.answer(inTurn(call("model_use", { name: "deep" }), "Here I am."));
  const card = await ana.ask("Think hard", "leaves your own machines");
  expect(asked()).toEqual(["one"]);
  await ana.choose(card, "Allow once", "Switched to deep");
  expect(asked()).toEqual(["three:cloud"]);
  await ana.ask("/undo", "Went back to the usual model");

  const { press } = await atThePage(reeve);
  const save = (typed) => press("/settings?tab=Models", "Save", typed);
  expect((await save({ cheap: "spare, tiny" })).words).toContain('no model is called "tiny"');
  await save({ allowHosted: "true" });
  await bob.ask("/model deep", "goes on with cloud, which is hosted");

  // A choice ends with the consent that it stood on.
  reeve.model.answer("Hello.");
  await save({ allowHosted: "" });
  asked();
  await bob.ask("Hi", "cloud is hosted, which the owner hasn't allowed, so I switched to main");
  await bob.ask("/model", "main (in use here)");
  const cat = await reeve.pair("Cat", "owner");
  await cat.ask("/model cloud", "which is hosted");
  await reeve.operations().setRole({ name: "Cat", role: "member" });
  await cat.ask("Hi", "Hello.");
  expect(asked()).toEqual(["one", "one"]);

  // A group hears of a switch once, and nothing of the models or their trouble.
  const there = conversing(ana.in(reeve.telegram.group({ title: "Family" })));
  there.say(`${BOT} hello`);
  await ana.press(await ana.sees("Family"), "Enable");
  await there.sees("I'm on in this group");
  await reeve.idle();
  await there.ask(`${BOT} one`, "Hello.");
  reeve.model.answer(({ raw }) => (raw.model === "one" ? { status: 401 } : "Here."));
  expect((await there.ask(`${BOT} two`, "Here.")).text).toBe(
    "Here.\n\nOne model couldn't answer, so I switched to another.",
  );
  expect((await there.ask(`${BOT} three`, "Here.")).text).toBe("Here.");
});

test("what is said to a chosen local model isn't learned from by a hosted one", async () => {
  const { reeve, ana, asked } = await withModels([], { chat: "cloud" });
  await ana.ask("/model main");
  await ana.ask("I have been taking tablets for my heart since May", "Hello.");
  await reeve.idle();
  asked();
  reeve.clock.advance(HOUR / 2);
  await expect.poll(asked).toEqual(["one"]);
});

test("a task or a workflow's step gets the model that it names, or none", async () => {
  const { reeve, ana, asked } = await withModels();
  const delegating = (model) => (request) => {
    const shown = shownIn(request);
    if (shown.includes("You are a worker")) return `Says ${request.raw.model}.`;
    if (shown.includes("has ended")) return `Result: ${request.messages.at(-1).content}`;
    return inTurn(call("delegate", { brief: "Check it", model }), "Asked.")(request);
  };
  reeve.model.answer(delegating("cloud"));
  const card = await ana.ask("Get a second opinion", "leaves your own machines");
  expect(asked()).toEqual(["one"]);
  await ana.choose(card, "Allow once", /Result: .*Says three:cloud/s);
  await ana.ask("/new");

  reeve.model.answer(({ raw }) => (raw.model === "two" ? { status: 401 } : `Says ${raw.model}.`));
  workspaceOf(reeve).keep("far", "steps: [{ prompt: Check it, model: deep }]");
  workspaceOf(reeve).keep("near", "steps: [{ prompt: Check it, model: spare }]");
  expect((await approve(ana, "far")).text).toContain("leaves your own machines");
  await ana.ask("/workflow run far", "Says three:cloud");
  await approve(ana, "near");
  asked();
  await ana.ask("/workflow run near", "refused access");
  expect(asked()).toEqual(["two"]);
});

test("the owner alone is shown what a sick page looks like, once, though another model answers", async () => {
  const path = join(scratchFolder(), "page.txt");
  writeFileSync(path, "Sign in");
  const screenshot = { name: "page.txt", type: "text/plain", size: 7, path };
  const find = () =>
    Promise.reject(new Fault("page", { advice: "It wants a sign-in.", screenshot }));
  const { openai } = PROVIDERS;
  PROVIDERS.openai = { ...openai, ownerOnly: true, load: async () => ({ find }) };
  onTestFinished(() => void Object.assign(PROVIDERS, { openai }));
  const reeve = await startReeve({
    config: ({ model: { url } }) => ({
      models: [{ name: "page", provider: "openai", model: "any", url }, { url }],
    }),
  });
  const [ana, bob] = [await reeve.pair("Ana"), await reeve.pair("Bob", "member")];
  await bob.ask("Hi", "Hello.");
  await ana.ask("Hi", "page has trouble with its page");
  await reeve.delivered();
  reeve.clock.advance(MINUTE / 2);
  await ana.ask("Again", "Hello.");
  await reeve.idle();
  expect(ana.texts().filter((text) => text.includes("It wants a sign-in."))).toHaveLength(1);
  expect(reeve.telegram.callsTo("sendDocument")).toHaveLength(1);
  expect(bob.texts()).toEqual(["Hello."]);
});
