/** The gaps that all of a person's calendars leave. */
import { DAY, HOUR, MINUTE } from "../../core/clock.ts";
import { Problem } from "../../core/problem.ts";
import type { Call, Result } from "../../core/tool.ts";
import { dayOf, instantOf, timeOfDay, wallTime } from "../../core/wall-clock.ts";
import { clockWords } from "../../core/words.ts";
import type { Agenda } from "./agenda.ts";
import { type Found, isBusy, isDeclined } from "./filing.ts";
import { fromCalendars, periodOf, periodWords } from "./listing.ts";
import type { Window } from "./occurrences.ts";
import { timeWords } from "./wording.ts";

const USUAL_HOURS: Window = [9 * HOUR, 18 * HOUR];
const MOST_GAPS = 60;
const MOST_NOTED = 10;

export async function freeTime(
  agenda: Agenda,
  { when, length, hours }: { when?: string; length?: string; hours?: string },
  call: Call,
): Promise<Result> {
  const { id: person, timezone: zone } = call.context.person;
  const accounts = agenda.accountsOf(person);
  const period = periodOf(agenda, when, call);
  const { days, exact } = agenda.parts.times.length(length || "30 minutes");
  // "Friday evening" has hours of its own, and whole days have none.
  const wholeDays = period.every((at) => timeOfDay(wallTime(at, zone)) < MINUTE);
  const daily =
    days > 0 ? undefined : hours ? hoursIn(agenda, hours) : wholeDays ? USUAL_HOURS : undefined;
  if (period[1] <= call.at)
    throw new Problem("That time has passed. Give a period that is to come.");
  const open = (daily ? eachDay(period, daily, zone) : [period]).map(
    ([from, to]): Window => [Math.max(from, call.at), to],
  );
  const { events, troubles } = await agenda.look(
    accounts,
    [period[0], period[1] + DAY],
    call.signal,
  );
  // A day on which the clocks go forward is an hour short.
  const least = days * DAY + exact - (days > 0 ? HOUR : 0);
  const gaps = gapsIn(open, events.filter(isBusy)).filter(([from, to]) => to - from >= least);
  const within = daily
    ? `, ${daily.map((time) => clockWords(time, "UTC")).join("–")} each day`
    : "";
  const notes = events
    .filter((event) => event.allDay && event.start < period[1] && !isDeclined(event))
    .slice(0, MOST_NOTED)
    .map(
      (event) =>
        `${isBusy(event) ? "Counted" : "Not counted"} as busy: ${event.entry.title}, ${timeWords(event, zone)}`,
    );
  return fromCalendars(accounts, [
    ...(troubles.length > 0 ? ["Some of these times may be taken after all:", ...troubles] : []),
    `${gaps.length > 0 ? "Free" : "Never free"} for ${length || "30 minutes"} or more, ${periodWords(period, zone)}${within}`,
    ...gaps
      .slice(0, MOST_GAPS)
      .map(([start, end]) => timeWords({ start, end, allDay: false }, zone)),
    ...(gaps.length > MOST_GAPS ? ["There is more after that."] : []),
    ...notes,
  ]);
}

/** Since midnight. The end may be on the next day. */
function hoursIn({ parts }: Agenda, words: string): Window {
  if (/^(any|all)\b/i.test(words)) return [0, DAY];
  // On day 0 in UTC, an instant is the time since midnight.
  return parts.times.period(`today ${words}`, { now: 0, zone: "UTC" });
}

function eachDay([from, to]: Window, [opens, closes]: Window, zone: string): Window[] {
  const days: Window[] = [];
  for (let day = dayOf(wallTime(from, zone)); instantOf(day, zone) < to; day += DAY) {
    const end = instantOf(day + closes, zone);
    days.push([
      Math.max(from, instantOf(day + opens, zone)),
      closes > DAY ? end : Math.min(to, end),
    ]);
  }
  return days;
}

/** Both are in order. */
function gapsIn(open: Window[], busy: Found[]): Window[] {
  const gaps: Window[] = [];
  let [next, busyUntil] = [0, Number.NEGATIVE_INFINITY];
  for (const [from, to] of open) {
    for (let event = busy[next]; event && event.start < to; event = busy[++next]) {
      gaps.push([Math.max(from, busyUntil), event.start]);
      busyUntil = Math.max(busyUntil, event.end);
    }
    gaps.push([Math.max(from, busyUntil), to]);
  }
  return gaps.filter(([from, to]) => to > from);
}
