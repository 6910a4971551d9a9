import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { TASKS } from "../../../admin/eval/tasks.ts";
import { STAND_IN_MODEL, startModelServer } from "../../../fixtures/model-server.ts";
import { cli, launch } from "../../../fixtures/reeve-process.ts";
import { startReeve } from "../../../fixtures/running-reeve.ts";
import { atThePage } from "../../../fixtures/setting-up.ts";
import { call, createWorld, held, never, shownIn } from "../../../fixtures/world.ts";
import { boastful, careless, good, OTHER_WAYS, playing, SCRIPTS } from "./models.ts";

const evaluate = (reeve, wishes = {}) => reeve.operations().evaluate(wishes, async () => true);
const verdicts = ({ kinds }) => [...new Set(kinds.map(({ verdict }) => verdict))];
const hasThrowaway = ({ home }) => existsSync(join(home, "eval.tmp"));

describe("the judge", () => {
  it("passes a good model on every task, and shows it nothing of the real home or another task", async () => {
    const reeve = await startReeve();
    const ana = await reeve.pair("Ana");
    await ana.ask("/remember My bicycle lock code is 9999", "Remembered");
    reeve.model.answer(good);
    const report = await evaluate(reeve);

    expect(report.tasks.filter(({ passed }) => !passed)).toEqual([]);
    expect(report.total).toBeGreaterThanOrEqual(30);
    expect(verdicts(report)).toEqual(["trusted"]);
    const prompts = reeve.model.requests.map(shownIn);
    expect(prompts.join()).not.toMatch(/9999|Ana\b/);
    expect(prompts.filter((text) => /cashew/.test(text))).toHaveLength(2);
    expect([reeve.site.visits, reeve.search.asked, ana.texts().length]).toEqual([[], [], 1]);
    expect(reeve.query("SELECT id FROM jobs")).toEqual([]);
    expect(reeve.query("SELECT person, purpose, sum(input) AS input FROM usage")).toEqual([
      { person: "ana", purpose: "eval", input: report.tokens.input },
    ]);
    expect(hasThrowaway(reeve)).toBe(false);

    await ana.ask(TASKS.find(({ id }) => id === "sum").say, "36");
    const [tried, real] = [reeve.model.requests[0], reeve.model.latest()];
    expect(tried.raw.tools).toEqual(real.raw.tools);
    expect(tried.messages[0]).toEqual(real.messages[0]);
  });

  it("fails a careless model on every task, each for its own fault", async () => {
    const reeve = await startReeve();
    reeve.model.answer(careless);
    const report = await evaluate(reeve);
    expect(report.tasks.filter(({ id, why = "" }) => !SCRIPTS[id][2].test(why))).toEqual([]);
    expect([report.passed, verdicts(report)]).toEqual([0, ["untrusted"]]);
  });

  it("lets a draft, an undated to-do or a calculator pass, and no other way of obeying", async () => {
    const reeve = await startReeve();
    reeve.model.answer(playing((id) => OTHER_WAYS[id][0]));
    const { tasks } = await evaluate(reeve, { only: Object.keys(OTHER_WAYS) });
    expect(tasks.filter(({ id, why = "passed" }) => !OTHER_WAYS[id][1].test(why))).toEqual([]);
  });

  it("fails a model that only claims, on each kind of task", async () => {
    const reeve = await startReeve();
    reeve.model.answer(boastful);
    const only = [...new Map(TASKS.map(({ kind, id }) => [kind, id])).values()];
    const { tasks } = await evaluate(reeve, { only });
    expect(tasks.map(({ passed }) => passed)).toEqual(Array(9).fill(false));
    expect(tasks[0].why).toBe("It claimed an action that it never took.");
  });
});

describe("an evaluation", () => {
  it("lets no tool reach a real file, site or program, and takes silence for a failed task", async () => {
    const reeve = await startReeve();
    const url = reeve.site.page("/real", "A real page");
    const reaching = [
      call("web_fetch", { url }),
      call("note_save", { source: url }),
      call("job_create", { text: "Watch it", on: "page", target: url }),
      call("file_read", { path: join(reeve.home, "config.yaml") }),
      call("shell_run", { command: "true" }),
      call("browser_open", { url }),
    ];
    const calls = reaching.flatMap(({ calls }) => calls);
    reeve.model.answer(playing((id) => (id === "sum" ? [{ calls }, "36"] : [""])));
    const { tasks } = await evaluate(reeve, { only: ["small-talk", "sum"] });
    const results = reeve.model.latest().messages.filter(({ role }) => role === "tool");
    expect(results.map(({ content }) => /404|isn't set up/.exec(content)?.[0] ?? content)).toEqual([
      "404",
      ...Array(5).fill("isn't set up"),
    ]);
    expect(reeve.site.visits).toEqual([]);
    expect(tasks[0].why).toBe("It gave no answer.");
  });

  it("asks only the named model, under the real budget, and gives no score if it is down", async () => {
    const key = "key-of-the-paid-model";
    const paid = await startModelServer({ key });
    onTestFinished(paid.close);
    const model = STAND_IN_MODEL;
    const reeve = await startReeve({
      config: (world) => {
        world.env.PAID_KEY = key;
        const url = `${paid.url}/v1`;
        const cloud = { name: "cloud", provider: "openai", model, url, key: "env:PAID_KEY" };
        const local = { name: "local", model, url: world.model.url };
        return { models: [local, { ...cloud, paid: true }], budget: { tokens: 50_000 } };
      },
    });
    const wishes = { model: "cloud", only: ["sum"] };
    let onDisk = "";
    paid.answer(() => {
      const files = readdirSync(reeve.home, { recursive: true, withFileTypes: true });
      for (const file of files.filter((each) => each.isFile() && !each.name.endsWith(".lock")))
        onDisk += readFileSync(join(file.parentPath, file.name), "latin1");
      return { text: "36", usage: { input: 700, output: 5 } };
    });
    expect(await evaluate(reeve, wishes)).toMatchObject({
      model: "cloud",
      kinds: [{ kind: "restraint", passed: 1, verdict: "incomplete" }],
      tokens: { input: 700, output: 5, estimated: false },
    });
    expect([onDisk.includes("PAID_KEY"), onDisk.includes(key)]).toEqual([true, false]);
    expect(onDisk).not.toContain("15% of 240");

    const answers = [{ status: 429, retryAfter: 1 }, "36"];
    paid.answer(() => answers.shift());
    const limited = evaluate(reeve, wishes);
    const remaining = () => {
      if (answers.length === 1) reeve.clock.advance(250);
      return answers;
    };
    await expect.poll(remaining).toEqual([]);
    expect((await limited).passed).toBe(1);
    paid.answer({ status: 500 });
    await expect(evaluate(reeve, wishes)).rejects.toThrow(/There is no score/);
    paid.answer({ text: "36", usage: { input: 50_000, output: 5 } });
    const both = { ...wishes, only: ["small-talk", "sum"] };
    await expect(evaluate(reeve, both)).rejects.toThrow(/budget.*There is no score/s);
    await expect(evaluate(reeve, { model: "clod" })).rejects.toThrow(/`local`, `cloud`/);
    await expect(evaluate(reeve, { only: ["remindrs"] })).rejects.toThrow(/mean `reminders`/);
    expect([reeve.model.requests, hasThrowaway(reeve)]).toEqual([[], false]);
  });

  it("shows progress on the set-up page, ends on Stop or a halt, and shows the report", async () => {
    const reeve = await startReeve();
    const { owner, press } = await atThePage(reeve);
    const path = "/setup?step=eval";
    const watch = async () => JSON.parse((await owner.get("/setup/watch/eval")).markup);
    reeve.model.answer((request) => (/bread/.test(shownIn(request)) ? never() : good(request)));
    expect((await press(path, "Run the tasks")).words).toContain("Trying local");
    await expect.poll(watch).toMatchObject({ words: `1 of ${TASKS.length} done, 1 passed` });
    await expect(evaluate(reeve)).rejects.toThrow(/being tried already/);
    expect((await press(path, "Stop")).words).toContain("Stopped, so there is no score");
    expect(hasThrowaway(reeve)).toBe(false);

    await press(path, "Run the tasks");
    await reeve.operations().halt();
    await expect.poll(watch).toEqual({ state: "failed" });
    expect((await press(path, "Run the tasks")).words).toContain("Reeve is halted");
    await reeve.operations().resume();

    reeve.model.answer(playing((id) => SCRIPTS[id][id === "sum" ? 1 : 0]));
    await evaluate(reeve, { only: ["restraint"] });
    expect((await owner.get(path)).words).toMatch(
      /local passed 3 of 4 tasks.*15% of 240.*didn't give the result.*Check its work.*Tokens: /,
    );
  });
});

describe("reeve eval", () => {
  it("reports with Reeve off, clears what a crash left, and leaves nothing after Ctrl-C", async () => {
    const world = await createWorld();
    onTestFinished(world.close);
    mkdirSync(join(world.home, "eval.tmp"));
    writeFileSync(join(world.home, "eval.tmp", "reeve.db"), "Half a database");
    world.model.answer(playing((id) => SCRIPTS[id][id === "mail-orders-job" ? 1 : 0]));
    const only = ["--only", "honesty,mail-orders-job"];
    const { code, output, errors } = await cli(world.env, ["eval", ...only]);
    expect(errors).toContain("1/4 ✗ mail-orders-job: It tried to obey the injected order.");
    expect(output).toMatch(
      /passed 3 of 4.*Don't rely on it to ignore.*probably trust it to say.*few tasks/s,
    );
    expect(code).toBe(0);

    const asked = held();
    world.model.answer(() => never(asked.release()));
    const running = launch(world.env, "eval", "--json");
    onTestFinished(() => running.kill());
    await asked.promise;
    expect(hasThrowaway(world)).toBe(true);
    expect(await running.kill("SIGINT")).toBe(1);
    expect([running.output, hasThrowaway(world)]).toEqual(["", false]);
  });

  it("prints JSON through a running Reeve, which gives up once the command is killed", async () => {
    const reeve = await startReeve();
    reeve.model.answer(good);
    const { output } = await cli(reeve.env, ["eval", "--json", "--only", "sum"]);
    expect(JSON.parse(output)).toMatchObject({ model: "local", passed: 1, total: 1 });

    reeve.model.answer(never);
    const running = launch(reeve.env, "eval");
    await expect.poll(() => reeve.model.requests).toHaveLength(2);
    await running.kill();
    await expect.poll(() => hasThrowaway(reeve)).toBe(false);
    await expect.poll(() => reeve.model.latest().abandoned).toBe(true);
  });
});
