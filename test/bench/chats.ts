import { remark, withRig } from "./rig.ts";

const CHATS = 20;
const TURNS_EACH = 25;

export const chats = (options) =>
  withRig(async (rig) => {
    await rig.start();
    const people = [];
    while (people.length < CHATS) people.push(await rig.pair(`Member ${people.length}`, "member"));
    await rig.listening();
    const began = performance.now();
    await Promise.all(
      people.map(async (person) => {
        for (let turn = 1; turn <= TURNS_EACH; turn++) await rig.turn(person, remark(turn));
      }),
    );
    const value = (CHATS * TURNS_EACH) / ((performance.now() - began) / 1000);
    return [{ measure: `Turns a second in ${CHATS} chats`, value, atLeast: 80 }];
  }, options);
