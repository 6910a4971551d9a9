/**
 * `npm run keep-homes` makes this version's homes by using Reeve, and writes them to fixtures/homes.
 * `npm run keep-homes -- -t killed` makes that one alone.
 */
import { readFileSync } from "node:fs";
import { homedir, hostname } from "node:os";
import { expect, onTestFinished, test } from "vitest";
import { DAY } from "../../../../core/clock.ts";
import { startEverything } from "../../../../fixtures/mcp.ts";
import { startSpeech } from "../../../../fixtures/speech.ts";
import { keep } from "../kept-home.ts";
import { listings, openCards } from "./cards.ts";
import { channels } from "./channels.ts";
import { halted, restored } from "./halted.ts";
import { accounts, knowledge, people } from "./household.ts";
import { killed } from "./killed.ts";
import { startMaking } from "./maker.ts";
import { unfinished } from "./mid-air.ts";
import { automations, jobs } from "./work.ts";

async function household() {
  const speech = await startSpeech();
  const desk = await startEverything();
  onTestFinished(() => desk.close());
  const making = await startMaking({
    channels: ["email"],
    config: () => ({
      web: { allowPrivate: ["127.0.0.1"] },
      voice: speech.settings,
      mcp: [{ name: "desk", url: desk.url }],
    }),
  });
  const family = await people(making);
  await jobs(making, family);
  await knowledge(making, family);
  const calendar = await accounts(making);
  making.reeve.model.answer("All is well.");
  await making.off(2 * DAY);
  await automations(making);
  await listings(making, family);
  await openCards(making, family);
  await unfinished(making, family, { speech, calendar });
  return making.packed();
}

const { version } = JSON.parse(readFileSync("package.json", "utf8"));
const OF_THIS_MACHINE = [process.cwd(), process.execPath, `${homedir()}/`, `@${hostname()}`];

for (const make of [household, halted, restored, killed, channels]) {
  test(`the ${make.name} home is made and kept`, async () => {
    const files = await make();
    const text = JSON.stringify(files);
    expect(OF_THIS_MACHINE.filter((words) => text.includes(words))).toEqual([]);
    keep(`${version}/${make.name}`, files);
  });
}
