import { expect, onTestFinished, test } from "vitest";
import { Lease, TASK_LIFE } from "../../../automation/desktop/lease.ts";
import { check, readTarget, step, writeTarget } from "../../../automation/desktop/steps.ts";
import { hasDesktop, startDesktop } from "../../../fixtures/desktop.ts";
import { ManualClock } from "../../../fixtures/manual-clock.ts";

test.each([
  { role: "button", name: 'Say "hi" \\ bye', nth: 2 },
  { name: "12,5" },
  { role: "button", name: "" },
  { x: 12, y: 5 },
])("the target %j reads back as it is written", (target) => {
  expect(readTarget(writeTarget(target))).toEqual(target);
});

test.skipIf(!hasDesktop)(
  "steps and checks in JSON need no model and no window manager",
  async () => {
    const display = await startDesktop({ managed: false });
    onTestFinished(display.close);
    const form = await display.open("Court booking");
    const clock = new ManualClock();
    const lease = new Lease({
      ...{ clock, env: display.env, log: console, mask: (text) => text, enabled: () => true },
      ...{ people: { owners: () => [] }, cardWaitsFor: () => false, onRunEnd() {}, stopRun() {} },
    });
    onTestFinished(() => lease.end());
    const call = {
      run: 1,
      context: { person: { id: "ana" } },
      signal: new AbortController().signal,
    };
    const act = (given) => lease.use(call, (desktop) => desktop.act(step.parse(given)));
    const holds = (given) => lease.use(call, (desktop) => desktop.check(check.parse(given)));
    const lights = { role: "checkbox", name: "floodlights" };

    expect(await holds({ window: "booking", target: lights, state: "checked" })).toBe(false);
    await act({ do: "click", window: "booking", target: lights });
    await act({ do: "type", target: { name: "Name" }, text: "Ana" });
    expect(await holds({ target: lights, state: "checked" })).toBe(true);
    expect(await holds({ target: { name: "Name" }, value: "Ana" })).toBe(true);
    expect(await holds({ target: { name: "Name" }, value: "Ben" })).toBe(false);
    await form.close();
    expect(await holds({ window: "booking", not: true })).toBe(true);

    expect(lease.obstacle(2)).toContain("Another task");
    clock.advance(TASK_LIFE);
    expect(lease.obstacle(2)).toBeUndefined();

    // The person logs out in the middle of a task.
    expect(await holds({ not: true })).toBe(true);
    display.server.kill();
    await expect.poll(() => lease.obstacle(2)).toBeUndefined();
  },
);
