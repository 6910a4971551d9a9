import { withRig } from "./rig.ts";
import { median } from "./table.ts";

const STARTS = 7;

export const start = (options) =>
  withRig(async (rig) => {
    const times = [];
    while (times.length < STARTS) {
      times.push(await rig.start());
      await rig.kill("SIGTERM");
    }
    return [{ measure: "Start to first poll", value: median(times), unit: "ms", atMost: 1000 }];
  }, options);
