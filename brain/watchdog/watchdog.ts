/**
 * Holds each answer and each tool's failure against the owner's rules. A rule fires in the
 * transaction that saves the step, so it fires once whenever Reeve is killed.
 */
import { type Clock, MINUTE } from "../../core/clock.ts";
import type { Config } from "../../core/config-schema.ts";
import { type Rule, steers } from "../../core/config-watchdog.ts";
import { digestOf } from "../../core/digest.ts";
import type { Due, Timetable } from "../../core/due.ts";
import { wordsOf } from "../../core/phrases.ts";
import type { Run, Runs } from "../run/runs.ts";
import type { Firing, NewStep, Steps } from "../run/steps.ts";
import type { People } from "../trust/people.ts";
import { isRemedy, isSeenByOwner, Remedies, type RemedyParts } from "./remedies.ts";
import { lineWith, triggerIn } from "./sighting.ts";

const STEERINGS_IN_A_RUN = 3;
/** In minutes. A rule that steers costs the owner no attention, and once in a run is limit enough. */
const COOLDOWN = 10;

interface Tripped {
  /** To be saved with the step. */
  readonly tripped?: readonly Firing[];
  /** To be saved after it. If there are any, the model is asked again. */
  readonly notes: readonly NewStep[];
}

export class Watchdog {
  readonly #remedies: Remedies;
  readonly #cooldowns: Timetable;

  constructor(
    private readonly parts: RemedyParts & {
      clock: Clock;
      due: Due;
      config: () => Config;
      mask: (text: string) => string;
      people: People;
      runs: Runs;
      steps: Steps;
    },
  ) {
    this.#remedies = new Remedies(parts);
    this.#cooldowns = parts.due.timetable("watchdog cooldown", () => {});
    parts.people.on("removed", ({ id }) => {
      for (const key of this.#cooldowns.keys())
        if (key.startsWith(`${id} `)) this.#cooldowns.clear(key);
    });
  }

  /** Call it in the transaction that saves `step`. A run that `isOver` has no answer left to steer. */
  watch(run: Run, step: NewStep, isOver = false): Tripped {
    const { config, mask, runs, steps } = this.parts;
    const place = placeOf(step);
    const rules = config().watchdog.filter((rule) => place && [place, "both"].includes(rule.in));
    if (rules.length === 0 || isRemedy(run) || run.context.task?.trial) return { notes: [] };
    if (runs.get(run.id)?.endedAt !== undefined) return { notes: [] };

    // Masked first, because a secret that is cut in two would slip past the mask.
    const text = mask(step.text);
    const words = wordsOf(text);
    const fired = steps.of(run.id).flatMap(({ tripped = [] }) => tripped);
    const earlier = fired.length;
    const notes: NewStep[] = [];
    for (const rule of rules) {
      const trigger = triggerIn(words, rule);
      if (!trigger || fired.some((each) => each.rule === rule.name)) continue;
      const steered = steers(rule);
      const isTired = fired.filter((each) => each.steered).length >= STEERINGS_IN_A_RUN;
      const applies = steered
        ? !isOver && !isTired && !run.context.scripted
        : mayReachOwner(rule, run, step, trigger) && !this.#remedies.isUnderWay(rule);
      if (!applies || !this.#beginCooldown(rule, run)) continue;
      const found = { trigger, line: lineWith(trigger, text) };
      const done = this.#remedies[rule.do]({ rule, run, step: { ...step, text }, found });
      fired.push({ rule: rule.name, outcome: done.outcome, steered });
      notes.push(...(done.notes ?? []));
    }
    return { tripped: fired.length > earlier ? fired.slice(earlier) : undefined, notes };
  }

  /** False if the last is not over. Each person has their own, so nobody can mute a rule for another. */
  #beginCooldown(rule: Rule, { context }: Run): boolean {
    const now = this.parts.clock.now();
    const key = `${context.person.id} ${digestOf(rule)}`;
    const minutes = rule.cooldown ?? (steers(rule) ? 0 : COOLDOWN);
    if ((this.#cooldowns.get(key) ?? 0) > now) return false;
    if (minutes > 0) this.#cooldowns.set(key, now + minutes * MINUTE);
    return true;
  }
}

function placeOf(step: NewStep): Rule["in"] | undefined {
  if (step.kind !== "call") return "answers";
  return step.state === "failed" || step.fault ? "failures" : undefined;
}

/**
 * Even the news that a phrase was said tells the owner what someone talks about. So of other
 * conversations they hear only that a tool failed, and not if the phrase came from the call itself.
 */
function mayReachOwner(rule: Rule, run: Run, step: NewStep, trigger: string): boolean {
  if (isSeenByOwner(run)) return true;
  if (step.kind !== "call" || rule.do === "diagnose") return false;
  const given = wordsOf(JSON.stringify(step.arguments).replace(/\\[nrt]/g, " "));
  return !given.includes(wordsOf(trigger));
}
