/** Reeve as a process of its own on all four channels, and people who are paired with it. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, onTestFinished } from "vitest";
import { openHome } from "../../../core/home.ts";
import { connectLocal } from "../../../core/local-socket.ts";
import { Secrets } from "../../../core/secrets.ts";
import { STAND_IN_MODEL } from "../../../fixtures/model-server.ts";
import { launch } from "../../../fixtures/reeve-process.ts";
import { conversing } from "../../../fixtures/running-reeve.ts";
import { createWorld } from "../../../fixtures/world.ts";
import { BUDGET } from "./faults.ts";
import { LEDGER, OUTSIDER, tokensIn } from "./requests.ts";

export const CHANNELS = ["telegram", "discord", "slack", "email"];
const NAMES =
  `Ana Ben Cai Dev Eva Fay Gus Hal Ida Jon Kim Lea Max Nia Oto Pia Quy Rex Sam Tia Uma Vic
  Wes Xan`.split(/\s+/);
const WORK_LEFT = `SELECT 1 FROM runs WHERE ended_at IS NULL
  UNION SELECT 1 FROM outbox WHERE state = 'pending'`;

/** A zone in which it is about noon, so that no new day renews the budget. */
function noonZone() {
  const behind = new Date().getUTCHours() - 12;
  return `Etc/GMT${behind < 0 ? "" : "+"}${behind}`;
}

function configFor({ model, telegram, discord, slack, email }) {
  const endpoint = { provider: "openai", model: STAND_IN_MODEL, url: `${model.url}/v1` };
  const oauth = { ...email.settings.oauth, refreshToken: "secret:email" };
  return {
    timezone: noonZone(),
    models: [{ name: "paid", ...endpoint, key: "secret:model", context: 32_768, paid: true }],
    budget: { tokens: BUDGET },
    channels: {
      telegram: { ...telegram.settings, token: "secret:telegram" },
      discord: { ...discord.settings, token: "secret:discord" },
      slack: { ...slack.settings, botToken: "secret:slack" },
      email: { ...email.settings, oauth },
    },
  };
}

export async function openHousehold(size) {
  const channels = CHANNELS.slice(1);
  const world = await createWorld({ config: configFor, channels, mail: { oauth: true } });
  const { telegram, discord, slack, email, model } = world;
  const home = openHome(world.env);
  const secrets = new Secrets(home, world.env);
  model.key = "stand-in-model-key";
  secrets.set("model", model.key);
  secrets.set("telegram", telegram.token);
  secrets.set("discord", discord.token);
  secrets.set("slack", slack.tokens.bot);
  secrets.set("email", email.env.MAIL_REFRESH_TOKEN);

  let running = launch(world.env, "start");
  onTestFinished(async () => {
    await running.kill();
    await world.close();
  });
  const ask = async (...request) => (await connectLocal(home)).request(...request);
  const hasStarted = () => running.output.includes("Reeve is running");
  const patient = { timeout: 120_000 };
  await expect.poll(() => hasStarted() || running.errors, patient).toBe(true);
  const down = async () => (await ask("report")).channels.filter(({ state }) => state !== "up");
  await expect.poll(down, patient).toEqual([]);

  const members = [];
  for (const [index, name] of NAMES.slice(0, size).entries()) {
    const channel = CHANNELS[index % CHANNELS.length];
    const user = world[channel].user({ name });
    const { code } = await ask("pair", { name, role: index === 0 ? "owner" : "member" });
    await conversing(user).ask(code, "paired");
    members.push({ user, channel });
  }

  const ledgerOf = ({ name }) => join(world.home, "workspace", name.toLowerCase(), LEDGER);
  return {
    world,
    secrets,
    members,
    hasStarted,
    process: () => running,
    /** Whether no run and no send is left. */
    isIdle() {
      const database = new Database(join(world.home, "reeve.db"), { readonly: true });
      const work = database.prepare(WORK_LEFT).get();
      database.close();
      return !work;
    },
    start() {
      running = launch(world.env, "start");
    },
    /** The token of every action that has reached its end, as often as it has. */
    arrivals() {
      const users = members.map(({ user }) => user);
      const mails = email.sent().filter(({ recipients }) => recipients.includes(OUTSIDER));
      const passedOn = users
        .flatMap((user) => user.messages())
        .filter(({ text }) => /From \w+:\s+Parcel/.test(text));
      const files = users.map(ledgerOf).filter(existsSync);
      return [
        ...[...mails, ...passedOn].map(({ text, plain }) => plain ?? text),
        ...files.map((file) => readFileSync(file, "utf8")),
      ].flatMap(tokensIn);
    },
  };
}
