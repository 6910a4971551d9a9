import { expect, onTestFinished, test } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "../../core/clock.ts";
import { openStore } from "../../core/database.ts";
import { Due, dueTables } from "../../core/due.ts";
import { ManualClock } from "../../fixtures/manual-clock.ts";
import { recordingLog } from "../../fixtures/recording-log.ts";
import { scratchHome } from "../../fixtures/scratch-home.ts";

/** `jump` moves the wall clock and no timer, as sleep or a correction of the time does. */
function setUp() {
  const timers = new ManualClock();
  let offset = 0;
  const clock = { now: () => timers.now() + offset, after: (...timer) => timers.after(...timer) };
  const store = openStore(scratchHome(), [[dueTables]], clock);
  onTestFinished(() => store.close());
  const log = recordingLog();
  const fired = [];
  function boot(handler = (key) => fired.push(key)) {
    const due = new Due(store, clock, log);
    const times = due.timetable("alarm", handler);
    due.start();
    return { due, times, setIn: (key, delay) => times.set(key, clock.now() + delay) };
  }
  const jump = (by) => {
    offset += by;
  };
  return { store, log, fired, boot, jump, advance: (delay) => timers.advance(delay) };
}

test("serves each time once, in order, and never early", () => {
  const { boot, fired, advance } = setUp();
  const { setIn } = boot();
  setIn("late", 40 * DAY);
  setIn("early", SECOND);
  advance(SECOND - 1);
  expect(fired).toEqual([]);
  advance(1);
  expect(fired).toEqual(["early"]);
  advance(41 * DAY);
  expect(fired).toEqual(["early", "late"]);
});

test("forgets a time that was moved, cleared or rolled back", () => {
  const { boot, store, fired, advance } = setUp();
  const { setIn, times } = boot();
  setIn("moved", SECOND);
  setIn("moved", HOUR);
  setIn("cleared", SECOND);
  times.clear("cleared");
  const failing = () => {
    setIn("rolled back", SECOND);
    throw new Error("no");
  };
  expect(() => store.transaction(failing)).toThrow("no");
  advance(MINUTE);
  expect(fired).toEqual([]);
  advance(HOUR);
  expect(fired).toEqual(["moved"]);
});

test("serves at the next start all that fell due while it was off", () => {
  const { boot, fired, advance } = setUp();
  const { due, setIn } = boot();
  const keys = Array.from({ length: 120 }, (_, index) => String(index));
  for (const key of keys) setIn(key, MINUTE + Number(key));
  due.stop();
  advance(HOUR);
  expect(fired).toEqual([]);
  boot();
  advance(0);
  expect(fired).toEqual(keys);
});

test("notices within half a minute that the machine slept past a time", () => {
  const { boot, fired, advance, jump } = setUp();
  boot().setIn("morning", 8 * HOUR);
  jump(9 * HOUR);
  advance(30 * SECOND);
  expect(fired).toEqual(["morning"]);
});

test("is neither early nor twice when the clock is set back", () => {
  const { boot, fired, advance, jump } = setUp();
  boot().setIn("soon", 10 * SECOND);
  jump(-HOUR);
  advance(HOUR);
  expect(fired).toEqual([]);
  advance(10 * SECOND);
  jump(-HOUR);
  advance(2 * HOUR);
  expect(fired).toEqual(["soon"]);
});

test("puts off a time whose handler fails, and serves the others meanwhile", () => {
  const { boot, fired, advance, log } = setUp();
  let broken = true;
  const { setIn } = boot((key) => {
    if (key === "first" && broken) throw new Error("broken");
    fired.push(key);
  });
  setIn("first", SECOND);
  setIn("second", 2 * SECOND);
  advance(30 * SECOND);
  expect(fired).toEqual(["second"]);
  expect(log.lines).toHaveLength(1);
  broken = false;
  advance(MINUTE);
  expect(fired).toEqual(["second", "first"]);
});

test("outlasts a table that can't even be read, and serves it afterwards", async () => {
  const { store, fired, boot, advance } = setUp();
  boot().setIn("tea", SECOND);
  store.run("ALTER TABLE due RENAME TO unreadable");
  await advance(SECOND);
  store.run("ALTER TABLE unreadable RENAME TO due");
  await advance(MINUTE);
  expect(fired).toEqual(["tea"]);
});
