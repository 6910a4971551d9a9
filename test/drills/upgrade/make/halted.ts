/** Two small homes, for the states that would stop the household's work: a halt, and a restore. */
import { onTestFinished } from "vitest";
import { exampleProfile, startChatPage } from "../../../../fixtures/chat-page.ts";
import { CHROMIUM } from "../../../../fixtures/chromium.ts";
import { STAND_IN_MODEL } from "../../../../fixtures/model-server.ts";
import { call, inTurn, never } from "../../../../fixtures/world.ts";
import { startMaking } from "./maker.ts";

async function onAChatPage({ reeve, ana, stored }) {
  const page = await startChatPage();
  onTestFinished(() => page.close());
  const profile = { ...exampleProfile(`${page.url}/`), local: true };
  const models = [{ name: "parlour", provider: "web", profile }];
  await reeve.restart(() =>
    reeve.configure({ browser: { program: CHROMIUM, sandbox: false }, models }),
  );
  ana.say("Hello, page");
  await stored("page_threads");
  await ana.ask("/stop", /./);
  await reeve.idle();
}

/** It is halted, over its budget, and was cut off in the middle of an import. */
export async function halted() {
  const making = await startMaking({ chores: (own) => own });
  const { reeve, ana, use, stored, promise } = making;
  await onAChatPage(making);
  reeve.model.models[0] = { name: STAND_IN_MODEL, context: 8192 };
  const models = [{ model: STAND_IN_MODEL, url: reeve.model.url, price: 1 }];
  await reeve.restart(() => reeve.configure({ models }));
  await use("job_create", { when: "every day at 7:30am", text: "Read the local news" });
  reeve.model.answer("Noted.");
  while (reeve.query("SELECT 1 FROM summaries").length === 0) {
    await ana.ask("The tide tables, once more. ".repeat(200), "Noted.");
  }

  const ben = await making.join("Ben");
  await ana.ask("/usage raise", /./);
  await ana.ask("/usage allow Ben 1000", "Ben");
  await ben.ask("How is the tide?", "Noted.");
  ben.say("And tomorrow?");
  await stored("runs WHERE waiting_for = 'budget'");
  await ana.sees("has run out");
  reeve.model.answer(inTurn(call("message_send", { to: "Ben", text: "High tide is at noon." })));
  const card = await ana.ask("Tell Ben of the tide", "Send this to Ben?");
  reeve.model.answer(never);
  await ana.ask("/jobs run 1", "Started");
  await reeve.operations().halt();
  ana.press(card, "Allow once");
  await stored("steps WHERE detail ->> 'state' = 'approved'");
  await stored("runs WHERE waiting_for = 'halt'");
  await reeve.delivered();
  await reeve.telegram.close();
  await stored("channel_outages", 1000);

  const line = {
    id: "1",
    conversation: "old",
    speaker: "Ana",
    text: "An old line",
    at: "2025-01-01T10:00:00Z",
  };
  const lines = Array.from({ length: 101 }, (_, id) => JSON.stringify({ ...line, id: String(id) }));
  const pieces = [Buffer.from(lines.join("\n")).toString("base64")];
  promise(ana, { says: "/status" }, "Halted");
  promise(ana, { says: "/resume" });
  promise(ana, { says: "/usage allow Ben none" }, "Ben");
  promise(ben, {}, "I went on.");
  promise(ben, {}, "High tide is at noon.");
  let files;
  await reeve.operations().importMemory(undefined, async ({ progress }) => {
    if (progress === undefined) return pieces.pop();
    if (reeve.query("SELECT 1 FROM arrivals").length > 0) files ??= making.packed();
  });
  return files;
}

/** It has just been restored from a backup, and not started since. */
export async function restored() {
  const making = await startMaking({ channels: ["email"] });
  const { reeve, ana, lists, promise, restoreBackup, packed } = making;
  await ana.ask("/remember I take my coffee black", "Remembered");
  await ana.ask("remind me every weekday at 8 to stretch", "Set reminder");
  promise(ana, {}, "I was restored from a backup");
  await lists(ana, "/memory", "coffee black");
  await lists(ana, "/jobs", "stretch");
  await reeve.idle();
  let files;
  await reeve.restart(async () => {
    await restoreBackup();
    files = packed();
  });
  return files;
}
