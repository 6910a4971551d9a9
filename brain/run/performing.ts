/**
 * Carries out what the gate has decided, with its audit row. An action's intent is on disk before it
 * starts, so after a crash it is reported and never repeated unasked.
 */
import type { Audit } from "../../core/audit.ts";
import { digestOf } from "../../core/digest.ts";
import { CODE, derive } from "../../core/label.ts";
import type { Log } from "../../core/log.ts";
import { Problem } from "../../core/problem.ts";
import type { Store } from "../../core/store.ts";
import type { Change, Failure, Result } from "../../core/tool.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import type { Watchdog } from "../watchdog/watchdog.ts";
import { UNKNOWN_OUTCOME } from "./approvals.ts";
import { withResult } from "./call-result.ts";
import type { OwnButtons } from "./own-buttons.ts";
import { broke, type Prepared, unasked } from "./preparing.ts";
import type { Questions } from "./questions.ts";
import type { Run, Runs } from "./runs.ts";
import type { Shift } from "./shift.ts";
import { type CallStep, planned, type Steps } from "./steps.ts";

export class Performing {
  constructor(
    private readonly parts: {
      store: Store;
      log: Log;
      audit: Audit;
      runs: Runs;
      steps: Steps;
      toolbox: Toolbox;
      ownButtons: OwnButtons;
      questions: Questions;
      outbox: Outbox;
      watchdog: Watchdog;
    },
  ) {}

  /** Nobody need be asked about an outcome that can be looked up. True also if the run was stopped. */
  async foundDone({ run, signal }: Shift, call: CallStep, { tool, action }: Prepared) {
    const result = "perform" in action && (await action.lookUp?.().catch(() => undefined));
    if (signal.aborted || !result) return signal.aborted;
    this.audited(run, call, "found done", () =>
      this.#finish(run, call, result, { deeds: tool.deeds, inDoubt: false }),
    );
    return true;
  }

  async perform(
    { run, signal }: Shift,
    allowed: CallStep,
    { tool, action }: Prepared,
    verdict: "allow" | "approved",
  ): Promise<void> {
    const { steps, runs, questions, ownButtons, outbox, store } = this.parts;
    if (action.onScreen && ownButtons.suspend(run)) return;
    if ("commit" in action) {
      return this.audited(run, allowed, verdict, () => {
        this.#finish(run, allowed, this.#commit(allowed, action), { deeds: tool.deeds });
      });
    }
    const call = this.audited(run, allowed, verdict, () =>
      steps.update(allowed, { state: "started" }),
    );
    const outcome = await action.perform().catch((error: unknown) => {
      const broken = broke(this.parts.log, call, error);
      // An action that throws may have got halfway. Left as started, it is reported as unknown.
      return call.acts && !(error instanceof Problem) ? undefined : broken;
    });
    const isMute = outcome && "question" in outcome && run.context.task?.delegated;
    const result = isMute ? unasked(outcome) : outcome;
    if (!result || (signal.aborted && !("ok" in result && result.ok))) return;
    if ("question" in result) return questions.ask(run, { ...call, acts: false }, result);
    store.transaction(() => {
      const inDoubt = !result.ok && call.inDoubt;
      const deeds = (result.ok && result.deeds) || tool.deeds;
      this.#finish(run, call, result, { deeds, inDoubt });
      if (!result.ok || !call.acts || runs.get(run.id)?.state !== "cancelled") return;
      const markdown = `This finished before it could be stopped:\n\n✓ ${result.receipt ?? tool.activity}`;
      outbox.post({ to: run.context.address, kind: "notice", markdown, links: [] });
    });
  }

  /** Inside a transaction, so that no crash can come between a result and the call that follows it. */
  #finish(run: Run, call: CallStep, result: Result, more: Partial<CallStep>): void {
    const { steps, runs } = this.parts;
    const { label } = this.#settle(run, call, { ...withResult(call, result), ...more });
    if (!result.ok || !result.next || runs.get(call.run)?.endedAt !== undefined) return;
    steps.add(call.run, ...planned(result.next, derive(CODE, [label])));
  }

  #settle(run: Run, call: CallStep, change: Partial<CallStep>): CallStep {
    const { steps, watchdog } = this.parts;
    const { tripped, notes } = watchdog.watch(run, { ...call, ...change });
    steps.add(run.id, ...notes);
    return steps.update(call, { ...change, tripped });
  }

  #commit(call: CallStep, change: Change): Result {
    try {
      return this.parts.store.transaction(() => change.commit());
    } catch (error) {
      return broke(this.parts.log, call, error);
    }
  }

  refuse(run: Run, call: CallStep, why: Failure): void {
    const change = call.inDoubt
      ? ({ state: "unknown", text: UNKNOWN_OUTCOME } as const)
      : withResult(call, why);
    // It gets a receipt only if the person had reason to think that it would happen.
    const acts = call.acts === true && (call.approved === true || call.inDoubt === true);
    this.audited(run, call, "refuse", () => this.#settle(run, call, { ...change, acts }));
  }

  audited<Outcome>(run: Run, call: CallStep, outcome: string, work: () => Outcome): Outcome {
    const { store, audit, toolbox } = this.parts;
    return store.transaction(() => {
      audit.record({
        actor: run.context.person.id,
        action: toolbox.find(call.tool)?.name ?? "unknown tool",
        target: withoutQuery(call.target ?? ""),
        outcome,
        digest: call.digest ?? digestOf(call.tool, call.arguments),
      });
      return work();
    });
  }
}

/** A query may carry content, and the audit log holds none. The digest covers the whole address. */
function withoutQuery(target: string): string {
  return target.replace(/^(https?:[^?]*\?).*/s, "$1…");
}
