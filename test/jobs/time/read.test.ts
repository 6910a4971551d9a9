import fc from "fast-check";
import { expect, describe as group, test } from "vitest";
import { DAY, HOUR } from "../../../core/clock.ts";
import { moment } from "../../../core/words.ts";
import { describe } from "../../../jobs/time/describe.ts";
import { nextAfter } from "../../../jobs/time/next.ts";
import { isWhen, moved, readWhen } from "../../../jobs/time/read.ts";
import { seeded } from "../../drills/parsers/property.ts";

const inOslo = (time) => ({ now: Date.parse(time), zone: "Europe/Oslo" });
/** Monday 1 March 2027, 14:00. */
const present = inOslo("2027-03-01T14:00+01:00");

/** "Tue 2 Mar 09:00", a cron line, or an interval's words with its first time. */
function shown({ schedule, ...other }, { now, zone } = present) {
  if (!schedule) return other;
  if (schedule.kind === "cron") return [schedule.cron, schedule.zone].join(" ").trim();
  const next = moment(nextAfter(schedule, now, zone), zone).replace(/ 2027,|,/, "");
  return schedule.kind === "once" ? next : `${schedule.every / HOUR}h from ${next}`;
}

/** One case a line, with " = " between its columns. */
const table = (text) =>
  text
    .trim()
    .split(/\n\s*/)
    .map((row) => row.split(" = "));

test.each([
  ["in 5 seconds", 5],
  ["in twenty-two seconds", 22],
  ["in one second", 1],
  ["in 10", 600],
  ["20m", 1200],
  ["PT20M", 1200],
  ["In Twenty Five Minutes.", 1500],
  ["in half an hour", 1800],
  ["in three quarters of an hour", 2700],
  ["in an hour and a half", 5400],
  ["in 1,5 hours", 5400],
  ["1h30", 5400],
  ["in\u00a0２ hours and 15 minutes", 8100],
  ["a couple of hours from now", 7200],
])("%s is exactly %d seconds away", (words, seconds) => {
  const now = present.now + 123;
  expect(readWhen(words, { ...present, now }).schedule).toEqual({
    kind: "once",
    at: now + seconds * 1000,
  });
});

test.each(
  table(`
  tomorrow at 9 = Tue 2 Mar 09:00
  tomorrow at 3 = Tue 2 Mar 15:00
  tomorrow = Tue 2 Mar 09:00
  tomorrow evening at 7 = Tue 2 Mar 19:00
  at 5 = Mon 1 Mar 17:00
  at 9 = Mon 1 Mar 21:00
  9am = Tue 2 Mar 09:00
  5 p.m. = Mon 1 Mar 17:00
  at 17h30 = Mon 1 Mar 17:30
  five = Mon 1 Mar 17:00
  half past five = Mon 1 Mar 17:30
  five thirty = Mon 1 Mar 17:30
  quarter to six = Mon 1 Mar 17:45
  tomorrow at quarter to 12 = Tue 2 Mar 11:45
  tomorrow at 12 = Tue 2 Mar 12:00
  tomorrow 12am = Tue 2 Mar 00:00
  tonight = Mon 1 Mar 20:00
  tonight at 1 = Tue 2 Mar 01:00
  Friday at midnight = Sat 6 Mar 00:00
  Friday 5pm = Fri 5 Mar 17:00
  Monday at 5pm = Mon 1 Mar 17:00
  Monday = Mon 8 Mar 09:00
  next Friday = Fri 12 Mar 09:00
  a week on Friday = Fri 12 Mar 09:00
  in 3 days = Thu 4 Mar 14:00
  in 2 weeks at 5pm = Mon 15 Mar 17:00
  2 days before 10 March = Mon 8 Mar 09:00
  on 3 March = Wed 3 Mar 09:00
  the second of April = Fri 2 Apr 09:00
  March 3rd, 2028 = Fri 3 Mar 2028 09:00
  29 February = Tue 29 Feb 2028 09:00
  3-Mar-2027 = Wed 3 Mar 09:00
  13/04 = Tue 13 Apr 09:00
  04/13/2027 5pm = Tue 13 Apr 17:00
  on the 15th = Mon 15 Mar 09:00
  end of the month = Wed 31 Mar 09:00
  last Friday of March = Fri 26 Mar 09:00
  2027-03-05 = Fri 5 Mar 09:00
  2027-03-05T05:00 = Fri 5 Mar 05:00
  2027-03-05T09:00:00Z = Fri 5 Mar 10:00
  2027-03-05T09:00:00.000+05:30 = Fri 5 Mar 04:30
  9am Tokyo time = Tue 2 Mar 01:00
  tomorrow 9am America/New_York = Tue 2 Mar 15:00
  1 July 9am EST = Thu 1 Jul 15:00
  5pm UTC+2 = Mon 1 Mar 16:00
  every weekday at 8 = 0 8 * * 1-5
  mon-fri at 9 = 0 9 * * 1-5
  every Mon and Thu at 7pm = 0 19 * * 1,4
  every Monday and every Thursday = 0 9 * * 1,4
  daily at 8:30 = 30 8 * * *
  daily at 9 and 5 = 0 9,17 * * *
  twice a day at 8 and 8 = 0 8,20 * * *
  every morning = 0 9 * * *
  every day except Sunday = 0 9 * * 1-6
  every Friday night at 1 = 0 1 * * 6
  on the first of every month = 0 9 1 * *
  last day of the month = 0 9 L * *
  monthly on the 31st = 0 9 L * *
  first Monday of the month = 0 9 * * 1#1
  every 3 months = 0 9 1 3,6,9,12 *
  every year on 3 March = 0 9 3 3 *
  every hour at quarter past = 15 * * * *
  every hour from 9 to 5 on weekdays = 0 9-17 * * 1-5
  every weekday starting tomorrow = 0 9 * * 1-5
  every day at 9 Tokyo time = 0 9 * * * Asia/Tokyo
  every day at 9 UTC+2 = 0 9 * * * Etc/GMT-2
  every 2 hours = 2h from Mon 1 Mar 16:00
  every 3 hours starting at 6pm = 3h from Mon 1 Mar 18:00
  every other Friday = 336h from Fri 5 Mar 09:00
  every 2 weeks = 336h from Mon 15 Mar 09:00
  every 3 days starting Friday = 72h from Fri 5 Mar 09:00
  every Friday starting 17 March = 168h from Fri 19 Mar 09:00
  */15 9-17 * * mon-fri = */15 9-17 * * MON-FRI
  0 9 * * ? = 0 9 * * *
  30 8 * * * America/Vancouver = 30 8 * * * America/Vancouver`),
)("%s is %s", (words, meant) => {
  expect(shown(readWhen(words, present))).toBe(meant);
  expect(isWhen(words)).toBe(true);
});

test.each([
  ["in 24 hours", "2026-03-28T12:00+01:00", "2026-03-29T13:00+02:00"],
  ["in 1 day", "2026-03-28T12:00+01:00", "2026-03-29T12:00+02:00"],
  ["tomorrow at 02:30", "2026-03-28T12:00+01:00", "2026-03-29T03:00+02:00"],
  ["25 October 2026 at 02:30", "2026-10-01T12:00+02:00", "2026-10-25T02:30+02:00"],
  ["in 10 minutes", "2026-10-25T02:30+01:00", "2026-10-25T02:40+01:00"],
  ["in a month", "2027-01-31T12:00+01:00", "2027-02-28T12:00+01:00"],
  ["tonight at 2", "2027-03-02T00:30+01:00", "2027-03-02T02:00+01:00"],
  ["at 8", "2027-03-01T22:00+01:00", "2027-03-02T08:00+01:00"],
])("%s, said at %s, is %s", (words, now, at) => {
  expect(readWhen(words, inOslo(now)).schedule.at).toBe(Date.parse(at));
});

test("a repeat whose first time is skipped keeps its time afterwards", () => {
  const { now, zone } = inOslo("2026-03-28T12:00+01:00");
  const { schedule } = readWhen("every other day at 02:30", { now, zone });
  const first = nextAfter(schedule, now, zone);
  const expected = ["2026-03-29T03:00+02:00", "2026-03-31T02:30+02:00"].map(Date.parse);
  expect([first, nextAfter(schedule, first, zone)]).toEqual(expected);
});

group("a question", () => {
  test.each([
    ["tomorrow at 5", ["Tue 2 Mar 05:00", "Tue 2 Mar 17:00"]],
    ["Friday at 6 Tokyo time", ["Thu 4 Mar 22:00", "Fri 5 Mar 10:00"]],
    ["every weekday at 6", ["0 6 * * 1-5", "0 18 * * 1-5"]],
    ["03/04 at 5pm", ["Thu 4 Mar 17:00", "Sat 3 Apr 17:00"]],
    ["03/04 at 5", ["Thu 4 Mar 05:00", "Thu 4 Mar 17:00", "Sat 3 Apr 05:00", "Sat 3 Apr 17:00"]],
    ["every year on 03/04", ["0 9 3 4 *", "0 9 4 3 *"]],
    ["Friday 3 March", ["Wed 3 Mar 09:00", "Fri 5 Mar 09:00"]],
    ["today at 9am", ["Tue 2 Mar 09:00"]],
  ])("about %s offers %j", (words, meant) => {
    const { options } = readWhen(words, present);
    expect(options.map((option) => shown(readWhen(words, present, { answers: [option] })))).toEqual(
      meant,
    );
  });

  test.each([
    ["", "When?"],
    ["later", "When exactly?"],
    ["tomorrow after lunch", "When exactly?"],
    ["today", "What time today?"],
    ["yesterday at 8", "it was yesterday at 08:00"],
    ["2020-01-01T00:00:00Z", "has passed"],
    ["5 minutes ago", "has passed"],
    ["tomorrow at 9 and 11", "more than one time"],
    ["tomorrow at 9 unless it rains", "can't read"],
    ["tomorrow morning at 5pm", "can't read"],
    ["every Monday at 8 and Friday at 9", "can't read"],
    ["every 5", "can't read"],
    ["[a](b)", "`[a](b)`"],
  ])("is asked about %j", (words, asked) => {
    expect(readWhen(words, present).question).toContain(asked);
  });

  test.each(
    table(`
    tomorrow at 5 = pm = Tue 2 Mar 17:00
    tomorrow at 5 = make it 8, please = Tue 2 Mar 08:00
    tomorrow at 5 = Friday 9am = Fri 5 Mar 09:00
    tomorrow at 5 = in 10 minutes = Mon 1 Mar 14:10
    every weekday at 5 = 5pm = 0 17 * * 1-5
    every weekday at 5 = tomorrow at 9 = Tue 2 Mar 09:00
    twice a day = 8am and 8pm = 0 8,20 * * *
    03/04 at 5pm = 4 March = Thu 4 Mar 17:00
    later today = 6 = Mon 1 Mar 18:00
    later = Friday at 5 / hmm / in the afternoon = Fri 5 Mar 17:00`),
  )("about %s, answered with %s, gives %s", (words, answers, meant) => {
    expect(shown(readWhen(words, present, { answers: answers.split(" / ") }))).toBe(meant);
  });
});

test.each(
  table(`
  30 February = no 30 February
  29 Feb 2027 = has 28 days
  2027-04-31T09:00Z = has 30 days
  30-Feb-2027 = in the calendar
  13/13 = no month 13
  tomorrow at 25:00 = \`25:00\`
  9:75 = \`9:75\`
  in 999999999 years = 100 years
  every day starting in 999999999 years = 100 years
  9am Mars time = no time zone called
  9am Europe/Olso = Europe/Oslo
  9am IST = several time zones
  61 * * * * = minute, which goes from 0 to 59
  0 9 * * foo = weekday
  0 9 30 2 * = never fire
  * * * * = has 4
  0 0 9 * * * = has 6
  every 0 minutes = at least a second
  every 5 months = fit into a year
  every day until Friday = can't be given an end
  every day for 5 days = can't be given an end
  every day at 8:15 and 9:30 = Split it
  ${"in 5 minutes".padEnd(201, "!")} = at most 200 characters`),
)("%s is refused, with %j", (words, reason) => {
  expect(readWhen(words, present).refusal).toContain(reason);
});

test.each(["later", "5", "25:00", "pm", "No, Friday", "tomorrow at 5"])("%j is a time", (words) => {
  expect(isWhen(words)).toBe(true);
});

test.each(["", "ok", "yes/no", "may", "good morning", "what time", "call Sam at 5", "every"])(
  "%j is no time",
  (words) => {
    expect(isWhen(words)).toBe(false);
  },
);

group("moving", () => {
  const move = (old, words, answers = []) =>
    moved(readWhen(old, present).schedule, words, present, answers);

  test.each(
    table(`
    Wednesday 3pm = five = Wed 3 Mar 17:00
    Wednesday 9am = to 5 = Wed 3 Mar 17:00
    Wednesday 6am = to 5 = Wed 3 Mar 05:00
    Wednesday 7pm = 10 = Wed 3 Mar 22:00
    today 3pm = 9 = Mon 1 Mar 21:00
    Wednesday 3pm = Friday = Fri 5 Mar 15:00
    Wednesday 3pm = an hour later = Wed 3 Mar 16:00
    Wednesday 3pm = every day = 0 15 * * *
    Wednesday 7pm = Friday at 9 = Fri 5 Mar 09:00
    every weekday at 8 = to five = 0 17 * * 1-5
    every weekday at 8 = 30 minutes earlier = 30 7 * * 1-5
    every weekday at 8 = every Monday = 0 8 * * 1
    every weekday at 8 = every 2 hours = 2h from Mon 1 Mar 16:00
    every weekday at 8 = tomorrow at 9 = Tue 2 Mar 09:00
    every Monday at 8 = Friday = 0 8 * * 5
    every day at 9 Tokyo time = 10 = 0 10 * * * Asia/Tokyo
    every other Friday = 5pm = 336h from Fri 5 Mar 17:00
    every 2 hours = 5pm = 2h from Mon 1 Mar 17:00`),
  )("%s, moved with %j, is %s", (old, words, meant) => {
    expect(shown(move(old, words))).toBe(meant);
  });

  test("a repeat loses no occurrence without a question", () => {
    expect(move("daily at 9 and 5", "10").question).toContain("09:00 and 17:00");
    const { options } = move("every weekday at 8", "tomorrow");
    expect(shown(move("every weekday at 8", "tomorrow", options))).toBe("Tue 2 Mar 08:00");
  });
});

test("any jumble of time words gives a future schedule, a reason, or options that settle it", () => {
  const words =
    `at 5|6:30|12|9am|17:00|midnight|tonight|evening|today|tomorrow|yesterday|Friday|Monday
    |next week|next month|3 March|03/04|the 31st|last Friday of|in April|in 2 days|in 3 hours|a week from
    |every|every other|every day|weekdays|every month|every year|every 2 hours|every 2 weeks|starting
    |and|except Sunday|from 9 to 5|Tokyo time|UTC+2|later|an hour later|0 9 * * 1`.split(/\s*\|/);
  const phrase = fc.array(fc.constantFrom(...words), { minLength: 1, maxLength: 4 });
  const zones = fc.constantFrom("Europe/Oslo", "America/Santiago", "Australia/Lord_Howe");
  const minutes = fc.integer({ min: 0, max: (366 * DAY) / 60_000 });
  const holds = (parts, zone, minute) => {
    const [text, here] = [parts.join(" "), { now: present.now + minute * 60_000, zone }];
    const reading = readWhen(text, here);
    const answered = reading.options?.map((option) => readWhen(text, here, { answers: [option] }));
    for (const each of answered ?? (reading.refusal ? [] : [reading])) {
      expect(each, text).toHaveProperty("schedule");
      expect(nextAfter(each.schedule, here.now, zone)).toBeGreaterThan(here.now);
      expect(describe(each.schedule, here)).not.toMatch(/[*_`#]|undefined|NaN/);
    }
  };
  fc.assert(fc.property(phrase, zones, minutes, holds), seeded(3000));
});
