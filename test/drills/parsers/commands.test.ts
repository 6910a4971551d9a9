/** Commands, forms and cookies, sent to the whole of Reeve. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { signIn } from "../../../fixtures/admin.ts";
import { startReeve } from "../../../fixtures/running-reeve.ts";
import { always } from "./property.ts";
import { anyText, damaged, oneOf } from "./texts.ts";

const COMMANDS =
  `jobs 1|jobs pause 1|jobs edit 1 when 5pm|jobs edit 1 urgent on|jobs edit 1 to Ana, Ben
  |jobs add every day at 9: stretch|remind in 5 minutes to stretch|snooze 10 minutes|todo buy milk by Friday
  |todo done 1|why 1|remember shared: I like tea|memory list 2|memory search tea|memory correct 1 Tea
  |memory trigger 1 tea, cup|memory importance 1 high|memory kind 1 procedure|forget 1 7|note Trip: boots
  |notes Trip|notes search boots|notes local Trip on|notes delete Trip|timezone Lisbon|quiet 22:00-07:00
  |usage allow Ana 900m|invite member Ben|people approver Ana for Ben|held 3|grants revoke 1|voice confirm on
  |conversations page 2|conversations delete 2|persona set cook: Be brief|persona tools cook web_search
  |persona show cook|skills remove a|agents triage every hour|agents draft 12|tasks cancel 3|model local
  |workflow run a from b c=1|sequence run a b="c"|tool run a b=1|projects diff 3|recall on`.split(
    /\s*\|/,
  );

const odd = oneOf(
  "constructor",
  "__proto__",
  "0",
  "-1",
  "1e999",
  "9".repeat(22),
  "",
  '"',
  "%",
  "😀",
);
/** Its name is kept, so that no slip makes it another command. */
const command = oneOf(...COMMANDS).chain((text) => {
  const [name, ...words] = text.split(" ");
  const swapped = fc
    .tuple(fc.nat(words.length - 1), odd)
    .map(([at, word]) => words.with(at, word).join(" "));
  return fc.oneof(swapped, damaged(oneOf(words.join(" ")))).map((rest) => `/${name} ${rest}`);
});

const errorsOf = (reeve) =>
  reeve
    .logged()
    .split("\n")
    .filter((line) => line.includes('"level":"error"'));

async function household() {
  const reeve = await startReeve();
  const ana = await reeve.pair("Ana");
  await ana.ask("/remind tomorrow at 9 to stretch");
  await ana.ask("/remember I like tea");
  return { reeve, ana };
}

test("a command with any argument is answered, and breaks nothing", async () => {
  const { reeve, ana } = await household();
  // Even at full size, this stays under the number of messages that Reeve takes in a minute.
  await always(50, command, async (text) => {
    const answer = await ana.ask(text);
    expect(answer.text).not.toMatch(/undefined|NaN|\[object|native code/);
    expect(errorsOf(reeve)).toEqual([]);
  })();
});

const FORMS = {
  "/jobs/add": { kind: "remind", when: "in 5 minutes", text: "stretch" },
  "/jobs/control": { verb: "pause", id: "1" },
  "/memory/add": { text: "My bike is red" },
  "/memory/change": { number: "1", verb: "correct", text: "My bike is blue" },
  "/people/invite": { name: "Cy", role: "member" },
  "/people/approver": { id: "ana", approver: "ana" },
  "/agents/change": { name: "scout", wish: "pause" },
  "/settings/daily-budget": { money: "7", "was.money": "5" },
  "/tokens/create": { name: "phone" },
  "/tokens/revoke": { id: "1" },
  "/decide": { choice: "a" },
};
const form = oneOf(...Object.entries(FORMS)).chain(([path, fields]) =>
  fc
    .tuple(oneOf(...Object.keys(fields)), fc.oneof(odd, anyText))
    .map(([key, value]) => [path, { ...fields, [key]: value }]),
);

test("a form with any value in it is taken or refused, and breaks nothing", async () => {
  const { reeve } = await household();
  const page = await signIn(reeve);
  await always(60, form, async ([path, fields]) => {
    expect((await page.post(path, fields)).status).toBeLessThan(500);
    expect(errorsOf(reeve)).toEqual([]);
  })();
});

test("a cookie signs in among any others, and only if it is whole", async () => {
  const page = await signIn(await startReeve());
  const sendable = (text) => text.replace(/[^!-:<-~]/g, "");
  await always(
    30,
    anyText.map(sendable),
    damaged(oneOf(page.cookie)).map(sendable),
    async (other, given) => {
      const { status } = await page.get("/people", { cookie: `a=${other}; ${given};b=${other}` });
      expect(status).toBe(given === page.cookie ? 200 : 401);
    },
  )();
});
