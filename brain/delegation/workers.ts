/** What the run loop asks about delegated work: whether a run must wait, and whether it has spent its share. */
import type { Store } from "../../core/store.ts";
import type { Run, Runs } from "../run/runs.ts";
import { isCall, modelAnswers, type Step, tokensUsed } from "../run/steps.ts";
import { type Allowance, less, WHOLE_ALLOWANCE } from "./permit.ts";
import type { Tasks } from "./tasks.ts";

export const AT_ONCE = 3;

export class Workers {
  /** The runs that have a turn. One that waits gives its turn up, so a restart begins with none. */
  readonly #working = new Set<number>();

  constructor(private readonly parts: { store: Store; runs: Runs; tasks: Tasks }) {
    const { store, runs } = parts;
    const release = ({ id }: Run) =>
      store.afterCommit(() => this.#working.delete(id) && this.start());
    runs.on("waiting", release).on("ended", release);
  }

  /** Those that find no turn free wait again. */
  start(): void {
    const { runs } = this.parts;
    for (const run of runs.unfinished()) if (run.waitingFor === "turn") runs.wake(run.id);
  }

  takesTurn({ id, context }: Run): boolean {
    if (!context.task?.delegated) return true;
    if (this.#working.size < AT_ONCE) this.#working.add(id);
    return this.#working.has(id);
  }

  /** A chat goes on without its tasks. Background work has nobody else to hand their results to. */
  awaitsTasks({ id, context }: Run): boolean {
    return !!context.task && this.parts.tasks.from(id).some(({ course }) => !course.verdict);
  }

  /** A task that is under way counts with all that it may yet spend. */
  leftFor({ id, context }: Pick<Run, "id" | "context">, own: readonly Step[]): Allowance {
    const answers = modelAnswers(own);
    const tokens = tokensUsed(answers);
    const delegated = this.parts.tasks
      .from(id)
      .map(({ orders: { permit }, course }) =>
        course.verdict ? less(permit.allowance, course.left) : permit.allowance,
      );
    const whole = context.budget.allowance ?? WHOLE_ALLOWANCE;
    const handedIn = own.filter(isCall).flatMap(({ spent }) => spent ?? []);
    return less(whole, { answers: answers.length, tokens }, ...delegated, ...handedIn);
  }

  /** Its last answer is kept for the report. */
  isSpent(run: Run, own: readonly Step[]): boolean {
    const left = run.context.budget.allowance && this.leftFor(run, own);
    return !!left && (left.answers <= 1 || left.tokens <= 0);
  }
}
