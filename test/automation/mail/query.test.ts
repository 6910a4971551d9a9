import { expect, test } from "vitest";
import { readAddresses } from "../../../automation/mail/letter.ts";
import { readQuery } from "../../../automation/mail/query.ts";

const NOW = Date.parse("2026-03-04T02:00:00Z");
const read = (text) => readQuery(text, NOW, "America/New_York");
const at = Date.parse;

test.each([
  ["", { conditions: [], wide: false }],
  ["my latest unread emails in the inbox", { conditions: [{ seen: false }], folder: "inbox" }],
  ["is:unread from: Bob", { conditions: [{ seen: false }, { from: "Bob" }], wide: true }],
  ["mail from “Bob Silva” about rent", { conditions: [{ from: "Bob Silva" }, { text: "rent" }] }],
  ['"unread" https://x.test/a', { conditions: [{ text: "unread" }, { text: "https://x.test/a" }] }],
  ["constructor 12:30", { conditions: [{ text: "constructor" }, { text: "12:30" }] }],
  ["from today", { since: at("2026-03-03T05:00Z"), before: at("2026-03-04T05:00Z") }],
  [
    "after:2026/02/01 before:2026-02-03",
    { since: at("2026-02-01T05:00Z"), before: at("2026-02-03T05:00Z") },
  ],
  ["mail from last week", { conditions: [], since: at("2026-02-25T02:00Z") }],
  ["from monday", { conditions: [], since: at("2026-03-02T05:00Z") }],
  ['"last week"', { conditions: [{ text: "last week" }], since: 0 }],
  [
    "unread invoice OR from:bob",
    { conditions: [{ seen: false }, { or: [{ text: "invoice" }, { from: "bob" }] }] },
  ],
  ["since friday", { since: at("2026-02-27T05:00Z") }],
  ["since thursday", { since: at("2026-02-26T05:00Z") }],
  ["newer_than:2d account:work", { since: at("2026-03-02T02:00Z"), account: "work" }],
])("the search %j", (text, wanted) => {
  expect(read(text)).toMatchObject(wanted);
});

test.each([
  ["since:01/02/2026", "Write a day as"],
  ["is:purple", "not something I can search by"],
  ["x ".repeat(13), "at most 12"],
])("the search %j is refused", (text, why) => {
  expect(() => read(text)).toThrow(why);
});

test.each(["08:00", "20:00"])("today's weekday means today, also at %s", (time) => {
  const { since } = readQuery("since:friday", at(`2026-03-06T${time}Z`), "UTC");
  expect(since).toBe(at("2026-03-06T00:00Z"));
});

test("recipients are read as people write them, and nothing else passes for one", () => {
  expect(readAddresses('"Silva, Bob" <Bob@X.test>; cy@x.test and mailto:di@x.test,')).toEqual([
    "bob@x.test",
    "cy@x.test",
    "di@x.test",
  ]);
  for (const written of ["Bob", "bob@x", "a@x.test <b@y.test>", "a@x.test\r\nBcc: b@y.test"])
    expect(() => readAddresses(written)).toThrow("must be an address");
});
