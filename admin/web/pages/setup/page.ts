/** From nothing to a paired bot in three steps. Each can be gone back to later. */
import type { Clock } from "../../../../core/clock.ts";
import type { Person } from "../../../../core/person.ts";
import type { AdminParts } from "../../admin.ts";
import { holderOf } from "../../entrance.ts";
import { html } from "../../html.ts";
import type { Page } from "../../page.ts";
import { channelStep } from "./channel-step.ts";
import { evalStep } from "./eval-step.ts";
import { modelStep } from "./model-step.ts";
import { pairStep } from "./pair-step.ts";

export interface Step extends Pick<Page, "title" | "view" | "actions"> {
  readonly name: string;
  /** Nobody is led to it, or told that it is still to do. */
  readonly optional?: true;
  isDone(person: Person): boolean;
  /** What the page's script asks for while it waits. A new `state` makes it load the page again. */
  watch?(person: Person): { state: string; words?: string; share?: number };
}

export interface StepParts extends Pick<AdminParts, "checkChannel"> {
  readonly clock: Clock;
  /** Aborts when Reeve stops. */
  readonly signal: AbortSignal;
}

type Needs = Parameters<typeof modelStep>[0] &
  Parameters<typeof pairStep>[0] &
  Parameters<typeof evalStep>[0];

export function setupPage(parts: Needs): Page {
  const pair = pairStep(parts);
  const steps: Step[] = [modelStep(parts), channelStep(parts, pair), pair, evalStep(parts)];
  const next = (person: Person) => steps.find((step) => !step.optional && !step.isDone(person));

  return {
    path: "/setup",
    title: "Set-up",
    needs: "manage",
    script: "setup.js",
    style: "setup.css",
    // Someone who is paired may have left the choice of a model to Reeve, or have one that is down.
    greets: (person) => !pair.isDone(person),
    async view(visit) {
      const open =
        steps.find(({ name }) => name === visit.field("step")) ?? next(visit.person) ?? pair;
      const content = await open.view(visit);
      const list = steps.map((step, index) => {
        const done = step.isDone(visit.person);
        return html`<li><a href="/setup?step=${step.name}"${step === open && html` aria-current="step"`}><span class="mark${done && " done"}" aria-hidden="true">${done ? "✓" : index + 1}</span><span>${step.title}${step.optional && html`<small> optional</small>`}</span>${done && html`<span class="unseen"> (done)</span>`}</a></li>`;
      });
      const owed = open === pair && pair.isDone(visit.person) && next(visit.person);
      return [
        html`<nav class="steps" aria-label="Steps"><ol>${list}</ol></nav>`,
        owed &&
          html`<p class="notice warn"><span>Still to do: <a href="/setup?step=${owed.name}">${owed.title}</a></span></p>`,
        content,
      ];
    },
    actions: Object.fromEntries(steps.flatMap(({ actions = {} }) => Object.entries(actions))),
    routes(router) {
      for (const { name, watch } of steps) {
        if (!watch) continue;
        router.get(
          `/watch/${name}`,
          (_, response) => void response.json(watch(holderOf(response).person)),
        );
      }
    },
  };
}
