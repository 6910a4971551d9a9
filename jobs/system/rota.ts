/** Who has which agent, and when its next pass is due. That always follows from the stored state. */
import type { People } from "../../brain/trust/people.ts";
import type { Clock } from "../../core/clock.ts";
import { literal } from "../../core/markdown.ts";
import { abilitiesOf, type Person } from "../../core/person.ts";
import { nextAfter } from "../time/next.ts";
import type { Agent, Settings } from "./agent.ts";
import type { Watch, Watches } from "./watches.ts";

/** A watch, with all that it refers to. */
export interface Duty {
  readonly watch: Watch;
  readonly agent: Agent;
  readonly person: Person;
  readonly settings: Settings;
  /** Markdown. */
  readonly title: string;
}

export class Rota {
  constructor(
    private readonly parts: {
      clock: Clock;
      people: People;
      watches: Watches;
      agents: readonly Agent[];
    },
  ) {}

  /** In the order of the agents. One that they have just come to have gets its watch here. */
  of(person: Person): Duty[] {
    const { agents, watches } = this.parts;
    return agents.flatMap((agent) =>
      subjectsOf(agent, person).flatMap((subject) => {
        watches.ensure(person.id, agent.name, subject);
        return this.dutyOf(watches.find(person.id, agent.name, subject)) ?? [];
      }),
    );
  }

  /** Nothing if its person may no longer have it. */
  dutyOf(watch: Watch | undefined): Duty | undefined {
    const { agents, people } = this.parts;
    const agent = agents.find(({ name }) => name === watch?.agent);
    const person = watch && people.get(watch.person);
    if (!agent || !person || !subjectsOf(agent, person).includes(watch.subject)) return undefined;
    const subject = people.get(watch.subject);
    const title = agent.title + (subject ? ` of ${literal(subject.name)}` : "");
    const settings = { ...agent.defaults(person), ...watch.chosen };
    return { watch, agent, person, settings, title };
  }

  /** Nothing while it is off or idle. However many times were missed, they make one. */
  nextOf({ watch, agent, person, settings }: Duty): number | undefined {
    if (!settings.on || agent.idle?.(person)) return undefined;
    const since = Math.min(watch.since, this.parts.clock.now());
    const zone = (this.parts.people.get(watch.subject) ?? person).timezone;
    return watch.retry ?? timeAfter(settings, since, zone);
  }
}

export function timeAfter({ when }: Settings, since: number, zone: string): number | undefined {
  return typeof when === "number" ? since + when : nextAfter(when, since, zone);
}

function subjectsOf(agent: Agent, person: Person): string[] {
  return abilitiesOf(person).includes("memory") ? (agent.subjects?.(person) ?? [""]) : [];
}
