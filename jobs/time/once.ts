/** From a phrase to the one moment that it means, or to the question that would settle it. */
import { DAY } from "../../core/clock.ts";
import { dayOf, instantOf, timeOfDay, wallTime } from "../../core/wall-clock.ts";
import { coming, dateOf, daysInMonth, inWeekOf, LAST, monthsAfter, WEEK } from "./calendar.ts";
import { describeMoment, wallWords } from "./describe.ts";
import { hoursOf, isSmallHour, likely } from "./hours.ts";
import { DAY_SLOTS, has, namesDay, namesTime, type Phrase, without } from "./phrase.ts";
import type { Present, Reading } from "./schedule.ts";

export const TOO_FAR = { refusal: "That's more than 100 years away. Give an earlier time." };
export const FARTHEST = 36_525 * DAY;
/** The longest wait for a 29 February. */
const YEARS_SEARCHED = 8;

export function once(phrase: Phrase, present: Present, around?: number): Reading {
  const { span, from, zone = present.zone } = phrase;
  const wallAt = (at: number) => (typeof zone === "number" ? at + zone : wallTime(at, zone));
  const instant = (wall: number) =>
    typeof zone === "number" ? wall - zone : instantOf(wall, zone);
  const lists = [phrase.times, phrase.weekdays, phrase.monthDays];
  if (lists.some((list) => list && list.length > 1)) {
    return ask(
      "That's more than one time. Give one, or a repeat such as “every Mon and Thu at 7pm”.",
    );
  }

  const start = from === "old" ? (around ?? present.now) : present.now;
  if (span && !namesTime(phrase) && (span.exact !== 0 || !namesDay(phrase))) {
    if (has(phrase, ...DAY_SLOTS.slice(1))) return ask("Which day and time do you mean?");
    const wall = monthsAfter(wallAt(start), span.months) + span.days * DAY;
    return settle([(span.months || span.days ? instant(wall) : start) + span.exact], present);
  }

  const old = around === undefined ? undefined : wallAt(around);
  const oldTime = old === undefined ? undefined : timeOfDay(old);
  const [hour = []] = hoursOf(phrase, oldTime);
  const today = dayOf(wallAt(present.now));
  const ahead = (day: number) => hour.filter((time) => instant(day + time) > present.now);
  const on = (day: number, near?: number) =>
    likely(ahead(day).length > 0 ? ahead(day) : hour, near).map((time) => instant(day + time));

  // After midnight, "tonight at 2" is the night that is under way.
  const sameNight = isSmallHour(timeOfDay(wallAt(present.now))) && phrase.part === "night";
  const dayless = !span && !namesDay(phrase);
  if (dayless && old !== undefined && dayOf(old) >= today) {
    return settle(on(dayOf(old), oldTime), present, wallAt);
  }
  if (dayless || (sameNight && phrase.daysAhead === 0)) {
    const day = [today - DAY, today].find((each) => ahead(each).length > 0);
    if (dayless || day !== undefined) return settle(on(day ?? today + DAY), present, wallAt);
  }

  const days = daysOf(phrase, dayOf(wallAt(start)));
  if (days.length === 0) return { refusal: "There is no such day in that month." };
  if (days.some((day) => day - today > FARTHEST)) return TOO_FAR;
  if (!span && !has(without(phrase, "weekdays"), ...DAY_SLOTS)) {
    // A weekday alone is today only until its time has passed.
    const [day = today] = days;
    const walls = likely(hour).map((time) => day + time);
    const next = (wall: number) => instant(instant(wall) > present.now ? wall : wall + WEEK);
    return settle(walls.map(next), present, wallAt);
  }
  const moments = days.flatMap((day) => on(day));
  if (!phrase.times && days[0] === today && moments.every((at) => at <= present.now)) {
    return ask("What time today?");
  }
  return settle(moments, present, days.length === 1 ? wallAt : undefined);
}

/** Each day that the phrase may mean. */
export function daysOf(phrase: Phrase, today: number): number[] {
  const { span, from, weeksAhead, daysAhead, weekdays: [weekday] = [] } = phrase;
  if (span) {
    const later = (day: number) => monthsAfter(day, span.months) + span.days * DAY;
    const named = daysOf(without(phrase, "span"), today);
    if (from === "day" || !namesDay(phrase)) return named.map(later);
    if (has(without(phrase, "weekdays"), ...DAY_SLOTS)) {
      return [...new Set([...named, later(today)])];
    }
    return [inWeekOf(later(today), weekday ?? 1)];
  }
  const named: number[] = [];
  if (daysAhead !== undefined) named.push(today + daysAhead * DAY);
  if (weeksAhead !== undefined) {
    const day = inWeekOf(today + weeksAhead * WEEK, weekday ?? 1);
    named.push(weekday === undefined && weeksAhead === 0 ? today : day);
  }
  if (has(phrase, "monthDays", "month", "monthsAhead", "nth")) {
    const { month = 0, monthDays: [day = 1] = [] } = phrase;
    const swapped = phrase.swaps ? [{ ...phrase, month: day - 1, monthDays: [month + 1] }] : [];
    const dates = [phrase, ...swapped].flatMap((each) => dateFrom(each, today));
    if (dates.length === 0) return [];
    named.push(...dates);
  }
  const [first] = named;
  if (weekday === undefined) return first === undefined ? [today] : [...new Set(named)];
  if (first === undefined) return [coming(today, weekday)];
  // "Friday 3 March" may be wrong about either.
  const fitting = named.filter((day) => dateOf(day).weekday === weekday);
  return [...new Set(fitting.length > 0 ? fitting : [...named, coming(first - 3 * DAY, weekday)])];
}

function dateFrom(phrase: Phrase, today: number): number[] {
  const { monthsAhead, nth, weekdays: [weekday] = [], monthDays: [day] = [] } = phrase;
  const now = dateOf(today);
  const fixed = has(phrase, "year", "monthsAhead");
  const from = phrase.year === undefined ? now.month + (monthsAhead ?? 0) : 0;
  for (let step = 0; step <= (monthsAhead === undefined ? 12 * YEARS_SEARCHED : 0); step++) {
    const first = new Date(0).setUTCFullYear(phrase.year ?? now.year, from + step);
    const { year, month } = dateOf(first);
    if ((phrase.month ?? month) !== month || (phrase.year ?? year) !== year) continue;
    const last = first + (daysInMonth(year, month) - 1) * DAY;
    let date = day === LAST ? last : first + ((day ?? 1) - 1) * DAY;
    if (day === undefined && weekday !== undefined) {
      date = coming(nth === LAST ? last - 6 * DAY : first + ((nth ?? 1) - 1) * WEEK, weekday);
    } else if (day === undefined && first <= today && today <= last) date = today;
    if (date <= last && (fixed || date >= today)) return [date];
  }
  return [];
}

/** With `wallAt`, the moments differ only in their time, which is then all that is asked. */
function settle(moments: number[], present: Present, wallAt?: (at: number) => number): Reading {
  const future = moments.filter((at) => at > present.now).sort((one, other) => one - other);
  const [at, other] = future;
  if (at === undefined) return passed(Math.max(...moments), present);
  if (other === undefined) return { schedule: { kind: "once", at } };
  const words = (each: number) =>
    wallAt ? wallWords(wallAt(each)) : describeMoment(each, present);
  return ask("Which do you mean?", future.map(words));
}

function passed(at: number, present: Present): Reading {
  const wall = wallTime(at, present.zone);
  const today = dayOf(wall) === dayOf(wallTime(present.now, present.zone));
  const options = today ? [`tomorrow at ${wallWords(wall)}`] : [];
  return ask(
    `That time has passed: it was ${describeMoment(at, present)}. When should it be?`,
    options,
  );
}

export function momentOf(reading: Reading): number | undefined {
  return "schedule" in reading && reading.schedule.kind === "once"
    ? reading.schedule.at
    : undefined;
}

export function ask(question: string, options: readonly string[] = []): Reading {
  return { question, options };
}
