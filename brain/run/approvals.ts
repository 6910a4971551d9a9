/** The cards that a tool call can wait on, and what each answer does to the call. */
import { API } from "../../core/channel.ts";
import { type Clock, HOUR } from "../../core/clock.ts";
import type { Asker, Card, Choice, Ending } from "../../core/decision.ts";
import { derive } from "../../core/label.ts";
import { code, literal } from "../../core/markdown.ts";
import type { Store } from "../../core/store.ts";
import type { Destination, Errand, Question } from "../../core/tool.ts";
import { shorten } from "../../core/words.ts";
import type { Decision, Decisions } from "../decisions/decisions.ts";
import { errandOf, type Grants } from "../gate/grants.ts";
import type { Channels } from "../inbox/channels.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Reach } from "../outbox/reach.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import type { People } from "../trust/people.ts";
import { type Approval, approvalCard } from "./approval-card.ts";
import type { Replies } from "./replies.ts";
import type { Run, Runs } from "./runs.ts";
import type { CallStep, Steps } from "./steps.ts";

export const APPROVAL = "approval";
export const QUESTION = "question";

const ONCE = { id: "once", label: "Allow once", outcome: "Allowed once" };
const DENY = { id: "deny", label: "Deny", outcome: "Denied" };
const EDIT = { id: "edit", label: "Edit", outcome: "Not done yet, to be edited" };
const RETRY = { id: "once", label: "Retry", outcome: "Tried again" };
const LEAVE = { id: "deny", label: "Leave it", outcome: "Left as it is" };
const ASKED_PRIVATELY = "I need an answer before I go on, so I've sent a direct message.";
const IN_A_GROUP =
  "reply to this message. You asked in a group, so I may repeat your answer there.";

export const UNKNOWN_OUTCOME = "Outcome unknown: this was cut off midway and was not repeated.";

interface Waiting {
  readonly step: number;
  readonly scope?: Destination;
  readonly options?: readonly string[];
  readonly amends?: boolean;
  readonly errand?: Errand;
  readonly edit?: Question;
}

export class Approvals {
  readonly #approve: Asker<Waiting>;
  readonly #question: Asker<Waiting>;

  constructor(
    private readonly parts: {
      store: Store;
      clock: Clock;
      runs: Runs;
      steps: Steps;
      replies: Replies;
      decisions: Decisions;
      grants: Grants;
      people: People;
      channels: Channels;
      outbox: Outbox;
      reach: Reach;
    },
  ) {
    this.#approve = this.#define(APPROVAL, (...answer) => this.#approved(...answer));
    this.#question = this.#define(QUESTION, (...answer) => this.#answered(...answer));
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
      data: { step: call.id, scope, errand, edit },
    };
    const asked =
      approver &&
      `I've asked ${literal(approver.name)} to approve this, and I'll go on once they answer.`;
    this.#wait(run, call, this.#approve, card, asked);
  }

  question(run: Run, call: CallStep, { question, options, amends }: Question): void {
    const { person, address, audience, task } = run.context;
    const choices = options.map((option, index) => ({
      id: String(index),
      label: shorten(option.replace(/\s+/g, " "), 60),
      outcome: `Answered: ${option.replace(/\s+/g, " ")}`,
    }));
    const clipped = options.some((option) => option.length > 60);
    const list = clipped ? options.map((option) => `- ${literal(option)}`).join("\n") : "";
    const isApart = task || address.channel === API;
    const how =
      audience === "group" ? IN_A_GROUP : isApart ? "reply to this message." : "type your answer.";
    const hint = `_${options.length > 0 ? "Choose, or" : "Please"} ${how}_`;
    const to = task ? undefined : this.parts.reach.privately(run.context);
    this.#wait(run, call, this.#question, {
      people: [person.id],
      to,
      answers: to === address ? run.answers : undefined,
      markdown: ["**A question**", question, list, hint].filter(Boolean).join("\n\n"),
      choices,
      data: { step: call.id, options, amends },
    });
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

  /** `asked` explains the silence, where the card goes to someone else. */
  #wait(
    run: Run,
    call: CallStep,
    ask: Asker<Waiting>,
    card: Omit<Card<Waiting>, "gist">,
    asked?: string,
  ): void {
    const { store, runs, steps, channels, outbox } = this.parts;
    const { address, audience, task } = run.context;
    const markdown = audience === "group" ? ASKED_PRIVATELY : asked;
    store.transaction(() => {
      steps.update(call, { state: "asking" });
      runs.wait(run.id, "person");
      const from = task ? `From ${task.title}:\n\n` : "";
      ask({
        ...card,
        markdown: from + card.markdown,
        gist: `about your ${call.tool} call`,
        run: run.id,
      });
      if (!markdown || task || channels.isPostal(address.channel)) return;
      outbox.post({ to: address, kind: "notice", markdown, answers: run.answers });
    });
  }

  #define(
    kind: string,
    settle: (call: CallStep, waiting: Waiting, ending: Ending) => void,
  ): Asker<Waiting> {
    const { decisions, steps, runs, replies } = this.parts;
    return decisions.define(kind, (waiting: Waiting, ending) => {
      const call = steps.call(waiting.step);
      const run = call && runs.get(call.run);
      if (!call || !run) return;
      if (ending.state === "cancelled") return replies.cancel(run);
      if (ending.state === "answered" && ending.choice === EDIT.id && waiting.edit) {
        const undecided = { ...call, acts: false, approved: false };
        return this.question(run, undecided, { ...waiting.edit, amends: true });
      }
      if (ending.state === "outdated") steps.update(call, { state: "planned" });
      else settle(call, waiting, ending);
      runs.wake(run.id);
    });
  }

  #approved(call: CallStep, { scope, errand }: Waiting, ending: Ending): void {
    const { steps, runs, grants, clock } = this.parts;
    if (ending.state !== "answered" || ending.choice === DENY.id) {
      steps.update(call, refusal(call, ending));
      return;
    }
    steps.update(call, { state: "approved", approved: true, errand: errand && true });
    const person = runs.get(call.run)?.context.person.id;
    if (errand && person) {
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
    if (ending.choice === ONCE.id || !scope || !person) return;
    grants.add(ending.by.id, {
      person,
      tools: [call.tool],
      targets: [scope.target],
      description: `${code(call.tool)} for ${code(scope.name)}`,
      task: null,
      expiresAt: clock.now() + HOUR,
    });
  }

  #answered(call: CallStep, { options, amends }: Waiting, ending: Ending): void {
    const { steps, clock } = this.parts;
    if (ending.state !== "answered") {
      steps.update(call, { state: "expired", text: "The question expired without an answer." });
    } else if (amends) {
      const answers = [
        ...(call.answers ?? []),
        ending.text ?? options?.[Number(ending.choice)] ?? "",
      ];
      // An option means what it meant when it was offered.
      const amendedAt = ending.text === undefined ? call.amendedAt : clock.now();
      steps.update(call, { state: "planned", answers, amendedAt });
    } else if (ending.text === undefined) {
      steps.update(call, {
        state: "done",
        text: `They chose: ${options?.[Number(ending.choice)]}`,
      });
    } else {
      const label = derive(ending.by.id, [call.label]);
      steps.update(call, { state: "done", text: `They answered: ${ending.text}`, label });
    }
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

/** Whether typed words answer this question. A tool's own takes only words that it can use. */
export function fits({ card }: Decision, text: string, steps: Steps, toolbox: Toolbox): boolean {
  const { step, amends } = card.data as Waiting;
  return !amends || (toolbox.find(steps.call(step)?.tool ?? "")?.takes?.(text) ?? true);
}

/** What is pending for the same person's other turns in this conversation, whoever has to answer. */
export function cardsBeside(
  { conversation, context }: Run,
  runs: Runs,
  decisions: Decisions,
): Decision[] {
  return decisions.pending().filter(({ card }) => {
    const run = runs.get(card.run ?? 0);
    return run?.conversation === conversation && run.context.person.id === context.person.id;
  });
}
