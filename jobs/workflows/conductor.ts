/**
 * Takes a workflow from step to step. Each move is made in the transaction that ends a step's run or
 * wait, so after a crash no finished step is taken again and none is left out.
 */
import type { Workers } from "../../brain/delegation/workers.ts";
import type { Grants } from "../../brain/gate/grants.ts";
import type { Background } from "../../brain/run/background.ts";
import type { Report } from "../../brain/run/replies.ts";
import type { Run, Runs } from "../../brain/run/runs.ts";
import type { Steps } from "../../brain/run/steps.ts";
import type { People } from "../../brain/trust/people.ts";
import type { Timetable } from "../../core/due.ts";
import type { Services } from "../../core/feature.ts";
import { derive, MODEL } from "../../core/label.ts";
import { block, code } from "../../core/markdown.ts";
import type { Person } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { narrow } from "../../core/tool-limits.ts";
import { count, shorten } from "../../core/words.ts";
import { type Approved, grantOf } from "./approved.ts";
import { endOfWait, keep, nextStep } from "./course.ts";
import { forPerson, labelOf, plainly } from "./filling.ts";
import { type Course, isOver, type Outing, type Outings, taskOf } from "./outings.ts";
import type { Telling } from "./telling.ts";
import { briefFor, resultOf, SHOWN, toolsOf } from "./work.ts";
import { holds, modelTarget, type Step, type Work } from "./workflow.ts";

const MAX_RUNS = 500;
const ANSWERS_IN_A_STEP = 20;

/** Call each method in a transaction. */
export class Conductor {
  readonly #waits: Timetable;

  constructor(
    private readonly parts: Pick<Services, "clock" | "due" | "catalogue"> & {
      people: People;
      runs: Runs;
      grants: Grants;
      steps: Steps;
      workers: Workers;
      background: Background;
      outings: Outings;
      approved: Approved;
      telling: Telling;
    },
  ) {
    const { due, runs, people, background, outings } = parts;
    background.onReport((run, report) => this.#ended(run, report));
    this.#waits = due.timetable("workflow wait", (id) => {
      const outing = outings.get(Number(id));
      if (outing) this.#move(outing, (step) => step.next);
    });
    runs.on("ended", ({ id, context }) => {
      for (const outing of context.task ? outings.open(context.person.id) : [])
        if (outing.course.parent === id) this.stop(outing);
    });
    people.on("role", ({ id }) => {
      for (const outing of outings.open(id)) this.stop(outing);
    });
  }

  /** Also for one that is paused or has failed. */
  go(outing: Outing): void {
    outing.course.state = "going";
    if (outing.course.busy) this.#save(outing);
    else this.#move(outing, () => outing.course.at);
  }

  /** The step that is under way is let finish, since an action can't be held halfway. */
  pause(outing: Outing): void {
    outing.course.state = "paused";
    this.#save(outing);
  }

  stop(outing: Outing): void {
    const run = this.parts.runs.get(outing.course.busy?.run ?? 0);
    if (run && run.endedAt === undefined) this.parts.background.cancel(run.id);
    else this.#end(outing, "stopped");
  }

  #ended(run: Run, report: Report): void {
    const outing = this.parts.outings.of(run.context);
    if (!outing || isOver(outing)) return;
    outing.course.left = this.parts.workers.leftFor(run, this.parts.steps.of(run.id));
    if (report.outcome === "cancelled") this.#end(outing, "stopped");
    else this.#move(outing, (step) => this.#after(outing, step as Step & Work, run, report));
  }

  /** Returns the place of the step that follows. */
  #after(outing: Outing, step: Step & Work, run: Run, report: Report): number {
    const { course } = outing;
    const { how, acted, words, ...value } = resultOf(step, run, report, this.parts);
    const said = block(shorten(value.text, SHOWN));
    course.words = words;
    course.last = value;
    course.hasActed = acted;
    if (how === "barred") throw new Problem(said);
    if (how === "done" || step.other !== undefined) keep(outing, step, value);
    const isDone =
      how === "done" &&
      (!step.check || holds({ value: value.text, ...plainly(step.check, course.values) }));
    const tries = (course.turns[course.at] ?? 0) + 1;
    // A fresh try would not know what the last one did, and so might do it again.
    if (!isDone && step.kind === "prompt" && tries < step.tries && !acted) {
      course.turns[course.at] = tries;
      return course.at;
    }
    delete course.turns[course.at];
    if (isDone) return step.next;
    if (step.other !== undefined) return step.other;
    throw new Problem(how === "done" ? `Its check failed. The result was:\n${said}` : said);
  }

  #move(outing: Outing, onward: (step: Step) => number): void {
    const { orders, course } = outing;
    const step = orders.workflow.steps[course.at];
    course.busy = undefined;
    try {
      if (step) course.at = onward(step);
      course.hasActed = false;
      if (course.state === "paused") this.#save(outing);
      else this.#take(outing);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      const quoted = [course.last, ...Object.values(course.values)].flatMap(
        (each) => each?.label ?? [],
      );
      course.words = { text: error.message, label: derive(MODEL, quoted), links: [] };
      this.#end(outing, "failed");
    }
  }

  #take(outing: Outing): void {
    const { clock, people } = this.parts;
    const { orders, course } = outing;
    const person = people.get(outing.person);
    const step = nextStep(outing);
    if (step?.kind === "end") {
      const label = labelOf(step.text, course.values, orders.label);
      course.words = { text: forPerson(step.text, course.values, SHOWN), label, links: [] };
    }
    if (!person || !step || step.kind === "end") {
      this.#end(outing, person ? "done" : "stopped");
      return;
    }
    if (course.runs.length + (course.waits ?? 0) >= MAX_RUNS)
      throw new Problem(`It has taken ${count(MAX_RUNS, "step")}, the most in one go.`);
    if (step.kind === "wait") {
      course.waits = (course.waits ?? 0) + 1;
      const present = { now: clock.now(), zone: person.timezone };
      const until = endOfWait(plainly(step.text, course.values), present);
      this.#waits.set(String(outing.id), until);
      course.busy = { until };
    } else {
      const run = this.#begin(outing, step, person);
      course.busy = { run };
      course.runs.push(run);
    }
    this.#save(outing);
  }

  #begin(outing: Outing, step: Work, person: Person): number {
    const { background, catalogue, grants } = this.parts;
    const { address, limits, hash } = outing.orders;
    const { left: allowance, under = grantOf({ ...outing, hash }) } = outing.course;
    const isPrompt = step.kind === "prompt";
    if (isPrompt && (allowance.answers < 1 || allowance.tokens <= 0))
      throw new Problem("It has used up its share of the model.");
    const tools = toolsOf(step, catalogue());
    const title = `the workflow ${code(outing.name)}`;
    const budget = { steps: ANSWERS_IN_A_STEP, allowance };
    const name = isPrompt ? step.model : undefined;
    const isGranted = (target: string) =>
      grants.ofTask(under).some(({ targets }) => targets.includes(target));
    const model = name && {
      name,
      only: true as const,
      approved: isGranted(modelTarget(name)) || undefined,
    };
    return background.begin(
      { person, address, audience: "private" },
      { id: taskOf(outing), title, tools, under },
      { ...narrow(limits, isPrompt ? tools : undefined), budget, model: model || undefined },
      briefFor(step, outing),
      // Not even a job's own ability, which its starter may lack.
      [],
    ).id;
  }

  #save(outing: Outing): void {
    this.parts.outings.save(outing);
    this.parts.telling.progress(outing);
  }

  #end(outing: Outing, state: Course["state"]): void {
    const { outings, approved, telling } = this.parts;
    Object.assign(outing.course, { state, busy: undefined });
    this.#waits.clear(String(outing.id));
    outings.save(outing);
    approved.sweep(outing.person, outing.name);
    telling.ending(outing);
  }
}
