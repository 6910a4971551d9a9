import { copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { withJobs } from "../../../fixtures/jobs.ts";
import { spawnReeve } from "../../../fixtures/running-reeve.ts";
import { scratchFolder } from "../../../fixtures/scratch.ts";
import { call, held, inTurn } from "../../../fixtures/world.ts";
import { approve, workspaceOf } from "./keeping.ts";

const EVERY_KIND = `steps:
  - { tool: post, with: { word: tool } }
  - { prompt: Post it, tools: [post] }
  - { ask: Go on?, options: [Yes, No], save: answer }
  - branch: { value: "{{answer}}", is: Yes }
    then:
      - for_each: [one, two]
        steps: [{ tool: post, with: { word: "{{item}}" } }]
  - wait: 1 minute
  - { tool: post, with: { word: last } }`;
const WORDS = ["tool", "prompt", "one", "two", "last"];

test.each(["before", "during", "after"])(
  "killed %s each action, a workflow repeats none",
  async (moment) => {
    const posted = [];
    const [reached, killed] = [new Map(WORDS.map((word) => [word, held()])), new Set()];
    /** Stands still at its moment, once for each word, until Reeve stops. */
    async function standStill(now, word, signal) {
      if (now !== moment || killed.has(word)) return;
      killed.add(word);
      reached.get(word).release();
      await new Promise((resolve) => signal.addEventListener("abort", resolve));
    }
    const post = {
      ...{ name: "post", set: "core", description: "Post.", needs: "talk", activity: "Posting" },
      arguments: z.object({ word: z.string() }),
      effect: "send",
      destination: () => ({ target: "wall", name: "the wall" }),
      async prepare({ word }, { signal }) {
        await standStill("before", word, signal);
        async function perform() {
          posted.push(word);
          await standStill("during", word, signal);
          await standStill("after", word, signal);
          return { ok: true, output: "Posted.", receipt: `Posted ${word}` };
        }
        return { target: word, card: `Post ${word}?`, scope: post.destination(), perform };
      },
    };
    const { reeve, ana } = await withJobs({ tools: [post] });
    const database = join(reeve.home, "reeve.db");

    /** What a stop would still write is lost, as in a kill: the files are put back as they were. */
    async function kill() {
      await reeve.delivered();
      const copy = join(scratchFolder(), "reeve.db");
      for (const end of ["", "-wal"]) copyFileSync(database + end, copy + end);
      await reeve.restart(() => {
        rmSync(`${database}-shm`, { force: true });
        for (const end of ["", "-wal"]) copyFileSync(copy + end, database + end);
      });
    }
    async function pass(word) {
      await reached.get(word).promise;
      // A stop lets the result be stored, but ends before the workflow has moved on from it.
      if (moment === "after") return reeve.delivered().then(() => reeve.restart());
      await kill();
      if (moment !== "during") return;
      const card = await ana.sees(new RegExp(`Outcome unknown.*Post ${word}`, "s"));
      await ana.choose(card, "Leave it", `? Outcome unknown: post ${word}`);
      await ana.ask("/workflow skip all", "Resumed");
    }

    reeve.model.answer(inTurn(call("post", { word: "prompt" }), "Posted."));
    workspaceOf(reeve).keep("all", EVERY_KIND);
    await ana.choose(
      await ana.ask("/workflow run all", "Approve and start"),
      "Allow once",
      "Began",
    );
    await pass("tool");
    await pass("prompt");
    const question = await ana.sees("A question");
    if (moment === "before") await kill();
    ana.press(question, "Yes");
    await pass("one");
    await pass("two");
    await reeve.idle();
    await reeve.restart(() => reeve.clock.jump(reeve.clock.now() + 60_000));
    await pass("last");
    await ana.sees("The workflow all finished");
    await reeve.idle();

    expect(posted).toEqual(WORDS);
    const told = ana.texts().join("\n");
    const receipt =
      moment === "during" ? /(?<=\? Outcome unknown: post )\w+/g : /(?<=✓ Posted )\w+/g;
    expect(told.match(receipt)).toEqual(WORDS);
    expect(told.match(/A question|The workflow all finished/g)).toHaveLength(2);
  },
);

test("after kill -9 the real program goes on from the last finished step", async () => {
  const reeve = await spawnReeve();
  const ana = await reeve.pair("Ana");
  const { keep, read } = workspaceOf(reeve);
  const line = (content) => ({ path: "log.txt", content, append: true });
  const writing = (content) => ({ tool: "file_write", with: line(content) });
  const steps = [writing("a"), { prompt: "Write b", tools: ["file_write"] }, writing("c")];
  keep("log", JSON.stringify({ steps }));
  await approve(ana, "log");
  const slow = held();
  reeve.model.answer(inTurn(call("file_write", line("b")), () => slow.promise));
  await ana.ask("/workflow run log", "Began");
  await expect.poll(() => reeve.model.requests.length).toBe(2);
  await reeve.delivered();
  await reeve.crash(() => slow.release("Written."));
  expect((await ana.sees("The workflow log finished")).text.match(/✓/g)).toHaveLength(3);
  expect(read("log.txt")).toBe("a\nb\nc");
});
