import fc from "fast-check";
import { expect, test } from "vitest";
import { describeQuietHours, parseQuietHours } from "../../../brain/trust/quiet-hours.ts";
import { DAY, HOUR, MINUTE } from "../../../core/clock.ts";
import { cronFault } from "../../../jobs/time/cron.ts";
import { field } from "../../../jobs/time/cron-fields.ts";
import { describe, describeMoment } from "../../../jobs/time/describe.ts";
import { eventTimes } from "../../../jobs/time/event-times.ts";
import { nextAfter } from "../../../jobs/time/next.ts";
import { readWhen } from "../../../jobs/time/read.ts";
import { reminderIn } from "../../../jobs/time/request.ts";
import { splitWhen } from "../../../jobs/time/split.ts";
import { readTime } from "../../../memory/archive/dates.ts";
import { periodsIn } from "../../../memory/search/period.ts";
import { always, outcomeOf } from "./property.ts";
import { damaged, joined, oneOf, words } from "./texts.ts";

const between = (min, max) => fc.noBias(fc.integer({ min, max }));
const minute = between(Date.UTC(2026) / MINUTE, Date.UTC(2032) / MINUTE).map((at) => at * MINUTE);
const zone = oneOf("UTC", "Europe/Lisbon", "America/Santiago", "Australia/Lord_Howe");
const present = fc.record({ now: minute, zone });
const two = (number) => String(number).padStart(2, "0");

const NUMBERS = [
  0,
  1,
  2,
  5,
  12,
  13,
  24,
  29,
  31,
  60,
  99,
  366,
  2027,
  9999,
  275761,
  "1.5",
  "9".repeat(22),
];
const FORMS =
  `in # minutes|in # hours|in # days|in # months|in # years|# weeks|# days ago|at #|#:#|#pm
  |#/#|#-#-#|#-#|# March|February # #|the #th|every # minutes|every # days|every # months|every # years
  |every #th Friday|from # to #|UTC+#|# # # * *|*/# * * * *|# times|for # days|until|to|and|starting
  |next|last|this|week|year|#|tomorrow|Friday|weekend|evening|every|daily|except Sunday`.split(
    /\s*\|/,
  );
const piece = fc
  .tuple(oneOf(...FORMS), fc.infiniteStream(oneOf(...NUMBERS)))
  .map(([form, numbers]) => form.replaceAll("#", () => numbers.next().value));
const jumble = fc.oneof(piece, joined(piece, " ", 3), damaged(joined(piece, " ", 3)));

test(
  "a span is read as that long from now",
  always(
    present,
    between(1, 500),
    oneOf(["minutes", MINUTE], ["min", MINUTE], ["hours", HOUR], ["h", HOUR]),
    (here, amount, [unit, length]) => {
      const at = here.now + amount * length;
      expect(readWhen(`in ${amount} ${unit}`, here)).toEqual({ schedule: { kind: "once", at } });
      expect(eventTimes.period(`next ${amount} ${unit}`, here)).toEqual([here.now, at]);
    },
  ),
);

test(
  "a moment as Reeve words it reads back as that moment",
  always(present, between(2, 900_000), (here, ahead) => {
    const worded = describeMoment(here.now + ahead * MINUTE, here);
    const { schedule, options } = readWhen(worded, here);
    // An hour that the clocks repeat has two readings with the same words.
    if (options) expect(options).toHaveLength(2);
    else expect(describeMoment(schedule.at, here)).toBe(worded);
  }),
);

const some = (min, max) => fc.uniqueArray(between(min, max), { minLength: 1, maxLength: 5 });

test(
  "a cron line fires when a search of the calendar says that it should",
  always(
    minute,
    some(0, 59),
    some(0, 23),
    fc.option(some(1, 28)),
    fc.option(some(1, 12)),
    some(0, 6),
    (now, minutes, hours, dates, months, weekdays) => {
      const cron = [minutes, hours, dates, months, dates ? null : weekdays].map(field).join(" ");
      const fits = (day) =>
        (months?.includes(day.getUTCMonth() + 1) ?? true) &&
        (dates?.includes(day.getUTCDate()) ?? weekdays.includes(day.getUTCDay()));
      const times = hours.flatMap((hour) => minutes.map((each) => hour * HOUR + each * MINUTE));
      const all = Array.from({ length: 400 }, (_, days) => now - (now % DAY) + days * DAY)
        .filter((day) => fits(new Date(day)))
        .flatMap((day) => times.map((time) => day + time));
      const { schedule } = readWhen(cron, { now, zone: "UTC" });
      expect(nextAfter(schedule, now, "UTC")).toBe(Math.min(...all.filter((at) => at > now)));
    },
  ),
);

const cronField = joined(oneOf(..."* * 0 1 5 31 60 - / , L W # ? mon".split(" ")), "", 3);

test(
  "any cron line is refused with a reason, or fires",
  always(
    200,
    minute,
    fc.array(fc.oneof(oneOf("*"), oneOf("*", "1"), cronField), { minLength: 5, maxLength: 5 }),
    (now, fields) => {
      const cron = fields.join(" ");
      if (!cronFault(cron, now))
        expect(nextAfter({ kind: "cron", cron }, now, "UTC")).toBeGreaterThan(now);
    },
  ),
);

test(
  "a time with any numbers in it gives a future schedule, a question or a reason",
  always(1000, jumble, present, (text, here) => {
    const { schedule, question, refusal } = readWhen(text, here);
    if (schedule) expect(nextAfter(schedule, here.now, here.zone)).toBeGreaterThan(here.now);
    expect(question ?? refusal ?? describe(schedule, here)).not.toMatch(/undefined|NaN|Invalid/);
  }),
);

test(
  "an event's period, slot and repeat are real times, or a Problem",
  always(700, jumble, present, async (text, here) => {
    const period = (await outcomeOf(() => eventTimes.period(text, here))).value;
    const slot = (await outcomeOf(() => eventTimes.slot(text, here))).value;
    const repeat = (await outcomeOf(() => eventTimes.repeat(text, here))).value;
    if (period) expect(period[1]).toBeGreaterThanOrEqual(period[0]);
    for (const at of [...(period ?? []), slot?.start, slot?.end, repeat?.ends])
      expect(new Date(at ?? 0).getTime()).not.toBeNaN();
    expect(repeat?.rule ?? "").not.toMatch(/undefined|NaN|Infinity|e\+/);
  }),
);

test("a period that lies back is not counted backwards twice", async () => {
  const here = { now: Date.UTC(2026, 0, 1), zone: "UTC" };
  const outcome = (text) => outcomeOf(() => eventTimes.period(text, here));
  expect((await outcome("31 days ago\u200b")).value).toEqual((await outcome("31 days ago")).value);
  expect((await outcome("last 31 days ago\u200b")).value).toEqual(
    (await outcome("last 31 days ago")).value,
  );
});

test(
  "a reminder's time is told from its text, wherever it stands",
  always(
    40,
    oneOf("in 20 minutes", "tomorrow at 9", "every Friday at 5pm", "on 3 March at 17:30"),
    words,
    (when, text) => {
      for (const said of [`${when} to ${text}`, `to ${text} ${when}`]) {
        expect(reminderIn(`Remind me ${said}`)).toEqual({ when, text });
        expect(splitWhen(said)).toEqual({ when, text });
      }
    },
  ),
);

test(
  "splitting a time from a text loses none of the text",
  always(words, jumble, words, (before, when, after) => {
    const split = splitWhen(`${before} ${when} ${after}`);
    for (const each of [before, after]) expect(split.text).toContain(each);
  }),
);

test(
  "quiet hours read the same on either clock, and as Reeve words them",
  always(between(0, 1439), between(1, 1439), (from, length) => {
    const hours = { from, to: (from + length) % 1440 };
    const american = (at) =>
      `${Math.floor(at / 60) % 12 || 12}:${two(at % 60)}${at < 720 ? "am" : " PM"}`;
    expect(parseQuietHours(describeQuietHours(hours))).toEqual(hours);
    expect(parseQuietHours(`${american(hours.from)}-${american(hours.to)}`)).toEqual(hours);
  }),
);

test(
  "an export's date reads as the instant that the runtime wrote",
  always(minute, zone, (at, timeZone) => {
    const date = new Date(at);
    const long = date.toLocaleString("en-US", {
      dateStyle: "medium",
      timeStyle: "long",
      timeZone: "UTC",
    });
    for (const written of [
      date.toISOString(),
      date.toUTCString(),
      `${date}`,
      `${at}`,
      `${at / 1000}`,
      long,
    ])
      expect(readTime(written, timeZone), written).toEqual({ dayFirst: at, monthFirst: at });
  }),
);

test(
  "a damaged date is a real time or none",
  always(300, damaged(minute.map((at) => new Date(at).toISOString())), zone, (text, timeZone) => {
    for (const at of Object.values(readTime(text, timeZone)))
      expect(new Date(at).getTime()).toBe(at);
  }),
);

test(
  "a day that a search names is the period searched",
  always(minute, words, (at, topic) => {
    const [day, date] = [at - (at % DAY), new Date(at)];
    for (const written of [date.toISOString().slice(0, 10), date.toUTCString().slice(5, 16)])
      expect(periodsIn(`${topic} on ${written}`, at)).toEqual([{ from: day, to: day + DAY }]);
  }),
);
