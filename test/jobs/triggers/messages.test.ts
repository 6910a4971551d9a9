import { expect, test } from "vitest";
import { wordsOf } from "../../../core/phrases.ts";
import { DOVECOT } from "../../../fixtures/mail.ts";
import { BOT } from "../../../fixtures/remembering.ts";
import { conversing } from "../../../fixtures/running-reeve.ts";
import { withTriggers } from "../../../fixtures/triggers.ts";
import { shownIn } from "../../../fixtures/world.ts";
import { holds, readQuery } from "../../../jobs/triggers/phrases.ts";

/** Ana has written in the group, and Ben, a member, has not. Zed is a stranger. */
async function withGroup() {
  const jobs = await withTriggers();
  const { reeve, ana } = jobs;
  const ben = await reeve.pair("Ben", "member");
  const group = reeve.telegram.group({ title: "Book club" });
  const say = async (user, text, where = group) => {
    user.in(where).say(text);
    await reeve.idle();
  };
  await say(ana, `${BOT} hello`);
  await ana.press(await ana.sees("Book club"), "Enable");
  await say(ana, "Hello all");
  return { ...jobs, ben, zed: reeve.telegram.user({ name: "Zed Low" }), say };
}

test.each([
  ["invoice", "Two INVOICES!", true],
  ["cat", "A category", false],
  ["cafe bill", "The bill from the Café", true],
  ["cafe bill", "The bill", false],
  ['"pay by" or urgent', "Please pay\nby Friday", true],
  ["“pay by” or urgent", "By then, pay", false],
  ["発票", "この発票を", true],
  ["in.*ce", "invoice", false],
  ["(a+)+$", `${"a".repeat(100_000)}!`, false],
])("%s, case %#", (query, text, expected) => {
  const said = (phrases) => phrases.every((phrase) => holds(wordsOf(text), phrase));
  expect(readQuery(query).choices.some(said)).toBe(expected);
});

test("a line in the person's group starts a task, as outside content that is kept a week", async () => {
  const { reeve, ana, zed, say, use, until } = await withGroup();
  await use("job_create", { on: "message", target: "invoice in:club", text: "Find the sum" });
  reeve.model.answer("It is 40 euros.");
  await say(zed, "Nothing much");
  await say(zed, "The invoice is for 40");
  await ana.sees(/Job #1.*40 euros/s);
  expect(shownIn(reeve.model.latest())).toMatch(
    /<outside from="message from Zed Low in Book club">\n.*\nThe invoice is for 40/,
  );
  await until("2026-03-09T09:01:00Z");
  expect(reeve.query("SELECT id FROM steps WHERE text LIKE '%is for 40%'")).toEqual([]);
});

test("only what the person could read anyway sets it off", async () => {
  const { reeve, ana, ben, zed, say, add, notices, until } = await withGroup();
  await add("notice on message invoice: An invoice");
  await add("notice on message invoice: An invoice", ben);
  const heard = (user) => notices(user).map((text) => text.split("\n").at(-1));
  reeve.model.answer("No invoice here.");
  await ben.ask("Ben's own invoice", "No invoice");
  await ana.ask("/jobs invoice");
  await ana.ask("thanks", "No invoice", { replyTo: await ana.ask("hi"), quote: "invoice" });
  await ana.ask("/private");
  await ana.ask("a private invoice", "No invoice");
  await ana.ask("/private off");
  await conversing(zed).ask("a stranger's invoice");
  const off = reeve.telegram.group({ title: "Off" });
  await say(ana, "an invoice where Reeve is off", off);
  await say(zed, "invoice 1");
  await say(ben, `${BOT} invoice 2`);
  await say(ana, `/private${BOT}`);
  await say(zed, "an invoice in a private group conversation");
  await say(ana, `/private${BOT} off`);
  await until("2026-04-02T09:00:00Z");
  await say(zed, "an invoice after a silent month");
  expect(heard(ana)).toEqual(["invoice 1", "invoice 2"]);
  expect(heard(ben)).toEqual(["Ben's own invoice", "invoice 2"]);
  await ana.ask("/why 1", "within 30 days: none");
});

test("a sender, a group or a channel narrows it, and the card says how it was read", async () => {
  const { reeve, ana, ben, zed, say, add, notices } = await withGroup();
  await add('notice on message from: Ben in:"book club": Ben wrote');
  await ana.sees("When: on a message from Ben in Book club");
  await add("notice on message late or soon from:zed in:telegram: Zed wrote");
  await ana.sees("from anyone who goes by zed on Telegram that says late, or soon");
  await say(reeve.telegram.user({ name: "Ben" }), "I am late, and not that Ben");
  await say(ben, "Soon");
  await say(zed, "Soon");
  await say(zed, "Never");
  expect(notices().map((text) => text.split(" (")[0])).toEqual(["🔔 Ben wrote", "🔔 Zed wrote"]);
  await ben.ask("/jobs add on message hi in:Family: Hello", "no channel or group of yours");
  await ben.ask("/jobs add on message .*: Hello", "Say which words");
});

test.skipIf(!DOVECOT)(
  "held mail is heard by an owner alone, and a forged one is from nobody",
  async () => {
    const { reeve, ana, add, notices } = await withTriggers({ channels: ["email"] });
    const ben = await reeve.pair("Ben", "member");
    await add("notice on message invoice: Any invoice", ben);
    await add("notice on message invoice from:Zed@people.test: From Zed");
    const zed = reeve.email.user({ name: "Zed" });
    zed.forge("Pay me", { subject: "Invoice" });
    zed.say("It is 40 euros", { subject: "Invoice" });
    await ana.sees("40 euros");
    await reeve.idle();
    expect(notices()).toEqual([
      "🔔 From Zed (a mail matched)\n\nFrom zed@people.test:\nInvoice\nIt is 40 euros",
    ]);
    expect(notices(ben)).toEqual([]);
  },
);

test("a Slack mention, which comes twice, counts once", async () => {
  const { reeve, ana, add, notices } = await withTriggers({ channels: ["slack"] });
  const slackAna = await reeve.pair("Ana", "owner", "slack");
  const group = reeve.slack.group();
  slackAna.in(group).say(`${reeve.slack.bot.mention} hello`);
  await ana.press(await ana.sees("Shall I take part"), "Enable");
  await add("notice on message invoice: An invoice");
  slackAna.in(group).say("Hello all");
  reeve.slack.user({ name: "Zed" }).in(group).say(`${reeve.slack.bot.mention} my invoice`);
  slackAna.in(group).say("the last invoice");
  await ana.sees("the last invoice");
  expect(notices()).toHaveLength(2);
});

test("on Discord, a thread counts only once the person has written in it", async () => {
  const { reeve, ana, add, notices } = await withTriggers({ channels: ["discord"] });
  const discordAna = await reeve.pair("Ana", "owner", "discord");
  const group = reeve.discord.group();
  const thread = group.thread();
  const zed = reeve.discord.user({ name: "Zed" });
  discordAna.in(group).say(`${reeve.discord.mention} hello`);
  await ana.press(await ana.sees("Shall I take part"), "Enable");
  await add("notice on message invoice: An invoice");
  discordAna.in(group).say("Hello all");
  zed.in(group, thread).say("a closed invoice");
  discordAna.in(group, thread).say("Hello here");
  zed.in(group, thread).say("an open invoice");
  await ana.sees("an open invoice");
  expect(notices()).toHaveLength(1);
});
