/** Everything that goes wrong besides a kill. A fault counts when Reeve has run into it. */
import { setTimeout as sleep } from "node:timers/promises";
import { isJob } from "./model.ts";

export const BUDGET = 100_000_000;
const RENEWED_AFTER = 1500;

const SENDS = { telegram: "sendMessage", discord: "createMessage", slack: "chat.postMessage" };
/** For each: its name in the chat stand-ins, and the stage and manner in SMTP. */
const SEND_FAULTS = {
  "429, or SMTP's 451": ["rate-limit", "from", 451],
  "Send dropped before it was accepted": ["drop", "data", "drop"],
  "Send dropped after it was accepted": ["accept-drop", "accepted", "drop"],
};
const MODEL_FAULTS = {
  "Model: 429": { status: 429, retryAfter: 1 },
  "Model: 500": { status: 500 },
  "Model: dropped stream": { fault: "dropped", text: "Well" },
  "Model: request rejected": { status: 400 },
};

/**
 * `secrets` stores a renewed credential, and `life()` is the number of the running process. The
 * model's key expires only with `modelKey`, since Reeve then waits a minute before it asks again.
 */
export function createFaults({ world, secrets, life, modelKey }) {
  const { telegram, discord, slack, email, model } = world;
  const faults = [];
  const forModel = [];
  const add = (name, where, arm, fired) => faults.push({ name, where, arm, fired });
  const counted = (name, where, arm) => {
    let times = 0;
    add(
      name,
      where,
      () => arm(() => times++),
      () => times,
    );
  };

  for (const [name, [kind, stage, how]] of Object.entries(SEND_FAULTS)) {
    for (const [channel, method] of Object.entries(SENDS)) {
      const met = () => world[channel].calls.filter(({ fault }) => fault === kind).length;
      add(name, channel, () => world[channel].fail(method, kind), met);
    }
    let armed = 0;
    const arm = () => {
      armed++;
      email.fail(stage, how);
    };
    add(
      name,
      "email",
      arm,
      () => armed - email.smtp.failures.filter((it) => it.stage === stage).length,
    );
  }

  /** Whether Reeve is listening there, and how to cut it off. */
  const lines = {
    discord: [discord.gateway.isConnected, () => discord.gateway.drop()],
    slack: [() => slack.connections() > 0, slack.drop],
    email: [email.isWatched, email.imap.drop],
  };
  for (const [channel, [isUp, cut]] of Object.entries(lines)) {
    counted("Receiving connection cut", channel, async (fire) => {
      await until(isUp);
      cut();
      fire();
    });
  }
  add(
    "Receiving connection cut",
    "telegram",
    () => telegram.fail("getUpdates", "bad-gateway"),
    () => telegram.callsTo("getUpdates").filter(({ fault }) => fault).length,
  );

  /** `revoke` returns the new credential, and `refusals` counts how often the old one was tried. */
  function expiring(where, revoke, refusals) {
    let renewed = Promise.resolve();
    counted("Credential expired, then renewed", where, (fire) => {
      renewed = renewed.then(async () => {
        const before = refusals();
        const fresh = revoke();
        await until(() => refusals() > before);
        fire();
        await sleep(RENEWED_AFTER);
        secrets.set(where, fresh);
      });
    });
  }
  const unauthorized = ({ calls }) => calls.filter(({ status }) => status === 401).length;
  let issued = 0;
  const issue = (name) => `${name}-renewed-${++issued}`;
  expiring("telegram", telegram.revoke, () => unauthorized(telegram));
  expiring(
    "discord",
    () => {
      const token = issue(discord.token);
      discord.configure({ token });
      discord.gateway.drop(4004);
      return token;
    },
    () => unauthorized(discord),
  );
  expiring(
    "slack",
    () => {
      slack.revoke("bot");
      return slack.tokens.bot;
    },
    () => slack.calls.filter(({ answer }) => answer?.error === "token_revoked").length,
  );
  expiring(
    "email",
    () => {
      const token = issue("refresh");
      email.tokens.revokeAccess();
      email.tokens.refreshTokens.clear();
      email.tokens.refreshTokens.add(token);
      email.imap.drop();
      return token;
    },
    () => email.tokens.refused.length,
  );
  if (modelKey)
    expiring(
      "model",
      () => (model.key = issue("model-key")),
      () => model.refusals.filter((reason) => reason.includes("API key")).length,
    );

  for (const [name, failure] of Object.entries(MODEL_FAULTS)) {
    counted(name, "model", (fire) => forModel.push({ failure, fire }));
  }

  // One answer costs a day's budget. If a kill keeps that from being booked, the next one does.
  const budget = { wanted: 0, cards: 0, spentIn: undefined };
  add(
    "Budget exhausted, then raised",
    "model",
    () => budget.wanted++,
    () => budget.cards,
  );

  let stopped = false;
  async function until(isTrue) {
    while (!isTrue()) await (stopped ? new Promise(() => {}) : sleep(20));
  }

  return {
    all: faults,
    stop() {
      stopped = true;
    },
    budgetRaised() {
      budget.cards++;
      budget.spentIn = undefined;
    },
    /** What the model server makes of an answer. */
    spoil(answer, messages) {
      const [next] = forModel;
      // `/retry` begins a chat turn anew, so only one that has not acted yet is rejected.
      const isFresh = answer.calls && !isJob(messages.at(-1).content);
      if (next && (next.failure.status !== 400 || isFresh)) {
        forModel.shift().fire();
        return next.failure;
      }
      if (budget.cards >= budget.wanted || budget.spentIn === life()) return answer;
      budget.spentIn = life();
      return { ...answer, usage: { input: BUDGET, output: 1 } };
    },
  };
}
