/** Cron lines, on wall time. croner is told of no zone, so the daylight-saving rules are ours. */
import { createRequire } from "node:module";
import type * as Croner from "croner";
import { HOUR, MINUTE } from "../../core/clock.ts";
import { code } from "../../core/markdown.ts";

export interface CronLine {
  /** As they were written. */
  readonly fields: Readonly<Record<"minute" | "hour" | "date" | "month" | "weekday", string>>;
  /** Since midnight, in order. */
  readonly times: readonly number[];
  readonly everyHour: boolean;
  /** The first wall time after this one. */
  next(wall: number): number | undefined;
  describe(): string;
}

const OPTIONS = { utcOffset: 0, sloppyRanges: true };
/** croner holds some 80 KB for each line. */
const MOST_KEPT = 64;
const FIELDS: Partial<Record<string, string>> = {
  minute: "minute, which goes from 0 to 59",
  hour: "hour, which goes from 0 to 23",
  day: "day of the month, which goes from 1 to 31",
  month: "month, which goes from 1 to 12",
  dayOfWeek: "weekday, which goes from 0 to 7 with Sunday at both ends",
};

let library: typeof Croner | undefined;
const kept = new Map<string, CronLine>();

function croner(): typeof Croner {
  library ??= createRequire(import.meta.url)("croner") as typeof Croner;
  return library;
}

export function cronLine(text: string): CronLine {
  const line = kept.get(text) ?? parse(text);
  if (kept.size > MOST_KEPT) kept.clear();
  kept.set(text, line);
  return line;
}

/** Why this is no cron line, or one that never fires after `now`. */
export function cronFault(text: string, now: number): string | undefined {
  const fields = text.split(" ").length;
  if (fields !== 5) {
    return `A cron line has five fields (minute, hour, day, month and weekday), and ${code(text)} has ${fields}.`;
  }
  const check = croner().Cron.validate(text, OPTIONS);
  if (!check.valid) {
    const field = FIELDS[check.field ?? ""] ?? "fields";
    return `The cron line ${code(text)} has a mistake in its ${field}.`;
  }
  if (cronLine(text).next(now) !== undefined) return undefined;
  return `The cron line ${code(text)} would never fire, since there is no such date.`;
}

function parse(text: string): CronLine {
  const cron = new (croner().Cron)(text, OPTIONS);
  const pattern = new (croner().CronPattern)(text, undefined, OPTIONS);
  const chosen = (flags: number[]) => flags.flatMap((flag, value) => (flag ? [value] : []));
  const [hours, minutes] = [chosen(pattern.hour), chosen(pattern.minute)];
  const [minute = "", hour = "", date = "", month = "", weekday = ""] = text.split(" ");
  return {
    fields: { minute, hour, date, month, weekday },
    times: hours.flatMap((hour) => minutes.map((minute) => hour * HOUR + minute * MINUTE)),
    everyHour: hours.length === 24,
    next: (wall) => cron.nextRun(new Date(wall))?.getTime(),
    describe: () => cron.describe() ?? "",
  };
}
