import { expect, test, vi } from "vitest";
import { inWorker } from "../../core/worker.ts";
import { ManualClock } from "../../fixtures/manual-clock.ts";

const TASKS = `export default (task) => {
  if (task === "spin") for (;;);
  if (task === "grow") for (const kept = []; ; ) kept.push({ at: kept.length });
  if (task === "leap") return [new Array(2e7).fill(0.5), new Array(2e7).fill(0.5)].length;
  if (task === "buffers") for (const kept = []; ; ) kept.push(Buffer.alloc(2 ** 20, 1));
  if (task === "throw") throw new Error("no");
  return task.toUpperCase();
}`;

function worker() {
  const clock = new ManualClock();
  const module = new URL(`data:text/javascript,${encodeURIComponent(TASKS)}`);
  const run = inWorker({ module, clock, timeLimit: 1000, megabytes: 32, atOnce: 1 });
  return { clock, run: (task, signal = new AbortController().signal) => run(task, signal) };
}

test("a task that throws or outgrows its memory does not harm the next", async () => {
  const { run } = worker();
  expect(await run("throw")).toMatchObject({
    kind: "failed",
    error: { message: expect.stringContaining("Error: no") },
  });
  expect(await run("grow")).toEqual({ kind: "too large" });
  expect(await run("leap")).toEqual({ kind: "too large" });
  expect(await run("buffers")).toEqual({ kind: "too large" });
  expect(await run("fine")).toEqual({ kind: "done", output: "FINE" });
});

test("a task waits for one that spins, and its own time starts with its turn", async () => {
  const { run, clock } = worker();
  const timers = vi.spyOn(clock, "after");
  const [spinning, next] = [run("spin"), run("next")];
  expect(timers).toHaveBeenCalledTimes(1);
  clock.advance(1000);
  expect(await spinning).toEqual({ kind: "too slow" });
  expect(await next).toEqual({ kind: "done", output: "NEXT" });
});

test("a stop ends a task, whether it is waiting or running", async () => {
  const { run } = worker();
  const [first, second] = [new AbortController(), new AbortController()];
  const [running, waiting] = [run("spin", first.signal), run("spin", second.signal)];
  second.abort();
  expect(await waiting).toEqual({ kind: "stopped" });
  first.abort();
  expect(await running).toEqual({ kind: "stopped" });
});
