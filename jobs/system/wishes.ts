/** Turns what a person wants of one of Reeve's agents into its settings. It changes nothing. */
import { DAY } from "../../core/clock.ts";
import { code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { shorten, span } from "../../core/words.ts";
import { shortestGap } from "../time/next.ts";
import { readWhen } from "../time/read.ts";
import type { Settings } from "./agent.ts";
import type { Duty } from "./rota.ts";

const PLACE_LENGTH = 100;
const SPAN_ONLY = /^(?:every (?:\d+ |other )?(?:day|week)s?|daily|weekly)$/i;

/** In a person's own words. "none" takes the place away. */
export interface Wishes {
  readonly on?: boolean;
  readonly when?: string;
  readonly place?: string;
}

/** Whoever names a time wants it to run. */
export function wishesIn(words: string): Wishes {
  if (/^(on|off|resume|pause)$/i.test(words)) return { on: /^(on|resume)/i.test(words) };
  const place = /^place\b\s*(.*)$/is.exec(words)?.[1];
  if (place === "") throw new Problem("Add a town, as in `/agents brief place Porto`, or `none`.");
  return place ? { place } : { on: true, when: words };
}

export function settingsFrom(
  duty: Duty,
  { on, when, place }: Wishes,
  now: number,
): Partial<Settings> {
  if (place !== undefined && duty.agent.name !== "brief")
    throw new Problem("Only the brief has a place, for the weather.");
  const town = place?.trim().replace(/^(?:none|off)$/i, "");
  if (town && (town.length < 2 || town.length > PLACE_LENGTH))
    throw new Problem(`Name a town in ${PLACE_LENGTH} letters at most, such as “Porto, Portugal”.`);
  return {
    ...duty.watch.chosen,
    ...(on !== undefined && { on }),
    ...(when !== undefined && { when: timeIn(duty, when.trim(), now) }),
    ...(town !== undefined && { place: town }),
  };
}

function timeIn({ agent, person }: Duty, words: string, now: number): Settings["when"] {
  const present = { now, zone: person.timezone };
  const time = /^(?:at )?(\d[\d:.]*(?: ?[ap]m)?)$/i.exec(words)?.[1];
  const reading = readWhen(time && agent.punctual ? `every day at ${time}` : words, present);
  if ("refusal" in reading) throw new Problem(reading.refusal);
  const example = agent.punctual
    ? "“7:30” or “every weekday at 7”"
    : "“every 2 hours” or “every week”";
  if ("question" in reading || reading.schedule.kind === "once")
    throw new Problem(
      `I can't read ${code(shorten(words, 60))} as a repeat. Give one such as ${example}.`,
    );
  const { schedule } = reading;
  const gap = shortestGap(schedule, present);
  if (gap < (agent.soonest ?? 0))
    throw new Problem(
      `${agent.title} can't run more often than every ${span(agent.soonest ?? 0)}.`,
    );
  const isSpan = SPAN_ONLY.test(words) || (schedule.kind === "interval" && gap % DAY !== 0);
  if (isSpan && agent.punctual) throw new Problem(`Give a time of day, such as ${example}.`);
  return isSpan ? gap : schedule;
}
