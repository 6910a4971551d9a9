/** The arithmetic of days. A day is the wall time of its midnight. */
import { DAY } from "../../core/clock.ts";

export const WEEK = 7 * DAY;
/** As a day of the month, or as the number of a weekday in it. */
export const LAST = -1;
export const WORKDAYS = [1, 2, 3, 4, 5];
export const WEEKEND = [6, 0];

/** Months count from 0 and weekdays from Sunday, as in `Date`. */
export function dateOf(wall: number) {
  const date = new Date(wall);
  const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()];
  return { year, month, day: date.getUTCDate(), weekday: date.getUTCDay() };
}

export function daysInMonth(year: number, month: number): number {
  return dateOf(Date.UTC(year, month + 1, 0)).day;
}

/** A month after 31 January is the last of February. */
export function monthsAfter(wall: number, months: number): number {
  const { year, month, day } = dateOf(wall);
  const kept = Math.min(day, daysInMonth(year, month + months));
  return wall + Date.UTC(year, month + months, kept) - Date.UTC(year, month, day);
}

/** That weekday in the week of `day`. Weeks begin on Monday. */
export function inWeekOf(day: number, weekday: number): number {
  return day + (((weekday + 6) % 7) - ((dateOf(day).weekday + 6) % 7)) * DAY;
}

/** The first such weekday from `day` on. */
export function coming(day: number, weekday: number): number {
  return day + ((weekday - dateOf(day).weekday + 7) % 7) * DAY;
}
