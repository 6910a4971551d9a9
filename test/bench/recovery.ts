import { call, inTurn, never } from "../../fixtures/world.ts";
import { ANSWER, remark, until, withRig } from "./rig.ts";
import { median } from "./table.ts";

const KILLS = 5;

export const recovery = () =>
  withRig(async (rig) => {
    await rig.start();
    const ana = await rig.pair("Ana");
    const ben = await rig.pair("Ben", "member");
    const times = [];
    while (times.length < KILLS) times.push(await answerAfterKill(rig, ana));
    for (let card = 1; card <= KILLS; card++) await pressAfterKill(rig, ana, `Dinner at ${card}`);
    const resumed = ben.messages().filter(({ text }) => text.includes("Dinner at")).length;
    return [
      {
        measure: "Answer after `kill -9` and a restart",
        value: median(times),
        unit: "ms",
        atMost: 2000,
      },
      { measure: `Of ${KILLS} cards, those that work after it`, value: resumed, atLeast: KILLS },
    ];
  });

async function answerAfterKill(rig, ana) {
  const asked = rig.model.requests.length;
  rig.model.answer(never);
  ana.say(remark(asked));
  await until("the model's call", () => rig.model.requests.length > asked);

  const killed = performance.now();
  await rig.kill("SIGKILL");
  rig.model.answer(ANSWER);
  const [answered] = await Promise.all([rig.answered(ana), rig.start()]);
  await rig.listening();
  return answered - killed;
}

async function pressAfterKill(rig, ana, text) {
  rig.model.answer(inTurn(call("message_send", { to: "Ben", text }), ANSWER));
  ana.say(`Ben should hear this: ${text}`);
  const card = () => ana.messages().find((each) => each.text.includes(text) && each.buttons.length);
  await until("a card", card);
  await rig.kill("SIGKILL");
  await rig.start();
  const answered = rig.answered(ana);
  ana.press(card(), "Allow once");
  await answered;
  await rig.listening();
}
