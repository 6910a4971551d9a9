/** Takes one tool call as far as it can go: prepare, gate, then refuse, ask or perform. */

import { digestOf } from "../../core/digest.ts";
import { failure } from "../../core/tool.ts";
import { gate, HALTED } from "../gate/gate.ts";
import type { Grants } from "../gate/grants.ts";
import { passageOf } from "../gate/passage.ts";
import type { Approvals } from "./approvals.ts";
import type { Halt } from "./halt.ts";
import type { Performing } from "./performing.ts";
import { NOT_PERMITTED, type PreparingParts, prepare } from "./preparing.ts";
import type { Questions } from "./questions.ts";
import type { Shift } from "./shift.ts";
import { type CallStep, contextAfter, isCall, type Steps } from "./steps.ts";

const NOT_NOW = failure("Not done: Reeve is halted. The owner can end that with /resume.");
const REHEARSED = "Not done, because this is a dry run. Go on, and say what you would have done.";
const TURNED_DOWN = failure("The person was already asked this. Do not try again.");

export class Calls {
  constructor(
    private readonly parts: PreparingParts & {
      steps: Steps;
      grants: Grants;
      halt: Halt;
      approvals: Approvals;
      questions: Questions;
      performing: Performing;
    },
  ) {}

  async advance(begun: Shift, saved: CallStep): Promise<void> {
    const { steps, transcripts, grants, halt, approvals, questions, performing } = this.parts;
    const context = contextAfter(begun.run.context, steps.of(begun.run.id));
    const shift = { ...begun, run: { ...begun.run, context } };
    const { run, signal } = shift;
    const step = saved.state === "started" && saved.acts ? { ...saved, inDoubt: true } : saved;
    const prepared = await prepare(this.parts, shift, step);
    if (signal.aborted) return;
    if ("ok" in prepared) return performing.refuse(run, step, prepared);
    if ("question" in prepared) return questions.ask(run, step, prepared);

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

    if (call.inDoubt && (await performing.foundDone(shift, call, prepared))) return;
    // A yes is kept through a halt.
    if (verdict.reason === HALTED && step.state !== "planned") return approvals.putOff(run);
    if (verdict.outcome === "refuse")
      return performing.refuse(run, call, verdict.reason === HALTED ? NOT_NOW : NOT_PERMITTED);
    if (acts && context.task?.trial)
      return void steps.update(call, { state: "rehearsed", text: REHEARSED });
    if (step.state === "approved" && step.digest === digest) {
      return performing.perform(shift, call, prepared, "approved");
    }
    if (this.#wasTurnedDown(call)) return performing.refuse(run, call, TURNED_DOWN);
    if (verdict.outcome === "allow" && !call.inDoubt) {
      return performing.perform(shift, call, prepared, "allow");
    }
    performing.audited(run, call, "ask", () =>
      approvals.approve(run, call, {
        action,
        grantable: verdict.outcome === "ask" && verdict.grantable,
        targetFrom: passage.link?.source,
        composed: effect === "fetch" && passage.link?.origin === "model",
        changed: step.state === "approved",
      }),
    );
  }

  /** A no holds for the rest of the run, even against a grant that is made after it. */
  #wasTurnedDown({ run, digest, inDoubt }: CallStep): boolean {
    const calls = inDoubt ? [] : this.parts.steps.of(run).filter(isCall);
    return calls.some(
      (each) => each.digest === digest && (each.state === "denied" || each.state === "expired"),
    );
  }
}
