/** Whether a turn costs more, or Reeve holds more, as turns and stored messages pile up. */
import { setTimeout as sleep } from "node:timers/promises";
import { ANSWER, withRig } from "./rig.ts";
import { median } from "./table.ts";

const PEOPLE = 5;
/** A turn stores two messages. */
const TURNS = { few: 5000, many: 50_000 };
const WARMING = 1000;
const LONG_RUN = 10_000;
const ROUNDS = 10;
const ROUND = 100;
const TOPICS = 1000;
const FLAT = 110;

export const growth = () =>
  withRig((one) =>
    withRig(async (other) => {
      const [small, large] = [await household(one), await household(other)];
      await small.talkUntil(WARMING);
      await large.talkUntil(WARMING + LONG_RUN);
      const overTurns = await compare(small, large, "after 11,000 turns, against 1,000");
      await small.talkUntil(TURNS.few);
      await large.talkUntil(TURNS.many);
      await small.restart();
      await large.restart();
      return [
        ...overTurns,
        ...(await compare(small, large, "with 100,000 messages, against 10,000")),
      ];
    }),
  );

/** The two take rounds in turn, so that whatever else the machine does falls on both. */
async function compare(small, large, what) {
  const rounds = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    rounds[0].push(await small.round());
    rounds[1].push(await large.round());
  }
  const figure = (measure, unit, sumUp) => {
    const [less, more] = rounds.map(sumUp);
    return {
      measure: `${measure} ${what} (${more.toFixed(1)} and ${less.toFixed(1)} ${unit})`,
      value: (100 * more) / less,
      unit: "%",
      atMost: FLAT,
    };
  };
  return [
    figure("Memory", "MiB", (all) => median(all.map(({ memory }) => memory))),
    figure("Delay", "ms", (all) => median(all.flatMap(({ delays }) => delays))),
    figure("CPU", "ms", (all) => all.reduce((sum, { cpu }) => sum + cpu, 0) / (ROUNDS * ROUND)),
  ];
}

async function household(rig) {
  await rig.start();
  const people = [];
  while (people.length < PEOPLE) people.push(await rig.pair(`Owner ${people.length}`));
  let turns = 0;
  let asked;
  rig.model.answer(() => {
    asked = performance.now();
    return ANSWER;
  });
  // Dated a second apart, since so many within a minute would be refused as a flood.
  const first = Math.floor(Date.now() / 1000) - TURNS.many - 2 * ROUNDS * ROUND;
  const turn = (person, text) => rig.turn(person, text, { date: first + turns++ });

  return {
    async talkUntil(total) {
      const talk = async (person) => {
        while (turns < total) {
          await turn(person, `What about topic${turns % TOPICS} and word${turns}?`);
          rig.forget();
        }
      };
      await Promise.all(people.map(talk));
    },
    async restart() {
      await rig.kill("SIGTERM");
      await rig.start();
    },
    /** Each message is a word that was never said, so that search finds nothing to rank. */
    async round() {
      const delays = [];
      const before = rig.cpuMilliseconds();
      while (delays.length < ROUND) {
        await rig.listening();
        const written = performance.now();
        await turn(people[0], `new${turns}`);
        delays.push(asked - written);
        await sleep(5);
      }
      return { delays, cpu: rig.cpuMilliseconds() - before, memory: rig.residentMebibytes() };
    },
  };
}
