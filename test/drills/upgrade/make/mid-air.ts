/** The last minutes of the household's home, in which nothing is allowed to finish. */
import { onTestFinished } from "vitest";
import { MINUTE } from "../../../../core/clock.ts";
import { BOT } from "../../../../fixtures/household.ts";
import { serve } from "../../../../fixtures/loopback.ts";
import { call, inTurn, never } from "../../../../fixtures/world.ts";
import { halfAnAnswer, isFor } from "./maker.ts";

export async function unfinished(making, { ben, kim, gus, family }, { speech, calendar }) {
  const { reeve, ana, allowed, promise, promisePress, stored } = making;
  const plays = (...answers) => reeve.model.answer(inTurn(...answers));
  await ana.ask("remind me in 5 minutes to take the bread out", "Set reminder");
  await allowed(ana, "/jobs add every Friday at 9: /workflow run bread", "✓ Set");
  await ana.ask(`/jobs run ${reeve.query("SELECT max(id) AS id FROM jobs")[0].id}`, /./);
  await stored("due WHERE kind = 'workflow wait'");

  await kim.ask("/remember My old bicycle is red", "Remembered");
  await kim.ask("/voice confirm on", /./);
  const heard = await kim.ask("", "Buy milk", { files: [speech.record("Buy milk")] });

  const toBen = call("message_send", { to: "Ben", text: "Dinner is at eight." });
  plays({ calls: [...toBen.calls, ...call("file_list", {}).calls] });
  const card = await ana.ask("Tell Ben that dinner is at eight", "Send this to Ben?");
  plays(call("ask", { question: "Which day?", options: ["Monday", "Friday"] }));
  const question = await ben.ask("Book me a haircut", "Which day?");
  await ben.ask("/quiet 00:00-23:59", /./);
  await ana.ask("/people approver Ana for Ben", /./);

  plays(call("memory_forget", { what: "old bicycle" }), () => ({ stream: halfAnAnswer() }));
  kim.press(await kim.ask("Forget my old bicycle", "Forget for good?"), "Allow once");
  await stored("replies_to_bar");
  await stored("previews", 50);

  // From here on the clock stands still.
  plays(
    call("mail_send", { to: "landlord@people.test", subject: "Rent", body: "Paid." }),
    "Mailed.",
  );
  await ana.choose(await ana.ask("Mail the landlord", "Paid."), "Allow once", "Mailed.");
  await stored("mail_tidying");

  calendar.intercept = ({ method }) => method === "PUT" && never();
  plays(call("calendar_create", { title: "Choir", when: "21 March at 7pm" }));
  ana.press(await ana.ask("Put the choir in my calendar", /Choir.*20/s), "Allow once");
  await stored("steps WHERE detail ->> 'state' = 'started'");

  reeve.model.answer(never);
  ana.in(family).say(`${BOT} what shall we cook?`);
  kim.in(family).say(`${BOT} and for pudding?`);
  await stored("runs WHERE state = 'queued'");
  await ana.ask("/jobs run 6", /./);
  await ana.ask("/jobs pause 6", /./);
  await ana.ask("/jobs run 5", /./);

  reeve.telegram.fail("sendMessage", "rate-limit", { when: isFor(gus), retryAfter: 60 });
  const toGus = (answer) => (request) =>
    JSON.stringify(request.messages).includes("Are you there?") ? answer : never();
  reeve.model.answer(toGus("This reply had not gone out."));
  gus.say("Are you there?");
  await stored(
    "outbox WHERE state = 'pending' AND letter LIKE '%had not gone out%' AND fault NOT NULL",
  );
  reeve.model.answer(toGus({ status: 503 }));
  gus.say("And now?");
  await stored("outages");

  reeve.telegram.fail("editMessageText", "server-error", { when: isFor(kim) });
  kim.press(heard, "Edit");
  await stored("outbox WHERE letter ->> 'kind' = 'seal' AND fault NOT NULL");
  speech.before = never;
  ben.say("", { files: [speech.record("Still being heard")] });
  await stored("voice_queue");
  const slow = await serve(never);
  onTestFinished(() => slow.close());
  ana.say(`/note ${slow.url}/long`);
  await stored("note_fetches");

  promise(kim, {}, "I went on.");
  promise(ana, {}, "Outcome unknown");
  promisePress(ana, card, "Allow once", "✓ Sent");
  promisePress(ben, question, "Friday", "I went on.");
  promise(gus, { waits: 5 * MINUTE }, "This reply had not gone out.");
  promise(gus, {}, "I went on.");
  promise(ana, {}, "take the bread out");
  promise(ana, { waits: 120 * MINUTE }, "The dough has risen.");
}
