/** The one evaluation, which the CLI and the set-up page both start, watch and stop. */
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Brain } from "../../brain/brain.ts";
import type { ChangingModels } from "../../brain/models/models.ts";
import type { ModelConfig } from "../../core/config-schema.ts";
import type { Caller } from "../../core/local-socket.ts";
import { code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import type { Secrets } from "../../core/secrets.ts";
import type { Settings } from "../../core/settings.ts";
import type { OpenThrowaway } from "./attempt.ts";
import type { Outcome, Report } from "./report.ts";

const LOOK_EVERY = 200;
const HALTED = "Reeve is halted, so no model is tried. End that with `reeve resume`.";

const wishes = z.object({ model: z.string().optional(), only: z.array(z.string()).default([]) });

export interface Progress {
  readonly model: string;
  readonly total: number;
  readonly outcomes: readonly Outcome[];
}

export type Standing =
  | ({ readonly state: "running" } & Progress)
  | { readonly state: "done"; readonly report: Report; readonly at: number }
  | { readonly state: "failed"; readonly why: string };

export class Evaluation {
  #standing: Standing | undefined;
  #stopper = new AbortController();
  #ended: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly parts: {
      brain: Brain;
      models: ChangingModels;
      settings: Settings;
      secrets: Secrets;
      openThrowaway: OpenThrowaway;
    },
  ) {
    parts.brain.halt.on("halted", () => void this.stop(HALTED));
  }

  /** Of the latest one since Reeve started. */
  get standing(): Standing | undefined {
    return this.#standing;
  }

  /** What the config's models are called. The one that is tried by default comes first. */
  names(): string[] {
    const { models } = this.parts;
    return [...new Set([...models.options("chat"), ...models.options()].map(({ name }) => name))];
  }

  /** Resolves once it is under way, and `standing` shows the rest. It is booked to `person`, an owner. */
  async start(input: unknown, person: string | undefined): Promise<{ report: Promise<Report> }> {
    const { brain, settings, secrets, openThrowaway: open } = this.parts;
    const { home, clock, log } = brain.services;
    const { model: wanted, only } = wishes.parse(input ?? {});
    const { runSuite, tasksNamed } = await import("./suite.ts");
    const tasks = tasksNamed(only);
    const models = this.parts.models.candidate(this.#entry(wanted), (key) => secrets.resolve(key));
    // One that Reeve picks has no name until it is found.
    if (!settings.current().models[0]) await models.check(new AbortController().signal);
    if (brain.halt.isOn()) throw new Problem(HALTED);
    if (this.#standing?.state === "running")
      throw new Problem("A model is being tried already. Wait for that, or stop it.");
    const outcomes: Outcome[] = [];
    const model = models.health()[0]?.name ?? "";
    this.#standing = { state: "running", model, total: tasks.length, outcomes };
    this.#stopper = new AbortController();
    const report = runSuite(tasks, {
      open,
      root: home.root,
      models,
      clock,
      signal: this.#stopper.signal,
      payer: { person, purpose: "eval", background: false, owner: true },
      onOutcome: (outcome) => void outcomes.push(outcome),
    });
    this.#ended = report.then(
      (report) => {
        this.#standing = { state: "done", report, at: clock.now() };
      },
      (err: unknown) => {
        if (!(err instanceof Problem)) log.error({ err }, "an evaluation broke");
        const why = err instanceof Problem ? err.message : "It broke. `reeve logs` says why.";
        this.#standing = { state: "failed", why };
      },
    );
    return { report };
  }

  /** Resolves once the throwaway home is gone. */
  async stop(why = "Stopped, so there is no score."): Promise<void> {
    this.#stopper.abort(new Problem(why));
    await this.#ended;
  }

  /** For the CLI, which is told of each outcome once. It goes on while the caller answers true. */
  async follow(input: unknown, caller: Caller<Progress>): Promise<Report> {
    const { report } = await this.start(input, this.parts.brain.people.owners()[0]?.id);
    const running = this.#standing;
    for (let told = 0; running?.state === "running"; ) {
      const isOver = this.#standing !== running;
      const outcomes = running.outcomes.slice(told);
      told += outcomes.length;
      const goesOn = await caller({ ...running, outcomes }).catch(() => false);
      if (isOver) break;
      if (!goesOn && this.#standing === running) await this.stop();
      await Promise.race([report.catch(() => {}), sleep(LOOK_EVERY)]);
    }
    return report;
  }

  /** By default, the one that chat goes to first. With none in the config, Reeve picks from Ollama's. */
  #entry(wanted = "chat"): ModelConfig {
    const { models, settings } = this.parts;
    const names = models.options().map(({ name }) => name);
    const index = names.indexOf(models.options(wanted)[0]?.name ?? "");
    if (index >= 0) return settings.current().models[index] ?? { provider: "ollama" };
    throw new Problem(
      `No model in config.yaml is called ${code(wanted)}. Add it there, or choose from ${names.map(code).join(", ")}.`,
    );
  }
}
