/** The end of the killed home. After one more start the clock stands still, so no due time is served. */
import { vi } from "vitest";
import { Handover } from "../../../../admin/api/handover.ts";
import { HOUR, MINUTE } from "../../../../core/clock.ts";
import { call, inTurn, never, shownIn } from "../../../../fixtures/world.ts";
import { halfAnAnswer, isFor } from "./maker.ts";

const OFF_FOR = HOUR + MINUTE;

/** Every other run is left waiting for the model. */
function answerOnly({ model }, words, answer) {
  model.answer((request) => (shownIn(request).includes(words) ? answer(request) : never()));
}

/** Telegram holds up one preview, and the removal of another, until after the last start. */
async function previews({ reeve, stored }, { gus, zoe }) {
  const holdUp = (method, user) =>
    reeve.telegram.fail(method, "rate-limit", { when: isFor(user), retryAfter: 2 * 3600 });
  answerOnly(reeve, "Tell me a long", () => ({ stream: halfAnAnswer() }));
  zoe.say("Tell me a long story");
  await stored("previews", 100);
  holdUp("deleteMessage", zoe);
  zoe.say("/stop");
  await stored("outbox WHERE kind = 'retract' AND fault NOT NULL");
  holdUp("sendMessage", gus);
  gus.say("Tell me a longer one");
  await stored("outbox WHERE kind = 'preview' AND fault NOT NULL", 100);
}

/** Three workers work, the fourth waits its turn, the job waits for all, and its next run for it. */
async function delegating({ reeve, stored }, user) {
  const calls = ["north", "south", "east", "west"].flatMap(
    (side) => call("delegate", { brief: `Look ${side}`, tools: ["file_list"] }).calls,
  );
  answerOnly(reeve, "Survey the field", inTurn({ calls }, never));
  const [{ id }] = reeve.query("SELECT max(id) AS id FROM jobs");
  await user.ask(`/jobs run ${id}`, "Started");
  await stored("runs WHERE waiting_for = 'tasks'");
  await stored("runs WHERE waiting_for = 'turn'");
  await user.ask(`/jobs run ${id}`, /./);
  await stored("occurrences WHERE outcome = 'queued'");
}

/** An answer is unclaimed only from the end of its run until it has been written to the client. */
async function answeringAClient({ reeve, packed }) {
  const { token } = await reeve.operations().createToken({ name: "editor" });
  const { origin } = new URL((await reeve.operations().signInLink()).url);
  answerOnly(reeve, "Any news?", () => "No client took this.");
  const files = new Promise((resolve) => {
    vi.spyOn(Handover.prototype, "taken").mockImplementationOnce(() => resolve(packed()));
  });
  await fetch(`${origin}/v1/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: JSON.stringify({ model: "reeve", messages: [{ role: "user", content: "Any news?" }] }),
  });
  return files;
}

export async function lastSecond(making, people) {
  const { reeve, ana, use, stored, upload, promise, promiseRead } = making;
  const { kim, eve, gus, zoe, ivo } = people;
  const survey = {
    when: "every Sunday at 10",
    text: "Survey the field",
    tools: ["delegate", "file_list"],
  };
  await use("job_create", survey, { user: eve });
  await delegating(making, eve);
  await previews(making, people);
  reeve.telegram.fail("sendMessage", "accept-drop", { when: isFor(ivo), times: 2 });
  ivo.say("/todo");
  await stored("outbox WHERE unsure = 2 AND failures = 2", 100);

  reeve.model.answer(never);
  await reeve.restart(() => reeve.clock.jump(reeve.clock.now() + OFF_FOR));
  await stored("due WHERE kind = 'missed jobs'");
  await stored("due WHERE kind = 'unconfirmed'");
  await stored("runs WHERE waiting_for = 'turn'");
  await kim.ask("/voice both", /./);
  await stored("due WHERE kind = 'speech'");
  await kim.ask("/voice text", /./);
  await ana.ask("/admin", "http");
  await ana.ask("/workflow run going", /./);
  await stored("due WHERE kind = 'workflow progress'");

  answerOnly(reeve, "soon erased", () => "Noted.");
  await ivo.ask("This is soon erased", "Noted.");
  ivo.press(await ivo.ask("/conversations delete this", /for good|Delete/), "Delete for good");
  await stored("due WHERE kind = 'erased message'");

  const pages = ["The first page", "The second page"];
  ivo.say("Compare these", { files: pages.map((text) => upload({ text })) });
  await reeve.received();
  await stored("runs WHERE waiting_for = 'album'");

  promise(eve, {}, "Survey the field", "Task #4 finished");
  promise(eve, { times: 2 }, "Survey the field", "I went on.");
  promise(ivo, { waits: HOUR }, "I went on.");
  promiseRead("Compare these", ...pages);
  promise(ivo, {}, "The connection broke twice");
  promise(eve, {}, "I missed 1 job");
  promise(gus, {}, "I went on.");
  promise(zoe, {}, "Stopped");
  promise(ana, {}, "The tea has drawn.");
  promise(ana, {}, "From your request through editor", "No client took this.");
  return answeringAClient(making);
}
