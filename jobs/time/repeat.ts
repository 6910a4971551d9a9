/** From a phrase to a repeat: a cron line where the calendar decides, and otherwise an interval. */
import { DAY, HOUR, MINUTE, SECOND } from "../../core/clock.ts";
import { dayOf, instantOf, timeOfDay, wallTime } from "../../core/wall-clock.ts";
import { MONTHS } from "../../core/words.ts";
import { coming, dateOf, WEEK } from "./calendar.ts";
import { cronLine } from "./cron.ts";
import { line, monthly, TOO_INTRICATE, timeFields, weekly } from "./cron-fields.ts";
import { hoursOf, likely, readingsOf } from "./hours.ts";
import { ask, daysOf, FARTHEST, momentOf, once, TOO_FAR } from "./once.ts";
import { DAY_SLOTS, has, namesDay, namesTime, type Phrase, without } from "./phrase.ts";
import type { Present, Reading } from "./schedule.ts";
import { NO_END } from "./span-rules.ts";

const TWO_DATES = "That date reads two ways. Give it with the month's name, as in “3 April”.";

export function repeat(phrase: Phrase, { now, zone: own }: Present, around?: number): Reading {
  const zone = typeof phrase.zone === "number" ? zoneAt(phrase.zone) : phrase.zone;
  if (zone === undefined && has(phrase, "zone")) {
    return { refusal: "A repeat needs a place and not that offset, as in `9am Kolkata time`." };
  }
  const here = { now, zone: zone ?? own };
  const old = around === undefined ? undefined : wallTime(around, here.zone);
  const reading = phrase.cron
    ? line(phrase.cron, here)
    : withOptions({ ...phrase, zone }, here, old);
  return inZone(reading, zone);
}

export function inZone(reading: Reading, zone: string | undefined): Reading {
  return "schedule" in reading && zone && reading.schedule.kind !== "once"
    ? { schedule: { ...reading.schedule, zone } }
    : reading;
}

/** Offers only options that lead to a schedule. */
function withOptions(phrase: Phrase, here: Present, old?: number): Reading {
  const { month = 0, monthDays: [day = 1] = [], year = "" } = phrase;
  if (phrase.swaps) {
    const dates = [
      [day, month],
      [month + 1, day - 1],
    ] as const;
    const options = dates.flatMap(([day, month]) => {
      const one = { ...without(phrase, "swaps"), monthDays: [day], month };
      return "schedule" in inWords(one, here, old)
        ? [`${day} ${MONTHS[month]} ${year}`.trim()]
        : [];
    });
    return ask(TWO_DATES, options);
  }
  const readings = readingsOf(hoursOf(phrase)).map((times) => times.map((time) => [time]));
  const tried =
    readings.length > 1 ? readings.map((times) => inWords({ ...phrase, times }, here, old)) : [];
  return tried.find((reading) => "refusal" in reading) ?? inWords(phrase, here, old);
}

function inWords(phrase: Phrase, here: Present, old?: number): Reading {
  const { every, stride = 1, starts, monthDays, month } = phrase;
  if (!starts && has(phrase, "daysAhead", "weeksAhead", "monthsAhead", "span", "year")) {
    return { refusal: NO_END };
  }
  const dated = has(phrase, "nth") || (has(phrase, "monthDays") && !(starts && phrase.weekdays));
  const suggested = dated
    ? { months: month === undefined || starts ? 1 : 12 }
    : { days: phrase.weekdays ? 7 : 1 };
  const { months, days, exact } = { months: 0, days: 0, exact: 0, ...(every ?? suggested) };
  const length = (days * DAY + exact) * stride;
  if (length > FARTHEST) return TOO_FAR;
  if (months === 0 && length < SECOND) {
    return { refusal: "A repeat must be at least a second long." };
  }
  if (months > 0 ? length > 0 : has(phrase, "nth")) return TOO_INTRICATE;
  if (months > 0 && 12 % (months * stride) !== 0) {
    return {
      refusal:
        "A repeat in months must fit into a year: every 1, 2, 3, 4, 6 or 12 months. For any other, give it in weeks.",
    };
  }
  if (exact > 0) return short(phrase, length, here);
  if (phrase.between || phrase.span?.exact || (months === 0 && monthDays && !starts))
    return TOO_INTRICATE;

  const today = dayOf(wallTime(here.now, here.zone));
  // After "starting", one weekday names the first day. Beside a date, it belongs to the repeat.
  const byWeekday = phrase.weekdays?.length === 1 && !has(phrase, "daysAhead", "monthDays");
  const opening = byWeekday ? phrase : without(phrase, "weekdays", "nth");
  const [start, other] = starts ? daysOf(opening, today) : [today];
  if (start === undefined) return { refusal: "There is no such day in that month." };
  if (start - today > FARTHEST) return TOO_FAR;
  if (other !== undefined) return ask(TWO_DATES);
  const chosen = timeFields(phrase, old === undefined ? old : timeOfDay(old));
  if (!("fields" in chosen)) return chosen;
  const [time = 0, ...more] = chosen.times;
  const usual = starts ? start : dayOf(old ?? today);
  const named = starts && byWeekday && length % WEEK !== 0 ? undefined : phrase.weekdays;
  const weekdays = named ?? (length % WEEK === 0 && !months ? [dateOf(usual).weekday] : undefined);

  if (months > 0 || length === DAY || length === WEEK) {
    // "Friday night at 1" is on Saturday.
    const spill = phrase.part && time >= DAY ? 1 : 0;
    const dates =
      months > 0 ? monthly(phrase, months * stride, usual) : weekly({ ...phrase, weekdays }, spill);
    if (!dates) return TOO_INTRICATE;
    const reading = line(`${chosen.fields} ${dates}`, here);
    if (!("schedule" in reading)) {
      return { refusal: "That repeat would never happen: there is no such day." };
    }
    const next = cronLine(`${chosen.fields} ${dates}`).next(wallTime(here.now, here.zone));
    if ((next ?? 0) >= start) return reading;
    if (months > 0 || (weekdays?.length ?? 0) > 1) {
      return { refusal: "That repeat can't begin later than its next time. Leave the start out." };
    }
  }
  const several = more.length > 0 || (weekdays && (weekdays.length > 1 || length % WEEK !== 0));
  if (several || phrase.except || (month !== undefined && !starts)) return TOO_INTRICATE;
  let wall = coming(start, weekdays?.[0] ?? dateOf(start).weekday) + time;
  const step = starts || (weekdays && !named) ? length : weekdays ? WEEK : DAY;
  if (wall < today) wall += Math.floor((today - wall) / step) * step;
  while (instantOf(wall, here.zone) <= here.now) wall += step;
  return { schedule: wholeDays(length, wall, here) };
}

/** It keeps its zone, since its first moment would show another time of day in any other. */
export function wholeDays(every: number, wall: number, { now, zone }: Present) {
  const [at, before] = [instantOf(wall, zone), instantOf(wall - every, zone)];
  // A first time that the clocks skip would move all the others.
  const first = wallTime(at, zone) !== wall && before <= now ? before : at;
  return { kind: "interval", every, first, zone } as const;
}

/** A repeat in hours or less. It is exact, unless it is kept to some days or some hours. */
function short(phrase: Phrase, every: number, here: Present): Reading {
  const { between, starts } = phrase;
  if (!between && !phrase.except && (starts || !namesDay(phrase))) {
    if (phrase.part && !phrase.times && !starts) return TOO_INTRICATE;
    const named = namesTime(phrase) || namesDay(phrase) || phrase.span;
    const start = named ? once(phrase, here) : undefined;
    if (start && !("schedule" in start)) return start;
    const first = (start && momentOf(start)) ?? here.now + every;
    return { schedule: { kind: "interval", every, first } };
  }
  const days = weekly(phrase, 0);
  const dated = has(without(phrase, "weekdays", "month"), ...DAY_SLOTS);
  if (!days || dated || starts || namesTime(phrase) || every % MINUTE !== 0) return TOO_INTRICATE;
  if (!between && DAY % every !== 0) return TOO_INTRICATE;
  const [from = 0] = between ? likely(between[0]) : [];
  const end = between
    ? (between[1].find((time) => time > from) ?? (between[1][0] ?? 0) + DAY)
    : DAY - MINUTE;
  const times = Array.from({ length: Math.floor((end - from) / every) + 1 }, (_, step) => [
    from + step * every,
  ]);
  // One line holds the same minutes in each hour, so the closing time may have to go.
  const chosen = [times, times.slice(0, -1)]
    .map((each) => timeFields({ times: each }))
    .find((each) => "fields" in each);
  return chosen ? line(`${chosen.fields.replace(/ 0-23$/, " *")} ${days}`, here) : TOO_INTRICATE;
}

/** The zones of fixed offsets have their signs the other way round. */
function zoneAt(offset: number): string | undefined {
  if (offset % HOUR !== 0 || offset < -12 * HOUR) return undefined;
  return offset === 0 ? "UTC" : `Etc/GMT${offset > 0 ? "-" : "+"}${Math.abs(offset) / HOUR}`;
}
