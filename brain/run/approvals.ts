/** The card that asks whether a call may go ahead, and what each answer does to the call. */

import { type Clock, HOUR } from "../../core/clock.ts";
import type { Choice, Ending } from "../../core/decision.ts";
import { code, literal } from "../../core/markdown.ts";
import type { Destination, Errand, Question } from "../../core/tool.ts";
import { shorten } from "../../core/words.ts";
import { errandOf, type Grants } from "../gate/grants.ts";
import type { Reach } from "../outbox/reach.ts";
import type { People } from "../trust/people.ts";
import { type Approval, approvalCard } from "./approval-card.ts";
import { type CallAsker, type CallCardParts, callCard } from "./call-cards.ts";
import type { Questions } from "./questions.ts";
import type { Run } from "./runs.ts";
import type { CallStep } from "./steps.ts";

export const APPROVAL = "approval";

const ONCE = { id: "once", label: "Allow once", outcome: "Allowed once" };
const DENY = { id: "deny", label: "Deny", outcome: "Denied" };
const EDIT = { id: "edit", label: "Edit", outcome: "Not done yet, to be edited" };
const RETRY = { id: "once", label: "Retry", outcome: "Tried again" };
const LEAVE = { id: "deny", label: "Leave it", outcome: "Left as it is" };
export const UNKNOWN_OUTCOME = "Outcome unknown: this was cut off midway and was not repeated.";

interface Terms {
  readonly scope?: Destination;
  readonly errand?: Errand;
  readonly edit?: Question;
}

export class Approvals {
  readonly #ask: CallAsker<Terms>;

  constructor(
    private readonly parts: CallCardParts & {
      clock: Clock;
      grants: Grants;
      people: People;
      reach: Reach;
      questions: Questions;
    },
  ) {
    this.#ask = callCard(parts, APPROVAL, (...answer) => this.#answered(...answer));
    parts.runs.on("ended", (run) => {
      parts.decisions.cancelForRun(run.id, "Stopped");
      parts.grants.endTask(errandOf(run.id));
    });
  }

  approve(run: Run, call: CallStep, approval: Approval): void {
    const { people, reach } = this.parts;
    const { person } = run.context;
    const approver = people.approverOf(person.id);
    const scope = approval.grantable ? approval.action.scope : undefined;
    // An approver says yes or no, and puts no words into their ward's mouth.
    const edit = approver ? undefined : approval.action.edit;
    const errand = call.inDoubt ? undefined : approval.action.errand;
    const card = {
      ...(approver ? { people: [approver.id] } : reach.cardPlace(run.context, run.answers)),
      markdown: approvalCard(call, approval, approver && person),
      choices: call.inDoubt
        ? [RETRY, LEAVE]
        : [ONCE, ...hourChoice(scope), ...(edit ? [EDIT] : []), DENY],
      files: approval.action.files,
      data: { scope, errand, edit },
    };
    const asked =
      approver &&
      `I've asked ${literal(approver.name)} to approve this, and I'll go on once they answer.`;
    this.#ask(run, call, card, asked);
  }

  /** Keeps a yes that was given during a halt. */
  putOff({ id, context, answers }: Run): void {
    const { store, runs, outbox } = this.parts;
    const markdown = "I'm halted, so I'll go on with this once the halt is over.";
    store.transaction(() => {
      runs.wait(id, "halt");
      if (!context.task) outbox.post({ to: context.address, kind: "notice", markdown, answers });
    });
  }

  #answered(run: Run, call: CallStep, { scope, errand, edit }: Terms, ending: Ending): void {
    const { steps, grants, clock, questions } = this.parts;
    if (ending.state !== "answered" || ending.choice === DENY.id) {
      steps.update(call, refusal(call, ending));
      return;
    }
    if (ending.choice === EDIT.id && edit) {
      questions.ask(run, { ...call, acts: false, approved: false }, { ...edit, amends: true });
      return;
    }
    steps.update(call, { state: "approved", approved: true, errand: errand && true });
    const person = run.context.person.id;
    if (errand) {
      const { tools, destinations, life } = errand;
      grants.add(ending.by.id, {
        person,
        tools,
        targets: destinations.map(({ target }) => target),
        description: `one task in ${destinations.map(({ name }) => code(name)).join(", ")}`,
        task: errandOf(call.run),
        expiresAt: clock.now() + life,
      });
    }
    if (ending.choice === ONCE.id || !scope) return;
    grants.add(ending.by.id, {
      person,
      tools: [call.tool],
      targets: [scope.target],
      description: `${code(call.tool)} for ${code(scope.name)}`,
      task: null,
      expiresAt: clock.now() + HOUR,
    });
  }
}

function refusal(call: CallStep, ending: Ending): Partial<CallStep> {
  if (call.inDoubt) return { state: "unknown", text: UNKNOWN_OUTCOME };
  return ending.state === "expired"
    ? { state: "expired", text: "Not done: the card expired unanswered. That is not a denial." }
    : { state: "denied", text: "Not done: the person denied it. Do not try it again." };
}

function hourChoice(scope: Destination | undefined): Choice[] {
  if (!scope) return [];
  const name = shorten(scope.name, 40);
  return [
    { id: "hour", label: `Allow for an hour: ${name}`, outcome: `Allowed for an hour: ${name}` },
  ];
}
