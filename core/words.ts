/** Text, numbers, spans and times as people read them. */
import { DAY, HOUR, MINUTE, SECOND } from "./clock.ts";

const SPELLING = [
  // A joiner in Persian or an Indic script, or within an emoji.
  String.raw`(?<=[^\p{ASCII}\p{DI}]\ufe0f?)[\u200c\u200d](?!\p{DI})`,
  // The mark that makes a symbol an emoji, or a digit a keycap.
  String.raw`(?<=\p{Extended_Pictographic})\ufe0f|(?<=[\d#*])\ufe0f(?=\u20e3)`,
].join("|");

/** Characters that hide or reorder text, apart from those that are part of its spelling. */
export const INVISIBLE = new RegExp(
  String.raw`(?![\n\t]|${SPELLING})[\p{Cc}\p{Cf}\p{DI}\p{Zl}\p{Zp}]`,
  "gu",
);

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${String(amount).replace(/\B(?=(\d{3})+$)/g, ",")} ${amount === 1 ? noun : plural}`;
}

/** "a, b and c" */
export function listed(items: readonly (string | number)[]): string {
  return items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : items.join();
}

/** "3rd" */
export function ordinal(number: number): string {
  const teen = Math.floor(number / 10) % 10 === 1;
  return `${number}${(!teen && ["th", "st", "nd", "rd"][number % 10]) || "th"}`;
}

export function size(bytes: number): string {
  const megabytes = bytes / (1024 * 1024);
  // Rounded up, so that a file just over a limit does not seem to be within it.
  if (megabytes >= 1) return `${Math.ceil(megabytes * 10) / 10} MB`;
  return bytes >= 1024 ? `${Math.ceil(bytes / 1024)} KB` : count(bytes, "byte");
}

export function span(milliseconds: number): string {
  if (milliseconds >= 2 * DAY) return count(Math.round(milliseconds / DAY), "day");
  if (milliseconds >= 2 * HOUR) return count(Math.round(milliseconds / HOUR), "hour");
  if (milliseconds >= 2 * MINUTE) return count(Math.round(milliseconds / MINUTE), "minute");
  if (milliseconds >= SECOND) return count(Math.round(milliseconds / SECOND), "second");
  return `${Math.round(milliseconds)} ms`;
}

/** At most `length` UTF-16 units, and never half of a surrogate pair. */
export function head(text: string, length: number): string {
  if (text.length <= length) return text;
  return text.slice(0, /[\ud800-\udbff]/.test(text.charAt(length - 1)) ? length - 1 : length);
}

/** As `head`, from the other end. */
export function tail(text: string, length: number): string {
  return text.slice(-length).replace(/^[\udc00-\udfff]/, "");
}

/** With one space for each run of white space and control characters, and none at the ends. */
export function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, " ").trim();
}

export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${head(text, length - 1)}…`;
}

// A formatter is costly to make, and there are only as many as there are time zones in use.
const formatters = new Map<string, Intl.DateTimeFormat>();

/** "Fri 25 Dec 2026, 09:30" */
export function moment(at: number, timeZone: string): string {
  const formatter =
    formatters.get(timeZone) ??
    new Intl.DateTimeFormat("en-US", {
      timeZone,
      weekday: "short",
      day: "numeric",
      month: "short",
      year: "numeric",
      hour: "2-digit",
      minute: "2-digit",
      hourCycle: "h23",
    });
  formatters.set(timeZone, formatter);
  const { weekday, day, month, year, hour, minute } = Object.fromEntries(
    formatter.formatToParts(at).map((part) => [part.type, part.value]),
  );
  return `${weekday} ${day} ${month} ${year}, ${hour}:${minute}`;
}

/** "Fri 25 Dec 2026" */
export function dayWords(at: number, timeZone: string): string {
  return moment(at, timeZone).slice(0, -", 09:30".length);
}

/** "09:30" */
export function clockWords(at: number, timeZone: string): string {
  return moment(at, timeZone).slice(-"09:30".length);
}

/** Numbered as in `Date`. */
export const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
export const MONTHS =
  "January February March April May June July August September October November December".split(
    " ",
  );
