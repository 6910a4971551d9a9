import { setTimeout as sleep } from "node:timers/promises";
import { ANSWER, remark, withRig } from "./rig.ts";
import { median } from "./table.ts";

const TURNS = 200;
/** Lets the last turn's bookkeeping end, so that each message meets an idle Reeve. */
const PAUSE = 20;

export const turns = (options) =>
  withRig(async (rig) => {
    await rig.start();
    const ana = await rig.pair("Ana");
    let asked;
    rig.model.answer(() => {
      asked = performance.now();
      return ANSWER;
    });
    const delays = [];
    const cpuBefore = rig.cpuMilliseconds();
    for (let turn = 1; turn <= TURNS; turn++) {
      await rig.listening();
      const written = performance.now();
      await rig.turn(ana, remark(turn));
      delays.push(asked - written);
      await sleep(PAUSE);
    }
    const cpu = (rig.cpuMilliseconds() - cpuBefore) / TURNS;
    return [
      { measure: "Message to model request, p50", value: median(delays), unit: "ms", atMost: 15 },
      { measure: "CPU per turn", value: cpu, unit: "ms", atMost: 20 },
    ];
  }, options);
