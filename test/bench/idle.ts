/** A day in which nobody writes, on a clock that is moved. So this one runs Reeve in its own process. */
import { setTimeout as sleep } from "node:timers/promises";
import { DAY, MINUTE } from "../../core/clock.ts";
import { ManualClock } from "../../fixtures/manual-clock.ts";
import { createWorld } from "../../fixtures/world.ts";
import { openReeve } from "../../main.ts";
import { ANSWER, remark, until } from "./rig.ts";

export async function idle() {
  const clock = new ManualClock();
  const world = await createWorld({ clock });
  const { telegram, model } = world;
  const reeve = await openReeve({ env: world.env, mode: "all", clock });
  async function passDay() {
    for (let passed = 0; passed < DAY; passed += MINUTE) {
      clock.advance(MINUTE);
      await sleep(5);
    }
  }
  try {
    model.answer(ANSWER);
    const ana = telegram.user({ name: "Ana" });
    ana.say((await reeve.operations.pair({ name: "Ana" })).code);
    ana.say(remark(1));
    await until("an answer", () => ana.messages().some(({ text }) => text === ANSWER));
    // The day of the conversation has one more call, to learn from it.
    await passDay();
    const before = model.requests.length;
    await passDay();
    const value = model.requests.length - before;
    return [{ measure: "Model calls on an idle day", value, atMost: 0 }];
  } finally {
    await reeve.close();
    await world.close();
  }
}
