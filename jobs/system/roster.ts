/** A person's agents as they see and change them. The command, the tools and the page all come here. */
import type { Halt } from "../../brain/run/halt.ts";
import type { People } from "../../brain/trust/people.ts";
import { type Supervision, WHAT_IS_REVIEWED } from "../../brain/trust/supervision.ts";
import { type Clock, DAY, HOUR, MINUTE } from "../../core/clock.ts";
import { code, literal, paragraphs } from "../../core/markdown.ts";
import type { Person } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { count, moment, shorten } from "../../core/words.ts";
import { describe, describeMoment } from "../time/describe.ts";
import { agentNamed, type Settings } from "./agent.ts";
import { describeEntry, type Entry, type OwnAgents, spelling, storyOf } from "./entry.ts";
import type { Passes } from "./passes.ts";
import type { Duty, Rota } from "./rota.ts";
import type { Watches } from "./watches.ts";
import { settingsFrom, type Wishes } from "./wishes.ts";

const UNITS = [
  [7 * DAY, "week"],
  [DAY, "day"],
  [HOUR, "hour"],
  [MINUTE, "minute"],
] as const;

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

  overview(person: Person): string {
    return paragraphs(...this.entries(person).map(describeEntry), this.disclosure(person));
  }

  story(person: Person, name: string): string {
    return this.named(person, name).map(storyOf).join("\n\n");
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
  settingsFor(person: Person, name: string, wishes: Wishes): Partial<Settings> {
    return settingsFrom(this.#own(person, name), wishes, this.parts.clock.now());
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
    return this.parts.own.entries(person).find((entry) => entry.name === spelling(name));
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
      name: agent.name,
      title,
      about: agent.about,
      on,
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

function everySpan(gap: number): string {
  const [length, unit] = UNITS.find(([each]) => gap % each === 0) ?? [MINUTE, "minute"];
  return `every ${gap === length ? unit : count(Math.round(gap / length), unit)}`;
}
