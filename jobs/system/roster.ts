/** A person's agents as they see and change them. The command, the tools and the page all come here. */
import type { Halt } from "../../brain/run/halt.ts";
import type { People } from "../../brain/trust/people.ts";
import { type Supervision, WHAT_IS_REVIEWED } from "../../brain/trust/supervision.ts";
import { type Clock, DAY, HOUR, MINUTE } from "../../core/clock.ts";
import type { Answer, Shortcut } from "../../core/command.ts";
import type { Label } from "../../core/label.ts";
import { code, literal } from "../../core/markdown.ts";
import type { Person } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { count, moment, shorten, span } from "../../core/words.ts";
import { describe, describeMoment } from "../time/describe.ts";
import { shortestGap } from "../time/next.ts";
import { readWhen } from "../time/read.ts";
import { agentNamed, type Settings } from "./agent.ts";
import type { Passes } from "./passes.ts";
import type { Duty, Rota } from "./rota.ts";
import type { Watches } from "./watches.ts";

const PLACE_LENGTH = 100;
const SPAN_ONLY = /^(?:every (?:\d+ |other )?(?:day|week)s?|daily|weekly)$/i;
const UNITS = [
  [7 * DAY, "week"],
  [DAY, "day"],
  [HOUR, "hour"],
  [MINUTE, "minute"],
] as const;

/** One line of `/agents` and one card of the page, whatever kind of agent it is. Its texts are Markdown. */
export interface Entry {
  readonly name: string;
  readonly title: string;
  readonly about: string;
  readonly on: boolean;
  readonly when: string;
  /** Absent if it has no use for one. */
  readonly place?: string;
  /** When it last looked and next will, and what is wrong. */
  readonly standing: string;
  readonly troubled: boolean;
  readonly changeable: boolean;
  readonly runnable: boolean;
  history(limit: number): { readonly markdown: string; readonly run?: number }[];
  /** Of an agent that the person made. */
  readonly own?: {
    /** Whether its objective is. */
    readonly met: boolean;
    /** Its setup file, and the plain text that is in force. */
    readonly path: string;
    setup(): string;
    /** Its subgoals and notes. */
    kept(): string;
    /** Of those, and of its journal. */
    label(): Label;
  };
}

export interface OwnAgents {
  entries(person: Person): Entry[];
  /** Serves `/agents NAME WISH`. Nothing, if that concerns none of these. */
  answer(person: Person, name: string, wish: string): Answer | Shortcut | undefined;
}

/** In a person's own words. "none" takes the place away. */
export interface Wishes {
  readonly on?: boolean;
  readonly when?: string;
  readonly place?: string;
}

export class Roster {
  constructor(
    private readonly parts: {
      clock: Clock;
      halt: Halt;
      people: People;
      supervision: Supervision;
      watches: Watches;
      rota: Rota;
      passes: Passes;
      own: OwnAgents;
    },
  ) {}

  entries(person: Person): Entry[] {
    const { own, rota } = this.parts;
    return [...own.entries(person), ...rota.of(person).map((duty) => this.#entry(duty))];
  }

  /** Markdown for someone who is supervised, and otherwise empty. */
  disclosure({ id }: Person): string {
    const { people, supervision } = this.parts;
    const names = supervision
      .over(id)
      .map(({ supervisor }) => literal(people.get(supervisor)?.name ?? ""));
    return names.length > 0
      ? `You are supervised by ${names.join(" and ")}. ${WHAT_IS_REVIEWED}`
      : "";
  }

  /** Changes nothing. Throws a `Problem` if the wishes can't be met. */
  settingsFor(person: Person, name: string, { on, when, place }: Wishes): Partial<Settings> {
    const duty = this.#own(person, name);
    if (place !== undefined && duty.agent.name !== "brief")
      throw new Problem("Only the brief has a place, for the weather.");
    const town = place?.trim().replace(/^(?:none|off)$/i, "");
    if (town && (town.length < 2 || town.length > PLACE_LENGTH))
      throw new Problem(
        `Name a town in ${PLACE_LENGTH} letters at most, such as “Porto, Portugal”.`,
      );
    return {
      ...duty.watch.chosen,
      ...(on !== undefined && { on }),
      ...(when !== undefined && { when: this.#read(duty, when.trim()) }),
      ...(town !== undefined && { place: town }),
    };
  }

  /** Call it in a transaction. Returns Markdown. */
  set(person: Person, name: string, chosen: Partial<Settings>): string {
    const { clock, watches, passes } = this.parts;
    const { watch, agent, settings: before } = this.#own(person, name);
    const { on, when } = { ...agent.defaults(person), ...chosen };
    const now = clock.now();
    const isNewTime =
      typeof when !== "number" && JSON.stringify(when) !== JSON.stringify(before.when);
    // Triage starts from now, and not from the mail of all the time for which it was off.
    const afresh =
      agent.name === "triage" ? { cursor: undefined, retry: now } : { retry: undefined };
    watches.change(watch, {
      chosen,
      ...(isNewTime && { since: now }),
      ...(on && !before.on && { since: now, faults: {}, ...afresh }),
    });
    passes.plan(person.id);
    const entry = this.#entry(this.#own(person, name));
    const hint =
      entry.on && entry.place === ""
        ? " For the weather, send `/agents brief place` and your town."
        : "";
    return describeEntry(entry) + hint;
  }

  /** Throws a `Problem` if it can't be run now. Otherwise returns what runs it, in a transaction. */
  runner(person: Person, name: string): () => string {
    const { halt, passes } = this.parts;
    const duty = this.#own(person, name);
    const { watch, agent, settings, title } = duty;
    const bar =
      (!settings.on && `${title} is off. Send ${code(`/agents ${agent.name} on`)} first.`) ||
      (halt.isOn() && "I'm halted, so no agent runs. The owner can end that with /resume.") ||
      (passes.isBusy(watch) && `${title} is in the middle of a pass.`) ||
      agent.idle?.(person);
    if (bar) throw new Problem(bar);
    return () => {
      passes.begin(duty, true);
      return `${title} is running. I'll tell you what it finds.`;
    };
  }

  /** Several people may be under review. */
  named(person: Person, name: string): Entry[] {
    const own = this.ownNamed(person, name);
    return own ? [own] : this.#named(person, name).map((duty) => this.#entry(duty));
  }

  ownNamed(person: Person, name: string): Entry | undefined {
    const wanted = name.trim().normalize("NFC").toLowerCase();
    return this.parts.own.entries(person).find((entry) => entry.name === wanted);
  }

  #named(person: Person, name: string): [Duty, ...Duty[]] {
    const all = this.parts.rota.of(person);
    const [first, ...others] = all.filter(({ agent }) => agent.name === agentNamed(name));
    if (first) return [first, ...others];
    const names = [...new Set(this.entries(person).map((entry) => code(entry.name)))].join(", ");
    throw new Problem(`You have no agent called ${code(shorten(name, 40))}. Yours are ${names}.`);
  }

  #own(person: Person, name: string): Duty {
    const [duty] = this.#named(person, name);
    if (!duty.agent.fixed) return duty;
    throw new Problem(
      "The review runs each night at 04:00, and at no other time. The owner ends it under People on the admin page.",
    );
  }

  #read({ agent, person }: Duty, words: string): Settings["when"] {
    const present = { now: this.parts.clock.now(), zone: person.timezone };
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

  #entry(duty: Duty): Entry {
    const { clock, rota, watches, passes } = this.parts;
    const { watch, agent, person, settings, title } = duty;
    const { on, when } = settings;
    const present = { now: clock.now(), zone: person.timezone };
    const idle = on && agent.idle?.(person);
    const next = rota.nextOf(duty);
    const faults = next ? Object.values(watch.faults) : [];
    const standing = [
      idle,
      watch.lastPass && `Last pass ${describeMoment(watch.lastPass, present)}.`,
      passes.isBusy(watch)
        ? "A pass is under way."
        : next && `Next ${describeMoment(Math.max(next, present.now), present)}.`,
      ...faults.map(({ why }) => `⚠️ ${why}`),
    ];
    return {
      ...{ name: agent.name, title, about: agent.about, on },
      when: typeof when === "number" ? everySpan(when) : describe(when, present),
      place: agent.name === "brief" ? (settings.place ?? "") : undefined,
      standing: standing.filter(Boolean).join(" "),
      troubled: faults.length > 0,
      changeable: !agent.fixed,
      runnable: on && !agent.fixed && !idle,
      history: (limit) =>
        watches.history(watch, limit).map(({ at, asked, run, outcome, summary }) => ({
          markdown: `${moment(at, person.timezone)}${asked ? ", at your request" : ""}: ${outcome}. ${summary}`,
          run: run ?? undefined,
        })),
    };
  }
}

export function describeEntry({ title, name, on, when, place, standing, own }: Entry): string {
  const weather = place ? `, with the weather for ${code(place)}` : "";
  return `**${title}** (${code(name)}): ${on ? when + weather : own ? "paused" : "off"}. ${standing}`.trim();
}

function everySpan(gap: number): string {
  const [length, unit] = UNITS.find(([each]) => gap % each === 0) ?? [MINUTE, "minute"];
  return `every ${gap === length ? unit : count(Math.round(gap / length), unit)}`;
}
