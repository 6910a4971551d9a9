/** A person's own agents. Each is a persona, a job through which it wakes and a grant, saved together. */
import type { Grants } from "../../brain/gate/grants.ts";
import type { Personas } from "../../brain/personas/personas.ts";
import type { Background } from "../../brain/run/background.ts";
import type { Runs } from "../../brain/run/runs.ts";
import type { People } from "../../brain/trust/people.ts";
import { type Clock, DAY } from "../../core/clock.ts";
import { trusted } from "../../core/label.ts";
import { code } from "../../core/markdown.ts";
import type { RunContext } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import type { Store } from "../../core/store.ts";
import { shorten } from "../../core/words.ts";
import { LEEWAY } from "../control/timing.ts";
import type { Dispatch } from "../scheduler/dispatch.ts";
import { grant, isRevoked } from "../scheduler/grant.ts";
import { type Job, type Plan, taskOf } from "../scheduler/job.ts";
import type { Jobs } from "../scheduler/jobs.ts";
import type { Scheduler } from "../scheduler/scheduler.ts";
import { spelling } from "../system/entry.ts";
import type { Schedule } from "../time/schedule.ts";
import { stampOf } from "./card.ts";
import type { Draft } from "./drafting.ts";
import { isNarrower, keptTo, readsMemories, type Setup } from "./policy.ts";
import type { SetupFiles } from "./setup-file.ts";

export interface Agent extends Pick<Draft, "setup" | "schedule"> {
  readonly name: string;
  readonly job: Job;
  /** It has found its objective met, and rests until it is resumed or given another. */
  readonly met: boolean;
}

export class Registry {
  constructor(
    private readonly parts: {
      store: Store;
      clock: Clock;
      people: People;
      personas: Personas;
      grants: Grants;
      runs: Runs;
      background: Background;
      jobs: Jobs;
      scheduler: Scheduler;
      dispatch: Dispatch;
      files: SetupFiles;
    },
  ) {
    const { store, people, jobs, dispatch, files } = parts;
    people.on("removed", ({ id }) => store.afterCommit(() => files.removeAll(id)));
    jobs.on("saved", (job) => {
      if (job.agent && job.state === "deleted") this.#deleted(job);
      if (job.agent && job.state === "paused")
        for (const made of this.madeBy(job)) dispatch.stop(made, "its agent was paused");
    });
  }

  get(id: number | undefined): Agent | undefined {
    const { store, jobs } = this.parts;
    const sql = "SELECT setup, met FROM agents WHERE job = ?";
    const row = store.get<{ setup: string; met: number }>(sql, id ?? 0);
    const job = row && jobs.get(id ?? 0);
    if (!row || !job?.agent) return undefined;
    return { ...JSON.parse(row.setup), name: job.agent, job, met: row.met === 1 };
  }

  of(person: string): Agent[] {
    const sql = "SELECT job FROM agents JOIN jobs ON jobs.id = job WHERE person = ? ORDER BY job";
    return this.parts.store
      .all<{ job: number }>(sql, person)
      .flatMap(({ job }) => this.get(job) ?? []);
  }

  named(person: string, written: string): Agent | undefined {
    return this.of(person).find(({ name }) => name === spelling(written));
  }

  find(person: string, written: string): Agent {
    const agent = this.named(person, written);
    if (agent) return agent;
    throw new Problem(
      `You have no agent of your own called ${code(shorten(written, 40))}. See /agents.`,
    );
  }

  madeBy({ id, person }: Job): Job[] {
    return this.parts.jobs.of(person).filter(({ keptBy }) => keptBy === id);
  }

  /** A setup that nobody has approved keeps only what is left of the grant. Call it in a transaction. */
  save(name: string, draft: Draft, context: RunContext, isApproved: boolean): Agent {
    const { store, personas, grants, jobs, dispatch, files } = this.parts;
    const { setup, schedule } = draft;
    const person = context.person.id;
    const before = this.named(person, name);
    const held = before ? grants.ofTask(taskOf(before.job))[0] : undefined;
    const places = draft.places.filter(
      ({ target }) => isApproved || held?.targets.includes(target),
    );
    const met = !!before?.met && before.setup.objective === setup.objective;
    const { tools, bounds, budget, instructions } = keptTo(
      { ...context, tools: undefined },
      name,
      setup,
    );
    const abilities = before && !isApproved ? before.job.inherited.abilities : context.abilities;
    const plan: Plan = {
      person,
      kind: "task",
      agent: name,
      text: name,
      label: trusted(person),
      address: before?.job.address ?? context.address,
      audience: "private",
      inherited: {
        abilities,
        tools,
        bounds,
        budget,
        instructions,
        unrecalled: !readsMemories(setup),
      },
      tools: setup.tools,
      destinations: places,
      missed: "run",
      urgent: false,
      ...this.#timing({ setup, schedule, met }),
    };
    if (before && !isNarrower(before.setup, setup)) {
      dispatch.stop(before.job, "its setup changed");
      this.#endWork(before);
    }
    const rhythm = ({ autonomy, when, objective }: Setup) => [autonomy, when, !objective].join();
    const staysOnTime = before && before.met === met && rhythm(before.setup) === rhythm(setup);
    const next = staysOnTime ? before.job.next : this.#firstWake(plan, schedule);
    const job = before ? jobs.change(before.job, { ...plan, next }) : jobs.add(plan, next);
    store.run(
      "INSERT INTO agents VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET setup = excluded.setup, met = excluded.met",
      ...[job.id, JSON.stringify({ setup, schedule }), Number(met)],
    );
    const about = setup.instructions || setup.objective || `You are ${name}.`;
    personas.save({ scope: person, name, instructions: about, tools: [...setup.tools] });
    if (isApproved || held) grant(job, `the agent ${code(name)}, ${stampOf(setup)}`, grants);
    store.afterCommit(() => files.put(person, name, before?.setup, setup));
    return { name, job, setup, schedule, met };
  }

  isRevoked({ job }: Agent): boolean {
    return isRevoked(job, this.parts.grants);
  }

  setMet(agent: Agent, met: boolean): Job {
    const { store, jobs } = this.parts;
    store.run("UPDATE agents SET met = ? WHERE job = ?", Number(met), agent.job.id);
    const job = { ...agent.job, ...this.#timing({ ...agent, met }) };
    return jobs.change(agent.job, { ...job, next: this.#firstWake(job, agent.schedule) });
  }

  /** Only an objective gives a schedule any work, and only autonomy lets it choose a time. */
  #timing({
    setup,
    schedule,
    met,
  }: Omit<Agent, "name" | "job">): Pick<Plan, "schedule" | "leeway"> {
    const isFree = setup.autonomy && !met;
    // One that chooses its own times must not sleep for ever because a wake failed, or forgot to.
    const daily: Schedule = { kind: "interval", every: DAY, first: this.parts.clock.now() };
    return {
      schedule: isFree && setup.objective ? (schedule ?? daily) : undefined,
      leeway: isFree ? LEEWAY : undefined,
    };
  }

  #firstWake(plan: Plan, chosen: Schedule | undefined): number | undefined {
    const { clock, scheduler } = this.parts;
    return plan.schedule && (chosen ? scheduler.firstTime(plan) : clock.now());
  }

  /** Its jobs, and any turn of a talk with it, hold a copy of the setup that they began under. */
  #endWork({ job, name }: Agent): void {
    const { jobs, runs, background } = this.parts;
    for (const made of this.madeBy(job)) jobs.change(made, { state: "deleted" });
    for (const { id, context } of runs.unfinished())
      if (context.person.id === job.person && context.persona === name && context.bounds)
        background.cancel(id);
  }

  #deleted(job: Job): void {
    const { store, personas, files } = this.parts;
    const agent = this.get(job.id);
    if (!agent) return;
    store.run("DELETE FROM agents WHERE job = ?", job.id);
    personas.remove({ scope: job.person, name: agent.name });
    this.#endWork(agent);
    store.afterCommit(() => files.put(job.person, agent.name, agent.setup, undefined));
  }
}
