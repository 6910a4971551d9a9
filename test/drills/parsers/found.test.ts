/** Inputs that once broke a reader, which a short run of the properties may not come upon. */
import { expect, test } from "vitest";
import { describeCalendarFile } from "../../../automation/calendar/file.ts";
import { splitAnswer } from "../../../brain/models/answer-text.ts";
import { hostWithPort } from "../../../core/config-values.ts";
import { safeName } from "../../../core/file-kinds.ts";
import { normalizeAddress } from "../../../core/mail/address.ts";
import { htmlText } from "../../../core/mail/html-text.ts";
import { Problem } from "../../../core/problem.ts";
import { vcalendar, vevent } from "../../../fixtures/ics.ts";
import { eventTimes } from "../../../jobs/time/event-times.ts";
import { splitWhen } from "../../../jobs/time/split.ts";
import { readTitle } from "../../../memory/notes/names.ts";
import { linksIn } from "../../../memory/notes/page.ts";
import { termsOf } from "../../../memory/search/terms.ts";
import { readSkill } from "../../../memory/skills/skill.ts";

const present = { now: Date.UTC(2026), zone: "UTC" };

test("what can't be meant is refused with a reason", () => {
  expect(() => eventTimes.period("in 275761 years tomorrow", present)).toThrow(Problem);
  expect(() => readSkill("---\nname: { toString: 1 }\n---\nDo it.", "a")).toThrow(Problem);
  expect(normalizeAddress("ana@example..")).toBeUndefined();
  expect(hostWithPort.safeParse("fe80::1%eth0").success).toBe(false);
});

// Node 20's `URL.canParse` misreads Latin-1 text once its caller is optimised, so Reeve uses `URL.parse`.
test("a host with an accent is accepted however often it is checked", () => {
  const checks = Array.from({ length: 10_000 }, () => hostWithPort.safeParse("café.local").success);
  expect(checks).not.toContain(false);
});

test("a link finds a page whose name holds code", () => {
  expect(linksIn("[[Using `git`]] and `[[not this]]`")).toEqual(["Using `git`"]);
});

test("the full stop of an unspaced script is no search term", () => {
  expect(termsOf("ក។ខ")).toEqual(["ក", "ខ"]);
});

test("a fence of any length is read", () => {
  const text = "`".repeat(50_000);
  expect(splitAnswer(text, { isTool: () => false, tools: [], state: "whole" }).text).toBe(text);
});

// A pattern that backtracks over these runs would hang the test.
test("a long run of one character stalls no reader", () => {
  const run = (character) => character.repeat(500_000);
  expect(htmlText(`<p style="opacity:${run("0")}1">Hello`).text.trim()).toContain("Hello");
  expect(safeName(`a${run(".")}b`)).toMatch(/^a\.+b$/);
  expect(readTitle(`[[${run("a")}`).shared).toBe(false);
  expect(splitWhen(`call ${run("0")}`).when).toBe("");
  expect(() => eventTimes.repeat(`${"A=AAAAAAAA".repeat(19)}!`, present)).toThrow(Problem);
  const events = Array.from({ length: 200 }, (_, at) => vevent(`E${at}`, `:${"T".repeat(39_000)}`));
  expect(() => describeCalendarFile(vcalendar(...events), "UTC")).toThrow("no real date");
});
