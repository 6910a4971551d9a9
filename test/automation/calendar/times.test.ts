import { expect, it } from "vitest";
import { MINUTE } from "../../../core/clock.ts";
import { moment } from "../../../core/words.ts";
import { eventTimes } from "../../../jobs/time/event-times.ts";

/** A Monday. */
const present = { now: Date.parse("2026-03-02T09:00Z"), zone: "Europe/Lisbon" };
const shown = (...times) =>
  times
    .filter(Boolean)
    .map((at) => moment(at, present.zone).replace(/^\w+ | 2026,| 00:00/g, ""))
    .join(" > ");
const slot = (words, old?) => {
  const { start, end } = eventTimes.slot(words, present, old);
  return shown(start, end);
};

it.each([
  ["Friday 2-4pm", "6 Mar 14:00 > 6 Mar 16:00"],
  ["2-4pm tomorrow", "3 Mar 14:00 > 3 Mar 16:00"],
  ["tomorrow 10 to 11", "3 Mar 10:00 > 3 Mar 11:00"],
  ["tomorrow from 9 to 5", "3 Mar 09:00 > 3 Mar 17:00"],
  ["friday 10-1am", "6 Mar 22:00 > 7 Mar 01:00"],
  ["2026-03-05 09:00-10:00", "5 Mar 09:00 > 5 Mar 10:00"],
  ["2026-03-05T09:30:00-05:00", "5 Mar 14:30"],
  ["friday 6pm to sunday 4pm", "6 Mar 18:00 > 8 Mar 16:00"],
  ["tomorrow 3pm for 2 hours", "3 Mar 15:00 > 3 Mar 17:00"],
  ["March 28-30", "28 Mar > 31 Mar"],
  ["this weekend", "7 Mar > 9 Mar"],
  ["monday 8am", "9 Mar 08:00"],
  ["yesterday 3pm", "1 Mar 15:00"],
])("an event at %s", (words, expected) => expect(slot(words)).toBe(expected));

it.each([
  ["4", "10 Mar 16:00"],
  ["Thursday", "12 Mar 15:00"],
  ["tomorrow", "3 Mar 15:00"],
  ["30 minutes earlier", "10 Mar 14:30"],
  ["3 weeks later", "31 Mar 15:00"],
  ["all day", "10 Mar"],
])("one on 10 March at 15:00 is moved to %s", (words, expected) => {
  expect(slot(words, { start: Date.parse("2026-03-10T15:00Z"), allDay: false })).toBe(expected);
});

it.each([
  ["03/04", "may be Fri 3 Apr 2026 or Wed 4 Mar 2026"],
  ["30 Feb", "There is no 30 February"],
  ["every Monday at 9", "how it repeats in `repeat`"],
  ["2026-03-05 to 2026-03-01", "ends before it begins"],
  ["in 999999999 days", "100 years"],
  ["soon", "Write it like"],
])("%s is answered with the fix", (words, fix) => expect(() => slot(words)).toThrow(fix));

it.each([
  ["next week", "9 Mar > 16 Mar"],
  ["February", "1 Feb > 1 Mar"],
  ["next 10 days", "2 Mar > 12 Mar"],
  ["past week", "23 Feb > 3 Mar"],
  ["in 3 days", "5 Mar > 6 Mar"],
  ["Friday afternoon", "6 Mar 12:00 > 6 Mar 18:00"],
  ["25 Feb to 5 March", "25 Feb > 6 Mar"],
])("the period %s", (words, expected) => {
  expect(shown(...eventTimes.period(words, present))).toBe(expected);
});

it.each([
  ["weekdays", "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR", ""],
  ["monthly, 6 times", "FREQ=MONTHLY;COUNT=6", ""],
  ["every Mon and Thu for 6 weeks", "FREQ=WEEKLY;BYDAY=MO,TH", "13 Apr"],
  ["last Friday of the month until June", "FREQ=MONTHLY;BYDAY=-1FR", "1 Jul"],
  ["every 3 months on the last day", "FREQ=MONTHLY;INTERVAL=3;BYMONTHDAY=-1", ""],
  ["RRULE:FREQ=YEARLY", "FREQ=YEARLY", ""],
])("the repeat %s", (words, ...expected) => {
  const { rule, ends } = eventTimes.repeat(words, present);
  expect([rule, shown(ends)]).toEqual(expected);
});

it.each(["90", "1h30", "1:30", "PT90M", "an hour and a half"])("the length %s", (words) => {
  expect(eventTimes.length(words)).toEqual({ days: 0, exact: 90 * MINUTE });
});
