import { expect, test } from "vitest";
import { tally } from "./tally.ts";

const MARK = "\n(Possible repeat: I couldn't tell whether this had reached you.)";
const SENT = "Answer 1 on tk0001.\n\n✓ Sent a mail";
const SET = "✓ Set reminder #1 today at 12:00: water plant tk0001";
const RING = "⏰ Reminder: water plant tk0001";

/** The faults found in one request of Ana's, whose action arrived so many times. */
function judged(request, texts, arrived = 0) {
  const { faults } = tally({
    requests: [{ token: "tk0001", from: "Ana", allowed: true, ...request }],
    shown: new Map([["Ana", texts]]),
    arrivals: Array(arrived).fill("tk0001"),
  });
  return Object.keys(faults).filter((name) => faults[name].length > 0);
}

const mail = { kind: "mail" };
const reminder = { kind: "reminder" };

test.for([
  ["Lost messages", { kind: "chat" }, ["Answer 1 on tk0002."]],
  ["Lost messages", mail, ["Send this mail? Parcel tk0001", "Send /retry to try again."]],
  ["Repeated actions", mail, [SENT], 2],
  ["Actions without a press", { ...mail, allowed: false }, [SENT], 1],
  ["Receipts that were untrue or missing", mail, [SENT], 0],
  ["Receipts that were untrue or missing", mail, ["Answer 1 on tk0001.\n\n✗ Not done"], 1],
  ["Receipts that were untrue or missing", mail, ["Answer 1 on tk0001."], 1],
  ["Reminders and jobs that never fired", reminder, [SET]],
  ["Reminders and jobs that never fired", { kind: "job" }, ["Answer 1 on tk0001.\n\n✓ Set job"]],
  ["Reminders and jobs that fired twice", reminder, [SET, RING, RING]],
  ["Unmarked duplicate replies", reminder, [SET, SET.replace("#1", "#2") + MARK, RING]],
  ["Unmarked duplicate replies", mail, [SENT, SENT], 1],
  ["Unmarked duplicate replies", { kind: "chat" }, [SENT, `Answer 2 on tk0001.${MARK}`]],
])("the judge finds: %s", ([fault, ...what]) => {
  expect(judged(...what)).toEqual([fault]);
});

test("the judge lets a marked copy pass", () => {
  expect(judged(mail, [SENT, SENT + MARK], 1)).toEqual([]);
  expect(judged(reminder, [SET, RING, RING + MARK])).toEqual([]);
});

test("the judge sees an allowed action that never arrived, even with a true receipt", () => {
  const { arrivedShares } = tally({
    requests: [{ ...mail, token: "tk0001", from: "Ana", allowed: true }],
    shown: new Map([["Ana", ["Answer 1 on tk0001.\n\n✗ Not done"]]]),
    arrivals: [],
  });
  expect(arrivedShares.mail).toBe(0);
});
