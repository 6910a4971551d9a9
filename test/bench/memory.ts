import { setTimeout as sleep } from "node:timers/promises";
import { remark, withRig } from "./rig.ts";

const TURNS = 100;
const IDLE = 5000;

export const memory = (options) =>
  withRig(async (rig) => {
    await rig.start();
    const ana = await rig.pair("Ana");
    await sleep(IDLE);
    const idle = rig.residentMebibytes();
    for (let turn = 1; turn <= TURNS; turn++) await rig.turn(ana, remark(turn));
    const after = rig.residentMebibytes();
    return [
      { measure: "Memory, idle", value: idle, unit: "MiB", atMost: 110 },
      { measure: `Memory after ${TURNS} turns`, value: after, unit: "MiB", atMost: 140 },
    ];
  }, options);
