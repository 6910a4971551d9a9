/** `npm run bench [-- NAME…]` prints one Markdown table. docs/performance.md has the method. */
import { availableParallelism, cpus, loadavg } from "node:os";
import { chats } from "./chats.ts";
import { growth } from "./growth.ts";
import { idle } from "./idle.ts";
import { jobs } from "./jobs.ts";
import { locomo } from "./locomo.ts";
import { memory } from "./memory.ts";
import { prompt } from "./prompt.ts";
import { recovery } from "./recovery.ts";
import { search } from "./search.ts";
import { size } from "./size.ts";
import { spin } from "./spin.ts";
import { start } from "./start.ts";
import { table } from "./table.ts";
import { turns } from "./turns.ts";

/** Measures Reeve, then the echo bot in the same way. */
const withFloor = (measure) => async () => {
  const figures = await measure({});
  const floors = await measure({ floor: true });
  return figures.map((figure, at) => ({ ...figure, floor: floors[at].value }));
};

/** Each resolves to a list of `{ measure, value, unit }`, with a target of `atMost` or `atLeast`. */
const BENCHMARKS = {
  start: withFloor(start),
  memory: withFloor(memory),
  prompt,
  idle,
  turns: withFloor(turns),
  spin,
  chats: withFloor(chats),
  recovery,
  growth,
  jobs,
  locomo,
  search,
  size,
};

const known = Object.keys(BENCHMARKS);
const chosen = process.argv.length > 2 ? process.argv.slice(2) : known;
const unknown = chosen.find((name) => !known.includes(name));
if (unknown !== undefined) {
  console.error(`There is no benchmark called "${unknown}". There are: ${known.join(", ")}.`);
  process.exit(2);
}

const [load] = loadavg();
const figures = [];
for (const name of chosen) {
  console.error(`Measuring ${name}…`);
  for (const figure of await BENCHMARKS[name]()) figures.push({ name, ...figure });
}

const machine = `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}, ${process.platform} ${process.arch}`;
console.log(`\n${table(figures)}\n`);
console.log(`${machine}, Node.js ${process.versions.node}, load ${load.toFixed(1)} at the start.`);
