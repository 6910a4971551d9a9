/**
 * What a rule can do. A web page can put a phrase into a failure, so a rule gives no power of its
 * own: what it starts is an ordinary run, under the label of the text that set it off.
 */

import type { Rule } from "../../core/config-watchdog.ts";
import { PREFIX } from "../../core/custom-tools.ts";
import { CODE, derive, MODEL, outside } from "../../core/label.ts";
import { code, literal } from "../../core/markdown.ts";
import { ABILITIES, type Person } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { shorten } from "../../core/words.ts";
import type { Choices } from "../models/choices.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Reach } from "../outbox/reach.ts";
import type { Background } from "../run/background.ts";
import type { Run, Runs } from "../run/runs.ts";
import { type NewStep, note, planned } from "../run/steps.ts";
import type { People } from "../trust/people.ts";
import { asArgument, asMarkdown, type Found, fill } from "./sighting.ts";

const TASK = "watchdog ";
const WITHHELD = "(not shown, as it is private)";
/** A model that took this for news of its calls would make them again. */
const UNSENT = "[Reeve] The person has not seen your last words. What the tools did stands.";
const DIAGNOSE =
  "[Reeve] Something went wrong in my work, as quoted below. In a few sentences, tell the owner the likely cause and what they could do.";
const DIAGNOSED_LENGTH = 3000;
const ELSEWHERE = { kind: "conversation", name: "in which a watchdog rule fired" };

export interface RemedyParts {
  people: People;
  runs: Runs;
  outbox: Outbox;
  reach: Reach;
  background: Background;
  choices: Choices;
}

interface Incident {
  readonly rule: Rule;
  readonly run: Run;
  readonly step: NewStep;
  readonly found: Found;
}

interface Done {
  /** Markdown that follows the rule's name. */
  readonly outcome: string;
  readonly notes?: readonly NewStep[];
}

const NO_OWNER: Done = { outcome: "found no owner to tell" };

/** No rule watches what a rule began. */
export function isRemedy({ context }: Run): boolean {
  return context.task?.id.startsWith(TASK) === true;
}

/** Whether its words are an owner's own, and may be shown to them anywhere. */
export function isSeenByOwner({ context }: Run): boolean {
  return context.person.role === "owner" && context.audience === "private" && !context.private;
}

export class Remedies {
  constructor(private readonly parts: RemedyParts) {
    const { background } = parts;
    background.onReport((run, { post, text, label }) => {
      if (!isRemedy(run) || !post.markdown) return;
      const markdown = `From ${run.context.task?.title}:\n\n${post.markdown}`;
      background.deliver(background.homeOf(run.context.person), {
        from: "a watchdog rule",
        text: text || "The rule's work has ended.",
        label,
        source: run.context.scripted && text ? { kind: "command", name: "of a rule" } : undefined,
        post: { ...post, markdown },
        unrecorded: true,
      });
    });
  }

  /** So that cards don't pile up while the owner is away, or runs during a halt. */
  isUnderWay({ name }: Rule): boolean {
    return this.parts.runs.unfinished().some(({ context }) => context.task?.id === TASK + name);
  }

  prompt(incident: Incident): Done {
    const lead = incident.step.kind === "call" ? "[Reeve]" : UNSENT;
    const notes = asNotes(`${lead} ${incident.rule.text}`, incident);
    return { outcome: "gave the model a recovery prompt", notes };
  }

  /** It is no owner's yes to a hosted model, since whoever wrote the phrase chose the moment. */
  switch({ rule, run, step }: Incident): Done {
    const { choices, outbox } = this.parts;
    const { context, conversation } = run;
    const model = choices.of(conversation) ?? context.model;
    const kept = (why: string) => ({ outcome: `left the model as it was, as ${why}` });
    if (model?.only) return kept("this work asks for it by name");
    if (step.label.localOnly) return kept("the conversation holds local-only text");
    let now: string;
    try {
      const { choice, caution } = choices.wish({ ...context, model }, rule.model ?? "");
      if (caution) return kept("a hosted one needs the owner's standing consent");
      const [wanted, present] = [choice.name, model?.name ?? "chat"].map(
        (name) => choices.offeredTo(context, name)[0]?.name,
      );
      if (wanted === present) return kept("that one is in use already");
      now = choices.set(conversation, choice);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return kept(`${code(rule.model ?? "")} may not be used here`);
    }
    const back = context.abilities.includes("memory") ? " `/model usual` goes back." : "";
    const markdown = `A watchdog rule switched the model. ${now}${back}`;
    if (!context.task) outbox.post({ to: context.address, kind: "notice", markdown, links: [] });
    const notes =
      step.kind === "call" ? [] : [note(`${UNSENT} Answer again, and repeat no action.`)];
    return { outcome: `switched to ${code(rule.model ?? "")}`, notes };
  }

  alert({ rule, run, step, found }: Incident): Done {
    const owner = this.#ownerFor(run);
    if (!owner) return NO_OWNER;
    const isShown = isSeenByOwner(run) && !step.label.localOnly;
    const where = step.kind === "call" ? "A tool's failure" : "The model's answer";
    const words = asMarkdown(rule.text ?? `${where} held {trigger}: {line}`, {
      ...found,
      line: isShown ? found.line : WITHHELD,
    });
    const markdown = `⚠️ From ${titleOf(rule)}:\n\n${words}`;
    this.parts.reach.notify(owner.id, { kind: "notice", markdown, links: [], foreign: true });
    return { outcome: `alerted the owner${isShown ? "" : ", without the text"}` };
  }

  command({ rule, run, step, found }: Incident): Done {
    const { task, tools, bounds } = run.context;
    const isSeen = isSeenByOwner(run);
    const known = { ...found, line: isSeen ? found.line : WITHHELD };
    const given = Object.entries(rule.arguments ?? {});
    const call = {
      tool: PREFIX + rule.command,
      arguments: Object.fromEntries(given.map(([key, value]) => [key, asArgument(value, known)])),
    };
    // Only a turn that could have made this call itself lends it its trust. For any other, the gate asks.
    const isLimited = !isSeen || task || tools || bounds;
    const read = [...(isSeen ? [step.label] : []), ...(isLimited ? [outside(ELSEWHERE)] : [])];
    const limits = { abilities: ABILITIES.owner, tools: [call.tool] };
    if (!this.#begin(rule, run, limits, planned(call, derive(CODE, read)))) return NO_OWNER;
    const what = isSeen
      ? code(rule.command ?? "")
      : "one of the owner's commands, without the text";
    return { outcome: `asked for ${what}` };
  }

  diagnose(incident: Incident): Done {
    const { rule, run, step, found } = incident;
    const isWhole = step.text.length <= DIAGNOSED_LENGTH;
    const text = isWhole ? step.text : `${found.line}\n\n${shorten(step.text, DIAGNOSED_LENGTH)}`;
    const brief = [...asNotes(`${DIAGNOSE}\n${rule.text ?? ""}`, incident), quote(text, step)];
    const limits = { abilities: [], unrecalled: true, model: { name: "cheap" } };
    this.#begin(rule, run, limits, brief);
    return { outcome: "asked the cheap model for a diagnosis" };
  }

  #begin(rule: Rule, run: Run, limits: Parameters<Background["begin"]>[2], brief: NewStep[]) {
    const { background } = this.parts;
    const owner = this.#ownerFor(run);
    const task = { id: TASK + rule.name, title: titleOf(rule) };
    return owner && background.begin(background.homeOf(owner), task, limits, brief, []);
  }

  #ownerFor({ context: { person } }: Run): Person | undefined {
    const owners = this.parts.people.owners();
    return owners.find(({ id }) => id === person.id) ?? owners[0];
  }
}

function titleOf({ name }: Rule): string {
  return `the watchdog rule **${literal(name)}**`;
}

/** Each variable is a step of its own, so that the prompt fences it like any outside text. */
function asNotes(template: string, { step, found }: Incident): NewStep[] {
  return fill(template, note, (variable) => quote(found[variable], step));
}

/** As the model's own words, so that an address which the cut has changed is never taken as read. */
function quote(text: string, step: NewStep): NewStep {
  const label = derive(MODEL, [step.label]);
  const own =
    step.kind === "call"
      ? { kind: "failure of", name: step.tool }
      : { kind: "answer of", name: "the model" };
  return { kind: "note", text, label, source: step.source ?? own };
}
