/** When an event is. Unlike a reminder it has an end, may fill whole days, and may lie in the past. */
import { DAY, HOUR } from "../../core/clock.ts";
import type { Length, Slot } from "../../core/event-times.ts";
import { code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { dayOf, instantOf, timeOfDay, wallTime } from "../../core/wall-clock.ts";
import { dayWords, shorten } from "../../core/words.ts";
import { dateOf, inWeekOf, monthsAfter, WEEK } from "./calendar.ts";
import { LONGEST_WHEN, phraseOf } from "./grammar.ts";
import { hoursOf, likely } from "./hours.ts";
import { daysOf, FARTHEST, TOO_FAR } from "./once.ts";
import { DAY_SLOTS, has, namesDay, namesTime, type Phrase, repeats, without } from "./phrase.ts";
import type { Present } from "./schedule.ts";

const ALL_DAY = /,? ?\(?\b(?:all|whole|full)[ -]day\b\)?,?/i;
const TO = / (?:to|until|till|through|thru|and|-) | ?[–—/] ?/gi;
const DASHED_DAYS = String.raw`(\d\d?(?:st|nd|rd|th)?) ?(?:[-–]|to|until|and) ?(\d\d?(?:st|nd|rd|th)?)`;
const MONTH = "(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*";
const EXAMPLES = "“tomorrow 15:00”, “Friday 2-4pm”, “2026-03-05 09:30” or “3 to 5 March”";

export function unclear(words: string, what: string, examples: string): Problem {
  return new Problem(
    `I can't read ${code(shorten(words, 80))} as ${what}. Write it like ${examples}.`,
  );
}

/** One phrase, or the two ends of a range. Nothing if the words are neither. */
export function endsOf(given: string): [Phrase, Phrase?] | undefined {
  if (given.length > LONGEST_WHEN) return undefined;
  const words = given
    .trim()
    .replace(/\b(?:from|between) (?!now)/i, "")
    // After a date in digits, the end would pass for an offset from UTC.
    .replace(/(-\d\d[ T])(\d\d:\d\d)-(\d\d:\d\d)$/i, (whole, date, from, to) =>
      date.endsWith(" ") || to > from ? `${date}${from} to ${to}` : whole,
    )
    .replace(new RegExp(`^${DASHED_DAYS} (?:of )?(${MONTH}(?: \\d{4})?)$`, "i"), "$1 $3 to $2 $3")
    .replace(new RegExp(`^(${MONTH}) ${DASHED_DAYS}(,? \\d{4})?$`, "i"), "$1 $2$4 to $1 $3$4");
  const cutAt = (marks: RegExp) =>
    [...words.matchAll(marks)]
      .map(({ index, 0: mark }) => [words.slice(0, index), words.slice(index + mark.length)])
      .map((halves) => halves.map(phraseOf))
      .find((ends): ends is [Phrase, Phrase] =>
        ends.every((end) => end && !end.fault && !end.span?.exact && !repeats(end)),
      );
  const whole = phraseOf(words);
  // Alone, "10 to 11" would be ten minutes to eleven, but a slash or a dash may be part of a date.
  const worded = cutAt(/ (?:to|until|till|through|thru|-) | ?[–—] ?/gi);
  if (worded) return worded;
  const isOne = whole && !whole.fault && !repeats(whole) && (whole.times?.length ?? 1) === 1;
  const ends =
    isOne && (whole.weekdays?.length ?? 1) === 1 ? undefined : (cutAt(TO) ?? cutAt(/-/g));
  if (!ends && whole?.fault) throw new Problem(whole.fault);
  return ends ?? (whole && [whole]);
}

/** The one day that a phrase names. */
export function dayNamed(phrase: Phrase, today: number): number {
  const [day, other] = daysOf(phrase, today);
  if (day === undefined) throw new Problem("There is no such day in that month.");
  if (![day, other ?? day].every((each) => Math.abs(each - today) < FARTHEST))
    throw new Problem(TOO_FAR.refusal);
  if (other === undefined) return day;
  const [one, two] = [day, other].map((each) => dayWords(each, "UTC"));
  throw new Problem(`That may be ${one} or ${two}. Give the one that is meant.`);
}

/** "Friday" after "3 March" counts from that day, and "tomorrow" from today wherever it stands. */
export function lastDayNamed(phrase: Phrase, first: number, today: number): number {
  const fromToday = has(phrase, "daysAhead", "weeksAhead", "monthsAhead", "span");
  return dayNamed(phrase, fromToday ? today : first);
}

export function readLength(words: string): Length {
  if (ALL_DAY.test(words)) return { days: 1, exact: 0 };
  const clock = words.trim().replace(/^(\d\d?):(\d\d)$/, "$1h $2m");
  const phrase = phraseOf(/^\d+$/.test(clock) && Number(clock) >= 10 ? `${clock} minutes` : clock);
  const { months = 0, days = 0, exact = 0 } = phrase?.span ?? {};
  const length = (months * 30 + days) * DAY + exact;
  if (phrase && length > 0 && length <= 366 * DAY && !namesDay(phrase))
    return { days: months * 30 + days, exact };
  throw unclear(words, "a length of up to a year", "“45 minutes”, “2 hours” or “3 days”");
}

export function readSlot(given: string, present: Present, old?: Slot): Slot {
  const [, words = given, lasting] = /^(.{1,200}?),? for (.{1,40})$/i.exec(given.trim()) ?? [];
  const allDay = ALL_DAY.test(words);
  const bare = words.replace(ALL_DAY, " ").trim();
  if (!bare && old) return { start: midnight(old.start, present.zone), allDay: true };
  const [from, to] = endsOf(bare) ?? [];
  if (from && repeats(from))
    throw new Problem(
      "Give only the first day and time in `when`, and how it repeats in `repeat`.",
    );
  const lists = [from, to].flatMap((end) => [end?.times, end?.weekdays, end?.monthDays]);
  if (!from || from.vague || to?.vague || lists.some((list) => list && list.length > 1))
    throw unclear(given, "one day and time", EXAMPLES);
  const slot = slotOf(from, to, present, allDay ? old && { ...old, allDay } : old);
  const isWeekend = slot.allDay && !to && /weekend$/i.test(bare);
  if (!lasting && !isWeekend) return slot;
  const { days, exact } = readLength(lasting ?? "2 days");
  if (slot.allDay && exact > 0) throw new Problem(`At what time? Write it like ${EXAMPLES}.`);
  const zone = slot.zone ?? present.zone;
  const later = days ? instantOf(wallTime(slot.start, zone) + days * DAY, zone) : slot.start;
  return { ...slot, end: later + exact };
}

const midnight = (at: number, zone: string) => instantOf(dayOf(wallTime(at, zone)), zone);

function slotOf(from: Phrase, to: Phrase | undefined, present: Present, old?: Slot): Slot {
  const allDay =
    !namesTime(from) && !from.span?.exact && !(to && namesTime(to)) && (old?.allDay ?? true);
  const place = (allDay ? undefined : (from.zone ?? to?.zone)) ?? present.zone;
  const zone = typeof place === "string" && place !== present.zone ? place : undefined;
  const wallAt = (at: number) => (typeof place === "number" ? at + place : wallTime(at, place));
  const instant = (wall: number, where = place) =>
    typeof where === "number" ? wall - where : instantOf(wall, where);
  const today = dayOf(wallAt(present.now));
  const was = old && wallAt(old.start);

  const { span } = from;
  const moves = from.from === "old" && old;
  if (span?.exact && !namesDay(from)) {
    const base = moves ? old.start : present.now;
    const wall = monthsAfter(wallAt(base), span.months) + span.days * DAY;
    if (!(Math.abs(wall + span.exact - today) < FARTHEST)) throw new Problem(TOO_FAR.refusal);
    return { start: (span.days || span.months ? instant(wall) : base) + span.exact, allDay, zone };
  }
  if (!allDay && !namesTime(from) && (!old || old.allDay))
    throw new Problem(`From what time? Write it like ${EXAMPLES}.`);

  const oldTime = was === undefined || old?.allDay ? undefined : timeOfDay(was);
  const [hour = []] = hoursOf(from, oldTime);
  const [closing = []] = to && namesTime(to) ? hoursOf(to) : [];
  // In "2-4pm", the end says which half of the day the start is in.
  const fitting = closing.length === 1 && !(to && namesDay(to) && namesDay(from));
  const before = fitting ? hour.filter((time) => time < (closing[0] ?? 0)).slice(-1) : [];
  const guess = fitting && hour.length > 1 ? hour.slice(-1) : likely(hour, oldTime);
  const [time = 0, otherTime] = allDay ? [0] : before.length > 0 ? before : guess;
  if (otherTime !== undefined) {
    const hours = Math.floor(time / HOUR);
    throw new Problem(`That may be ${hours}am or ${hours}pm. Give the one that is meant.`);
  }

  const dated = namesDay(from) || span ? from : to && namesDay(to) && !allDay ? to : undefined;
  const isAhead = (day: number) => (allDay ? day >= today : instant(day + time) > present.now);
  let day = dayOf(was ?? (isAhead(today) ? today : today + DAY));
  if (dated) day = dayNamed(dated, moves ? day : today);
  if (dated?.weekdays && !dated.span && !has(without(dated, "weekdays"), ...DAY_SLOTS)) {
    const sameWeek = was !== undefined && inWeekOf(dayOf(was), dateOf(day).weekday);
    if (sameWeek && isAhead(sameWeek)) day = sameWeek;
    else if (!isAhead(day)) day += WEEK;
  }
  if (dated?.weeksAhead !== undefined && !dated.weekdays && was !== undefined)
    day = inWeekOf(day, dateOf(was).weekday);
  const start = instant(day + time);
  if (!to) return { start, allDay, zone };

  const ownDay = dated !== to && (namesDay(to) || to.span);
  const last = ownDay ? lastDayNamed(to, day, today) : day;
  const times = allDay || closing.length === 0 ? [DAY] : last > day ? likely(closing) : closing;
  const ends = [...times, ...(ownDay ? [] : times.map((each) => each + DAY))]
    .map((each) => instant(last + each, allDay ? place : (to.zone ?? place)))
    .filter((end) => end > start);
  if (ends.length === 0) throw new Problem("That ends before it begins. Check both dates.");
  return { start, end: ends[0], allDay, zone };
}
