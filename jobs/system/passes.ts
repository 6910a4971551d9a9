/**
 * Takes a pass from its due time to its end, one at a time for each watch. What a look has found
 * is held only in memory: the cursor has not moved, so after a restart the run just looks again.
 */
import { z } from "zod";
import type { Budget } from "../../brain/budget/budget.ts";
import type { Models } from "../../brain/models/model.ts";
import type { Background } from "../../brain/run/background.ts";
import type { Halt } from "../../brain/run/halt.ts";
import type { Runs } from "../../brain/run/runs.ts";
import { isCall, type NewStep, planned, type Steps } from "../../brain/run/steps.ts";
import type { People } from "../../brain/trust/people.ts";
import { HOUR } from "../../core/clock.ts";
import type { Timetable } from "../../core/due.ts";
import type { Services } from "../../core/feature.ts";
import { CODE, trusted } from "../../core/label.ts";
import { unmarked } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { type Call, defineTool, failure, type Result, type Tool } from "../../core/tool.ts";
import type { Outcome, Work } from "./agent.ts";
import { type Endings, WHOLE } from "./endings.ts";
import type { Duty, Rota } from "./rota.ts";
import { Sieve } from "./sieve.ts";
import type { Watch, Watches } from "./watches.ts";

const TOOL = "agent_pass";

export class Passes {
  readonly #timetable: Timetable;
  /** By watch. */
  readonly #looking = new Map<number, AbortController>();
  /** By run. */
  readonly #found = new Map<number, Work<unknown>>();

  constructor(
    private readonly parts: Pick<Services, "store" | "clock" | "log" | "due"> & {
      people: People;
      halt: Halt;
      budget: Budget;
      models: Models;
      runs: Runs;
      steps: Steps;
      background: Background;
      watches: Watches;
      rota: Rota;
      endings: Endings;
    },
  ) {
    const { due, runs, budget, watches, rota, endings } = parts;
    this.#timetable = due.timetable("agent", (id) => {
      const duty = rota.dutyOf(watches.get(Number(id)));
      if (!duty || parts.halt.isOn()) return;
      // Its end sets the next due time, unless that can't be stored.
      this.#timetable.set(id, parts.clock.now() + HOUR);
      this.begin(duty, false);
    });
    runs.on("ended", ({ id, context }) => {
      if (!context.abilities.includes("pass")) return;
      this.#found.delete(id);
      const pass = watches.running(id);
      if (pass) endings.fail(pass.watch, "It was stopped before it had finished.", { pass });
      this.plan(context.person.id);
    });
    // A halt that ends eases the budget too.
    budget.on("eased", () => this.planAll({ impatient: true }));
    due.on("rewound", () => this.planAll({ impatient: true }));
  }

  planAll({ impatient = false } = {}): void {
    const { store, clock, people, watches } = this.parts;
    store.transaction(() => {
      for (const { id } of people.all()) {
        for (const watch of impatient ? watches.of(id) : [])
          if (watch.retry) watches.change(watch, { retry: clock.now() });
        this.plan(id);
      }
    });
  }

  /** Brings a person's due times in step with their settings, and stops what they no longer have. */
  plan(id: string, { leaving = false } = {}): void {
    const { people, watches, rota, background } = this.parts;
    const person = leaving ? undefined : people.get(id);
    const duties = person ? rota.of(person) : [];
    for (const watch of watches.of(id)) {
      const duty = duties.find((each) => each.watch.id === watch.id);
      const next = duty && rota.nextOf(duty);
      if (next !== undefined) {
        if (!this.isBusy(watch) && this.#timetable.get(String(watch.id)) !== next)
          this.#timetable.set(String(watch.id), next);
        continue;
      }
      this.#looking.get(watch.id)?.abort();
      this.#looking.delete(watch.id);
      const [latest] = watches.history(watch, 1);
      if (latest?.outcome === "running") {
        watches.close(latest.id, "failed", "It was switched off before it had finished.");
        background.cancel(latest.run ?? 0);
      }
      this.#timetable.clear(String(watch.id));
      if (!duty) watches.remove(watch);
    }
  }

  isBusy(watch: Watch): boolean {
    const [latest] = this.parts.watches.history(watch, 1);
    return this.#looking.has(watch.id) || latest?.outcome === "running";
  }

  /** Call it in a transaction. */
  begin(duty: Duty, asked: boolean): void {
    const { store, log } = this.parts;
    const { id } = duty.watch;
    store.afterCommit(() => {
      if (this.isBusy(duty.watch)) return;
      const looking = new AbortController();
      this.#looking.set(id, looking);
      void this.#look(duty, asked, looking.signal)
        .catch((error: unknown) => this.#reasonFor(error))
        .then((found) => {
          if (looking.signal.aborted) return;
          this.#looking.delete(id);
          store.transaction(() => this.#take(duty, asked, found));
        })
        .catch((err: unknown) => log.error({ err }, "a pass cannot be stored"));
    });
  }

  stop(): void {
    for (const looking of this.#looking.values()) looking.abort();
  }

  tool(): Tool {
    return defineTool({
      name: TOOL,
      set: "agents",
      description: "Make one pass of a system agent.",
      arguments: z.object({}),
      effect: "read",
      needs: "pass",
      activity: "Looking",
      prepare: async (_, call) => ({
        target: call.context.task?.id ?? "",
        card: "Look, and report",
        perform: () => this.#judge(call),
      }),
    });
  }

  async #look({ watch, agent, person, settings }: Duty, asked: boolean, signal: AbortSignal) {
    const { id, subject, cursor, since, faults } = watch;
    return agent.look({
      watch: id,
      person,
      subject,
      settings,
      cursor,
      asked,
      since,
      faults,
      signal,
    });
  }

  #take(duty: Duty, asked: boolean, found: string | Outcome<unknown> | Work<unknown>): void {
    const { background, watches, endings } = this.parts;
    const { watch, agent, person, title } = duty;
    if (typeof found === "string") endings.fail(watch.id, found, { asked });
    else if (!("judge" in found)) endings.succeed(watch.id, found, { asked });
    else {
      const calls = [...(found.first ? [found.first] : []), { tool: TOOL, arguments: {} }];
      const limits = { abilities: ["search"], tools: calls.map(({ tool }) => tool) } as const;
      const brief: NewStep[] = [
        { kind: "said", text: unmarked(title), label: trusted(CODE) },
        ...calls.flatMap((call) => planned(call, trusted(CODE))),
      ];
      const task = { id: agent.name, title };
      const run = background.begin(background.homeOf(person), task, limits, brief, "pass");
      watches.open(watch, asked, run.id);
      this.#found.set(run.id, found);
    }
    this.plan(person.id);
  }

  async #judge(call: Call): Promise<Result> {
    const { watches, rota, steps, endings } = this.parts;
    const pass = watches.running(call.run);
    const duty = rota.dutyOf(pass && watches.get(pass.watch));
    // The process ended between storing the outcome and storing this call's result.
    if (!pass || !duty) return { ok: true, output: "Done." };
    const sieve = new Sieve(this.parts, call, WHOLE in duty.watch.faults);
    const first = steps.of(call.run).find(isCall);
    try {
      const found =
        this.#found.get(call.run) ?? (await this.#look(duty, pass.asked === 1, call.signal));
      this.#found.delete(call.run);
      const outcome =
        "judge" in found
          ? await found.judge(sieve, first && { ...first, ok: first.state === "done" })
          : found;
      call.signal.throwIfAborted();
      endings.succeed(pass.watch, outcome, { pass, isLocal: sieve.isLocal });
      return { ok: true, output: unmarked(outcome.summary) };
    } catch (error) {
      if (call.signal.aborted) return failure("Stopped.");
      const why = this.#reasonFor(error);
      endings.fail(pass.watch, why, { pass });
      return failure(unmarked(why));
    }
  }

  #reasonFor(err: unknown): string {
    if (err instanceof Problem) return err.message;
    this.parts.log.error({ err }, "a pass broke");
    return "Something broke inside me. It's in my log.";
  }
}
