/** `/why` tells what became of a message, step by step, and what it cost. */

import type { Command, Request } from "../../core/command.ts";
import type { Feature } from "../../core/feature.ts";
import { CODE, MODEL } from "../../core/label.ts";
import { code, literal } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { count, moment, shorten, span } from "../../core/words.ts";
import { describePrice } from "../budget/amounts.ts";
import type { Budget } from "../budget/budget.ts";
import type { Decisions } from "../decisions/decisions.ts";
import type { Entry, Inbox } from "../inbox/inbox.ts";
import type { Delivery } from "../outbox/letter.ts";
import type { Outbox } from "../outbox/outbox.ts";
import { type Run, type Runs, WAITS } from "../run/runs.ts";
import {
  type CallState,
  type CallStep,
  labelAfter,
  type Step,
  type Steps,
  tokensUsed,
} from "../run/steps.ts";

const CALL_STATES: Record<CallState, string> = {
  planned: "not started",
  asking: "asked you",
  approved: "about to run",
  started: "started, with no result",
  done: "done",
  failed: "failed",
  denied: "you denied it",
  expired: "the card expired",
  unknown: "outcome unknown",
  rehearsed: "not done, as it was a dry run",
  undone: "done, then undone",
};

const DELIVERIES: Record<Delivery, string> = {
  held: "The reply waits for the end of quiet hours",
  pending: "The reply hasn't been delivered yet",
  sent: "The reply was delivered",
  unconfirmed: "The reply was sent twice, and neither send was confirmed",
  failed: "The reply couldn't be delivered",
  dropped: "The reply was not sent",
};

/** A run in words, for the admin page too. */
export interface Stories {
  of(run: Run): string[];
  cost(run: Run): string;
}

export function whyCommand(parts: {
  inbox: Inbox;
  outbox: Outbox;
  runs: Runs;
  steps: Steps;
  decisions: Decisions;
  budget: Budget;
  features: readonly Feature[];
}): Command & { stories: Stories } {
  const { inbox, outbox, runs, steps, decisions, budget, features } = parts;

  function subject({ person, address, replyTo }: Request): { entry?: Entry; run?: Run } {
    const entry = replyTo ? inbox.find(address, replyTo) : inbox.latest(person.id)[0];
    const post = replyTo ? outbox.sentAs(address, replyTo) : undefined;
    const run = runs.get(entry?.run ?? post?.run ?? decisions.runOf(post?.decision ?? 0) ?? 0);
    return {
      entry: entry?.person === person.id ? entry : undefined,
      run: run?.context.person.id === person.id ? run : undefined,
    };
  }

  function story(run: Run): string[] {
    const own = steps.of(run.id);
    const { sources } = labelAfter(MODEL, own);
    const read = sources.map(({ kind, name }) => `the ${kind} ${code(shorten(name, 100))}`);
    const delivery = outbox.lastWordOf(run.id);
    const problem = delivery?.problem ? `: ${code(shorten(delivery.problem, 200))}` : "";
    const cost = costOf(own, priceOf(run, budget));
    return [
      own
        .flatMap((step) => [lineFor(step) ?? [], rulesTrippedBy(step)].flat())
        .map((line, index) => `${index + 1}. ${line}`)
        .join("\n"),
      run.state === "failed" && delivery ? `It failed, and I said: ${delivery.markdown}` : "",
      read.length > 0 ? `Outside content in sight: ${read.join(", ")}.` : "",
      [stateOf(run), delivery && `${DELIVERIES[delivery.state]}${problem}.`, cost]
        .filter(Boolean)
        .join(" "),
    ];
  }

  return {
    stories: { of: story, cost: (run) => costOf(steps.of(run.id), priceOf(run, budget)) },
    name: "why",
    summary: "Explain your last message, the one you reply to, or a job",
    needs: "talk",
    run(request) {
      const thing = request.argument ? explanation(features, request) : undefined;
      if (thing) {
        const latest = runs.get(thing.run ?? 0);
        const more = latest ? ["Its latest run:", ...story(latest)] : [];
        return { markdown: [thing.markdown, ...more].filter(Boolean).join("\n\n") };
      }
      const { entry, run } = subject(request);
      if (!entry && !run) return { markdown: "I have nothing of yours to explain there." };
      const arrival =
        entry &&
        `Your message of ${moment(entry.received_at, request.person.timezone)}: ${literal(entry.fate)}.`;
      return { markdown: [arrival, ...(run ? story(run) : [])].filter(Boolean).join("\n\n") };
    },
  };
}

function lineFor(step: Step): string | undefined {
  if (step.kind === "call") return callLine(step);
  if (!("model" in step) || step.model === CODE) return undefined;
  const tokens = step.usage ? `, ${step.usage.input} tokens in and ${step.usage.output} out` : "";
  const what = step.kind === "summary" ? " to summarise earlier messages" : "";
  const switched = step.kind === "answer" && step.switched ? `. ${step.switched}` : "";
  return `Asked the model ${code(step.model)}${what}: ${span(step.took)}${tokens}${switched}`;
}

function rulesTrippedBy({ tripped = [] }: Step): string[] {
  return tripped.map(
    ({ rule, outcome }) => `The watchdog rule ${code(rule)} fired, and ${outcome}.`,
  );
}

function callLine(call: CallStep): string {
  const what = code(shorten(`${call.tool} ${call.target ?? ""}`.trim(), 120));
  const asked = call.approved || ["asking", "denied", "expired"].includes(call.state);
  const how = call.approved ? "You allowed it. I asked" : asked ? "I asked" : "No card was needed,";
  const why = call.reason && call.tool !== "ask" ? ` ${how} because ${call.reason}.` : "";
  const fault = call.state === "failed" ? ` (${code(shorten(call.text, 160))})` : "";
  return `${what}: ${CALL_STATES[call.state]}${fault}.${why}`;
}

function stateOf(run: Run): string {
  if (run.waitingFor) return `It waits for ${WAITS[run.waitingFor]}.`;
  if (run.endedAt === undefined)
    return run.state === "queued" ? "It waits its turn." : "It is under way.";
  const ending =
    { done: "It finished", failed: "It failed" }[run.state as string] ?? "It was stopped";
  return `${ending} after ${span(run.endedAt - run.createdAt)}.`;
}

/** Empty if it used no paid model. */
function priceOf(run: Run, { ledger, currency }: Budget): string {
  const paid = ledger.paidBy(run.id);
  const about = paid.estimated > 0 && paid.money !== null ? "an estimated " : "";
  return about + describePrice(paid, currency);
}

function costOf(steps: readonly Step[], price: string): string {
  const answers = steps.filter((step) => "model" in step).filter(({ model }) => model !== CODE);
  if (answers.length === 0 && !price) return "Cost: no model call.";
  const tokens = tokensUsed(answers);
  const counted = answers.every((answer) => answer.usage);
  const size = counted ? count(tokens, "token") : "tokens not reported by the server";
  return `Cost: ${count(answers.length, "model call")}, ${size}${price && `, ${price}`}.`;
}

/** One feature's complaint that it has no such thing counts only if no other has it either. */
function explanation(features: readonly Feature[], request: Request) {
  let complaint: Problem | undefined;
  for (const feature of features) {
    try {
      const found = feature.explain?.(request);
      if (found) return found;
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      complaint ??= error;
    }
  }
  if (complaint) throw complaint;
  return undefined;
}
