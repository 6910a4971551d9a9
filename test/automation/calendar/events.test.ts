import ICAL from "ical.js";
import { describe, expect, it } from "vitest";
import { cancelFollowing, changeAll } from "../../../automation/calendar/editing.ts";
import { contentsOf } from "../../../automation/calendar/events.ts";
import { describeCalendarFile } from "../../../automation/calendar/file.ts";
import { parse, write } from "../../../automation/calendar/ical.ts";
import { occurrencesOf } from "../../../automation/calendar/occurrences.ts";
import { atOnce } from "../../../automation/calendar/pacing.ts";
import { vtimezone } from "../../../automation/calendar/vtimezone.ts";
import { DAY, HOUR } from "../../../core/clock.ts";
import { offsetAt } from "../../../core/wall-clock.ts";
import { vcalendar, vevent, westernEurope } from "../../../fixtures/ics.ts";

const YEAR = [Date.UTC(2026, 0), Date.UTC(2027, 0)];
const short = (at) => new Date(at).toISOString().slice(5, 16).replace("T", " ");
function read(...parts) {
  const calendar = atOnce(parse(vcalendar(...parts)));
  return { calendar, ...atOnce(contentsOf(calendar, "Europe/Lisbon")) };
}
const inYear = ({ series }) => series.flatMap((each) => occurrencesOf(each, YEAR));
/** In UTC. */
const starts = (...parts) => inYear(read(...parts)).map(({ start }) => short(start));
const days = (...parts) =>
  starts(...parts)
    .map((start) => start.slice(0, 5))
    .join(" ");

describe("repeats", () => {
  it.each([
    ["20260131", "FREQ=MONTHLY;COUNT=4", "01-31 03-31 05-31 07-31"],
    ["20200229", "FREQ=YEARLY", ""],
    ["19500704", "FREQ=YEARLY", "07-04"],
    ["20260130", "FREQ=MONTHLY;BYDAY=-1FR;COUNT=3", "01-30 02-27 03-27"],
    ["20260130", "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1;COUNT=3", "01-30 02-27 03-31"],
    ["20260113", "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,SU;COUNT=4", "01-13 01-18 01-27 02-01"],
    ["20260113", "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,SU;COUNT=4;WKST=SU", "01-13 01-25 01-27 02-08"],
    ["20250512", "FREQ=YEARLY;BYWEEKNO=20;BYDAY=MO", "05-11"],
    ["20250613", "FREQ=MONTHLY;BYDAY=FR;BYMONTHDAY=13", "02-13 03-13 11-13"],
    ["20251229", "FREQ=DAILY;INTERVAL=3;UNTIL=20260107", "01-01 01-04 01-07"],
    ["20260105", "freq=weekly;byday=WE;count=2;", "01-05 01-07"],
    ["20260101", "FREQ=HOURLY;INTERVAL=30;COUNT=4", "01-01 01-02 01-04 01-05"],
    ["20250101", "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30", ""],
  ])("from %s, %s", (first, rule, expected) => {
    expect(days(vevent("A", `${first}T120000`, `RRULE:${rule}`))).toBe(expected);
  });

  it("keep their time of day when the clocks change, with dates added, skipped and moved", () => {
    const zone = ";TZID=America/New_York:";
    const rule = ["RRULE:FREQ=WEEKLY;UNTIL=20260330T130000Z", "EXDATE:20260316T130000Z"];
    expect(
      starts(
        vevent("A", ":20261201T080000Z", "RECURRENCE-ID:20260323T130000Z"),
        vevent("A", `${zone}20260302T090000`, ...rule, "RDATE;VALUE=PERIOD:20260601T100000Z/PT2H"),
      ),
    ).toEqual(["03-02 14:00", "03-09 13:00", "03-30 13:00", "06-01 10:00", "12-01 08:00"]);
  });

  it("follow a change to one date and all after it", () => {
    const onwards = vevent(
      "A",
      ":20260113T150000Z",
      "RECURRENCE-ID;RANGE=THISANDFUTURE:20260112T090000Z",
    );
    const master = vevent("A", "20260105T090000", "RRULE:FREQ=WEEKLY;COUNT=3");
    expect(starts(master, onwards)).toEqual(["01-05 09:00", "01-13 15:00", "01-20 15:00"]);
  });

  it.each([
    ["20260101", "FREQ=MINUTELY", "more than 96 times a day"],
    ["20260101", "FREQ=HOURLY", "more repeats than I can work through"],
    [
      "00010101",
      "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30;COUNT=5",
      "more repeats than I can work through",
    ],
  ])("are refused from %s, %s", (first, rule, why) => {
    expect(() => starts(vevent("A", `${first}T000000`, `RRULE:${rule}`))).toThrow(why);
  });

  it("are read in steps between which other work can run", () => {
    const text = vcalendar(
      ...Array.from({ length: 1000 }, (_, at) => vevent(`A${at}`, "20260101T090000")),
    );
    expect([...parse(text)].length).toBeGreaterThan(5);
    expect([...contentsOf(atOnce(parse(text)), "UTC")].length).toBeGreaterThan(1000);
  });
});

describe("zones", () => {
  it.each([
    [";TZID=Asia/Tokyo:20260701T090000", "07-01 00:00"],
    [";TZID=/mozilla.org/20050126_1/America/Argentina/Salta:20260701T090000", "07-01 12:00"],
    [";TZID=Romance Standard Time:20260701T090000", "07-01 07:00"],
    [";TZID=Pacific Standard Time (Mexico):20260701T090000", "07-01 16:00"],
    [";TZID=Tokyo Standard Time:20260701T090000", "07-01 00:00"],
    [';TZID="(UTC+01:00) Amsterdam, Berlin":20260701T090000', "07-01 07:00"],
    [';TZID="(UTC-05:00) Eastern Time (US & Canada)":20260701T090000', "07-01 13:00"],
    [";TZID=GMT+0530:20260701T090000", "07-01 03:30"],
    [";TZID=Customized:20260701T090000", "07-01 08:00"],
    [";TZID=Customized:20261201T090000", "12-01 09:00"],
    [":20260701T090000", "07-01 08:00"],
    [":2026-07-01T09:00:00-03:00", "07-01 12:00"],
    [":20260701", "06-30 23:00"],
    [";TZID=America/New_York:20260308T023000", "03-08 07:30"],
    [";TZID=America/New_York:20261101T013000", "11-01 05:30"],
  ])("DTSTART%s", (start, expected) => {
    expect(starts(westernEurope("Customized"), vevent("A", start))).toEqual([expected]);
  });

  it("place a floating time by X-WR-TIMEZONE, and a whole day by the reader's own clocks", () => {
    const events = [vevent("A", ":20260701T090000"), vevent("B", ";VALUE=DATE:20260329")];
    const [floating, day] = inYear(read("X-WR-TIMEZONE:Asia/Tokyo", ...events));
    expect([short(floating.start), short(day.start), (day.end - day.start) / HOUR]).toEqual([
      "07-01 00:00",
      "03-29 00:00",
      23,
    ]);
  });

  const ZONES =
    "Europe/Lisbon America/New_York Australia/Lord_Howe Asia/Jerusalem Africa/Casablanca Asia/Kolkata";
  it.each(ZONES.split(" "))("write %s so that another reader agrees with the system", (name) => {
    const zone = new ICAL.Timezone(new ICAL.Component(ICAL.parse(write(vtimezone(name, YEAR[0])))));
    const noons = Array.from({ length: 200 }, (_, step) => YEAR[0] + step * 11 * DAY + 12 * HOUR);
    const theirs = (wall) => zone.utcOffset(ICAL.Time.fromJSDate(new Date(wall), true)) * 1000;
    expect(noons.map(theirs)).toEqual(noons.map((at) => offsetAt(at, name)));
  });
});

describe("a whole series", () => {
  function edited(rule, edit) {
    const before = read(vevent("A", "20260110T090000", `RRULE:${rule}`));
    edit(before.calendar, inYear(before)[1]);
    return days(write(before.calendar.parts[0]));
  }
  const later = (amount) => (_, second) => {
    const start = { ...second.entry.start, wall: second.key + amount * DAY };
    changeAll(second, second.entry, { start });
  };

  it.each([
    ["FREQ=WEEKLY;INTERVAL=2;BYDAY=SA,SU;COUNT=4", 1, "01-11 01-12 01-25 01-26"],
    ["FREQ=WEEKLY;UNTIL=20260124T090000Z", 3, "01-13 01-20 01-27"],
    ["FREQ=MONTHLY;BYMONTHDAY=10;COUNT=2", -2, "01-08 02-08"],
  ])("with %s moves by %i days", (rule, amount, expected) => {
    expect(edited(rule, later(amount))).toBe(expected);
  });

  it("is not moved where no rule would give the same dates, and can be ended early", () => {
    expect(() => edited("FREQ=MONTHLY;BYDAY=2SA", later(3))).toThrow("create a new one");
    expect(edited("FREQ=DAILY;COUNT=9", cancelFollowing)).toBe("01-10");
  });
});

describe("an .ics file", () => {
  const invitation = vcalendar(
    "METHOD:REQUEST",
    vevent(
      "Café\\, planning",
      ";TZID=W. Europe Standard Time:20260303T150000",
      "RRULE:FREQ=MONTHLY;BYDAY=1TU;COUNT=6",
      "EXDATE;TZID=W. Europe Standard Time:20260407T150000",
      'ORGANIZER;CN="Silva, Rui":MAILTO:rui@example.com',
      "ATTENDEE;PARTSTAT=ACCEPTED:mailto:bo@example.com",
      "DESCRIPTION:One\\nTwo and\r\n  three",
    ),
  );
  const describing = (text) => describeCalendarFile(text, "Europe/Lisbon");

  it("reads as a listing, however its lines are saved", () => {
    expect(describing(invitation).split("\n")).toEqual([
      "Calendar with 1 event. Times are in Europe/Lisbon.",
      "This is an invitation, or a change to one.",
      "",
      "Event: Café, planning",
      "When: Tue 3 Mar 2026, 14:00–15:00",
      "Repeats: every month on the 1st Tuesday, 6 times, by the clocks of W. Europe Standard Time",
      "Organiser: Silva, Rui <rui@example.com>",
      "Attendees: bo@example.com (accepted)",
      "Notes: One",
      "Two and three",
      "Not on: Tue 7 Apr 2026",
    ]);
    const lower = invitation.replace(/^[A-Z]+(?=[:;])/gm, (name) => name.toLowerCase());
    for (const saved of [`\ufeff${invitation}`, invitation.replaceAll("\r\n", "\r"), lower])
      expect(describing(saved)).toBe(describing(invitation));
  });

  it("names what is wrong with it", () => {
    expect(() => describing("Dear Ana")).toThrow("no BEGIN:VCALENDAR");
    expect(() => describing(invitation.slice(0, 200))).toThrow("cut off");
    const odd = describing(
      vcalendar(vevent("A", ";TZID=Moon:20260101T090000"), vevent("B", ":soon")),
    );
    expect(odd).toContain("I don't know its time zone, Moon");
    expect(odd).toContain("“B” is left out, because one of its dates is no real date");
  });
});
