import fc from "fast-check";
import ICAL from "ical.js";
import { expect, test } from "vitest";
import { describeCalendarFile } from "../../../automation/calendar/file.ts";
import {
  digitsOf,
  parse,
  textLine,
  textOf,
  wallOf,
  write,
} from "../../../automation/calendar/ical.ts";
import { atOnce } from "../../../automation/calendar/pacing.ts";
import { readRule, repeatsOf } from "../../../automation/calendar/rule.ts";
import { DAY, HOUR } from "../../../core/clock.ts";
import { vcalendar, vevent, westernEurope } from "../../../fixtures/ics.ts";
import { always, outcomeOf } from "./property.ts";
import { anyText, damaged, joined, oneOf } from "./texts.ts";

const start = fc.noBias(fc.nat(2000)).map((days) => Date.UTC(2026) + days * DAY + 9 * HOUR);
const rule = fc
  .tuple(
    oneOf(
      ...[
        "DAILY",
        "DAILY;BYDAY=MO,WE",
        "WEEKLY",
        "WEEKLY;BYDAY=TU,SU",
        "WEEKLY;BYDAY=SA,SU;WKST=SU",
      ],
      ...["MONTHLY", "MONTHLY;BYMONTHDAY=1,31", "MONTHLY;BYMONTHDAY=-1", "MONTHLY;BYDAY=2TU"],
      ...[
        "MONTHLY;BYDAY=-1FR",
        "MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1",
        "YEARLY;BYMONTH=3;BYDAY=-1SU",
      ],
    ),
    fc.integer({ min: 1, max: 4 }),
  )
  .map(([terms, interval]) => `FREQ=${terms};INTERVAL=${interval}`);

test(
  "a repeat falls on the days that ical.js gives",
  always(rule, start, (text, near) => {
    const fromLibrary = (first) => {
      const time = ICAL.Time.fromJSDate(new Date(first), true);
      const iterator = ICAL.Recur.fromString(text).iterator(time);
      return Array.from({ length: 8 }, () => iterator.next().toUnixTime() * 1000);
    };
    // The standard leaves a series undefined unless it starts on one of its own days.
    const [first, ...rest] = fromLibrary(fromLibrary(near)[2]);
    expect([...repeatsOf(readRule(text, wallOf), first, [first, rest.at(-1)], () => {})]).toEqual(
      rest,
    );
  }),
);

test(
  "a text that Reeve writes into an event reads back, in Reeve and in ical.js",
  always(joined(anyText, "", 5), (given) => {
    const text = given.replace(/[^\P{Cc}\n]/gu, "").trim();
    const event = { name: "VEVENT", lines: [textLine("DESCRIPTION", text)], parts: [] };
    const file = write({ name: "VCALENDAR", lines: [], parts: [event] });
    expect(textOf(atOnce(parse(file)).parts[0], "DESCRIPTION")).toBe(text);
    const [theirs] = ICAL.Component.fromString(file).getAllSubcomponents();
    expect(theirs.getFirstPropertyValue("description") ?? "").toBe(text);
  }),
);

const line = oneOf(
  ...["EXDATE:20270301T090000Z", "RDATE;VALUE=PERIOD:20270401T090000Z/PT2H", "STATUS:CANCELLED"],
  ...["RECURRENCE-ID:20270301T090000Z", "ATTENDEE;CN=Ana;PARTSTAT=ACCEPTED:mailto:ana@example.com"],
  ...[
    "DURATION:P1W",
    "DURATION:P99999999999D",
    "DTEND;TZID=Own:20330101T100000",
    "LOCATION:Hall\\, 2",
  ],
);
const event = fc
  .tuple(
    start,
    oneOf("", ";TZID=Own:", ";TZID=W. Europe Standard Time:"),
    rule,
    fc.uniqueArray(line, { maxLength: 3 }),
  )
  .map(([at, zone, repeat, lines]) =>
    vevent("Choir", zone + digitsOf(at), `RRULE:${repeat}`, ...lines),
  );
const file = event.map((each) => vcalendar(westernEurope("Own"), each));
const read = (text) => outcomeOf(() => describeCalendarFile(text, "Europe/Lisbon"));

test(
  "a calendar reads the same however its lines are folded and ended",
  always(
    40,
    file,
    fc.integer({ min: 3, max: 70 }),
    oneOf("\n", "\r\n", "\r"),
    async (text, width, ending) => {
      const folded = text.replace(new RegExp(`.{${width}}(?=.)`, "g"), "$&\r\n ");
      expect(await read(folded.replaceAll("\r\n", ending))).toEqual(await read(text));
    },
  ),
);

test(
  "a damaged calendar gives real dates, or a Problem",
  always(200, damaged(event), async (text) => {
    const { value, problem } = await read(vcalendar(westernEurope("Own"), text));
    expect(value ?? problem).not.toMatch(/undefined|NaN|Invalid/);
  }),
);
