/**
 * Takes one tool call as far as it can go: prepare, gate, then refuse, ask or perform. An action's
 * intent is on disk before it starts, so after a crash it is reported and never repeated unasked.
 */
import type { Audit } from "../../core/audit.ts";
import { MAX_FILE_BYTES } from "../../core/channel.ts";
import { digestOf } from "../../core/digest.ts";
import { CODE, derive } from "../../core/label.ts";
import type { Log } from "../../core/log.ts";
import { Problem } from "../../core/problem.ts";
import type { Store } from "../../core/store.ts";
import {
  type Action,
  type Change,
  type Failure,
  failure,
  type Question,
  type Result,
  type Tool,
} from "../../core/tool.ts";
import { gate, HALTED, permits } from "../gate/gate.ts";
import type { Grants } from "../gate/grants.ts";
import { passageOf } from "../gate/passage.ts";
import type { Channels } from "../inbox/channels.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import type { Watchdog } from "../watchdog/watchdog.ts";
import { type Approvals, UNKNOWN_OUTCOME } from "./approvals.ts";
import { withResult } from "./call-result.ts";
import type { Halt } from "./halt.ts";
import type { OwnButtons } from "./own-buttons.ts";
import type { Progress } from "./progress.ts";
import type { Run, Runs } from "./runs.ts";
import { planned as byPlan, type CallStep, contextAfter, isCall, type Steps } from "./steps.ts";
import type { Transcripts } from "./transcripts.ts";

const NOT_PERMITTED = failure("This tool is not permitted for this person in this chat.");
const NOT_NOW = failure("Not done: Reeve is halted. The owner can end that with /resume.");
const REHEARSED = "Not done, because this is a dry run. Go on, and say what you would have done.";
const TURNED_DOWN = failure("The person was already asked this. Do not try again.");

interface Prepared {
  readonly tool: Tool;
  readonly action: Action | Change;
}

/** A run while it is being worked on. */
export interface Shift {
  readonly run: Run;
  readonly signal: AbortSignal;
  readonly progress: Progress;
}

export class Calls {
  constructor(
    private readonly parts: {
      store: Store;
      log: Log;
      audit: Audit;
      runs: Runs;
      steps: Steps;
      transcripts: Transcripts;
      toolbox: Toolbox;
      grants: Grants;
      halt: Halt;
      ownButtons: OwnButtons;
      approvals: Approvals;
      outbox: Outbox;
      channels: Channels;
      watchdog: Watchdog;
    },
  ) {}

  async advance(begun: Shift, saved: CallStep): Promise<void> {
    const { steps, transcripts, grants, halt, approvals } = this.parts;
    const context = contextAfter(begun.run.context, steps.of(begun.run.id));
    const shift = { ...begun, run: { ...begun.run, context } };
    const { run, signal } = shift;
    const step = saved.state === "started" && saved.acts ? { ...saved, inDoubt: true } : saved;
    const prepared = await this.#prepare(shift, step);
    if (signal.aborted) return;
    if ("ok" in prepared) return this.#refuse(run, step, prepared);
    if ("question" in prepared) return approvals.question(run, step, prepared);

    const { tool, action } = prepared;
    const passage = passageOf({
      ...prepared,
      context: run.context,
      call: step,
      grants: grants.forRun(run.id, run.context),
      halted: halt.isOn(),
      record: () => transcripts.record(run),
    });
    const verdict = gate(passage);
    const { effect } = passage;
    const digest = digestOf(
      tool.name,
      effect,
      action.target,
      action.card,
      action.state,
      action.errand,
    );
    const acts = verdict.outcome === "ask" || (effect !== "read" && effect !== "fetch");
    const { target, gist } = action;
    const call = { ...step, effect, digest, acts, target, gist, reason: verdict.reason };

    if (call.inDoubt && (await this.#foundDone(shift, call, prepared))) return;
    // A yes is kept through a halt.
    if (verdict.reason === HALTED && step.state !== "planned") return approvals.putOff(run);
    if (verdict.outcome === "refuse")
      return this.#refuse(run, call, verdict.reason === HALTED ? NOT_NOW : NOT_PERMITTED);
    if (acts && context.task?.trial)
      return void steps.update(call, { state: "rehearsed", text: REHEARSED });
    if (step.state === "approved" && step.digest === digest) {
      return this.#perform(shift, call, prepared, "approved");
    }
    if (this.#wasTurnedDown(call)) return this.#refuse(run, call, TURNED_DOWN);
    if (verdict.outcome === "allow" && !call.inDoubt) {
      return this.#perform(shift, call, prepared, "allow");
    }
    this.#audited(run, call, "ask", () =>
      approvals.approve(run, call, {
        action,
        grantable: verdict.outcome === "ask" && verdict.grantable,
        targetFrom: passage.link?.source,
        composed: effect === "fetch" && passage.link?.origin === "model",
        changed: step.state === "approved",
      }),
    );
  }

  async #prepare(
    { run, signal, progress }: Shift,
    step: CallStep,
  ): Promise<Prepared | Question | Failure> {
    const { toolbox, channels, transcripts } = this.parts;
    const { context } = run;
    const tool = toolbox.find(step.tool);
    if (!tool) return failure(toolbox.adviceFor(step.tool, context));
    // The gate would refuse it anyway, and preparing could reveal what exists.
    if (!permits(context, tool)) return NOT_PERMITTED;
    const reading = toolbox.read(tool, step.arguments);
    if ("advice" in reading) return failure(reading.advice);
    progress.using(tool.activity, tool.name);
    this.parts.runs.emit("busy", run, tool.activity);
    const upload = channels.get(context.address.channel)?.capabilities.files?.upload ?? 0;
    const uploadLimit = context.task?.delegated ? 0 : Math.min(upload, MAX_FILE_BYTES);
    const said = transcripts.lastWords(run);
    const action = await tool
      .prepare(reading.values, {
        run: run.id,
        context,
        label: step.label,
        said,
        uploadLimit,
        at: step.amendedAt ?? step.at,
        answers: step.answers ?? [],
        carried: step.carried,
        signal,
      })
      .catch((error: unknown) => this.#broke(step, error));
    if ("question" in action && context.task?.delegated) return unasked(action);
    return "target" in action ? { tool, action } : action;
  }

  /** Nobody need be asked about an outcome that can be looked up. True also if the run was stopped. */
  async #foundDone({ run, signal }: Shift, call: CallStep, { tool, action }: Prepared) {
    const result = "perform" in action && (await action.lookUp?.().catch(() => undefined));
    if (signal.aborted || !result) return signal.aborted;
    this.#audited(run, call, "found done", () =>
      this.#finish(run, call, result, { deeds: tool.deeds, inDoubt: false }),
    );
    return true;
  }

  /** A no holds for the rest of the run, even against a grant that is made after it. */
  #wasTurnedDown({ run, digest, inDoubt }: CallStep): boolean {
    const calls = inDoubt ? [] : this.parts.steps.of(run).filter(isCall);
    return calls.some(
      (each) => each.digest === digest && (each.state === "denied" || each.state === "expired"),
    );
  }

  async #perform(
    { run, signal }: Shift,
    planned: CallStep,
    { tool, action }: Prepared,
    verdict: "allow" | "approved",
  ): Promise<void> {
    const { steps, runs, approvals, ownButtons, outbox, store } = this.parts;
    if (action.onScreen && ownButtons.suspend(run)) return;
    if ("commit" in action) {
      return this.#audited(run, planned, verdict, () => {
        this.#finish(run, planned, this.#commit(planned, action), { deeds: tool.deeds });
      });
    }
    const call = this.#audited(run, planned, verdict, () =>
      steps.update(planned, { state: "started" }),
    );
    const outcome = await action.perform().catch((error: unknown) => {
      const broken = this.#broke(call, error);
      // An action that throws may have got halfway. Left as started, it is reported as unknown.
      return call.acts && !(error instanceof Problem) ? undefined : broken;
    });
    const isMute = outcome && "question" in outcome && run.context.task?.delegated;
    const result = isMute ? unasked(outcome) : outcome;
    if (!result || (signal.aborted && !("ok" in result && result.ok))) return;
    if ("question" in result) return approvals.question(run, { ...call, acts: false }, result);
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
    steps.add(call.run, ...byPlan(result.next, derive(CODE, [label])));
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
      return this.#broke(call, error);
    }
  }

  #refuse(run: Run, call: CallStep, why: Failure): void {
    const change = call.inDoubt
      ? ({ state: "unknown", text: UNKNOWN_OUTCOME } as const)
      : withResult(call, why);
    // It gets a receipt only if the person had reason to think that it would happen.
    const acts = call.acts === true && (call.approved === true || call.inDoubt === true);
    this.#audited(run, call, "refuse", () => this.#settle(run, call, { ...change, acts }));
  }

  #audited<Outcome>(run: Run, call: CallStep, outcome: string, work: () => Outcome): Outcome {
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

  #broke(call: CallStep, err: unknown): Failure {
    if (err instanceof Problem) return failure(err.message);
    this.parts.log.error({ err, step: call.id, tool: call.tool }, "a tool failed");
    return failure("The tool broke. The details are in Reeve's log.");
  }
}

/** A worker never speaks to the person. A question may quote anything that its tool has seen. */
function unasked({ question }: Question): Failure {
  const content = `Not done: only the person could answer this, so put it in your report.\n\n${question}`;
  return failure({ source: { kind: "question", name: "from a tool" }, content });
}

/** A query may carry content, and the audit log holds none. The digest covers the whole address. */
function withoutQuery(target: string): string {
  return target.replace(/^(https?:[^?]*\?).*/s, "$1…");
}
