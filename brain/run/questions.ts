/** The card on which a tool asks its person something, and what the answer does to the call. */
import { API } from "../../core/channel.ts";
import type { Clock } from "../../core/clock.ts";
import type { Ending } from "../../core/decision.ts";
import { derive } from "../../core/label.ts";
import { literal } from "../../core/markdown.ts";
import type { Question } from "../../core/tool.ts";
import { shorten } from "../../core/words.ts";
import type { Decision } from "../decisions/decisions.ts";
import type { Reach } from "../outbox/reach.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import { type CallAsker, type CallCardParts, callCard } from "./call-cards.ts";
import type { Run } from "./runs.ts";
import type { CallStep, Steps } from "./steps.ts";

export const QUESTION = "question";

const IN_A_GROUP =
  "reply to this message. You asked in a group, so I may repeat your answer there.";

type Asked = Partial<Pick<Question, "options" | "amends">>;

export class Questions {
  readonly #ask: CallAsker<Asked>;

  constructor(private readonly parts: CallCardParts & { clock: Clock; reach: Reach }) {
    this.#ask = callCard(parts, QUESTION, (_, ...answer) => this.#answered(...answer));
  }

  ask(run: Run, call: CallStep, { question, options, amends }: Question): void {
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
    this.#ask(run, call, {
      people: [person.id],
      to,
      answers: to === address ? run.answers : undefined,
      markdown: ["**A question**", question, list, hint].filter(Boolean).join("\n\n"),
      choices,
      data: { options, amends },
    });
  }

  #answered(call: CallStep, { options, amends }: Asked, ending: Ending): void {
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

/** Whether typed words answer this question. A tool's own takes only words that it can use. */
export function fits({ card }: Decision, text: string, steps: Steps, toolbox: Toolbox): boolean {
  const { step, amends } = card.data as Asked & { step: number };
  return !amends || (toolbox.find(steps.call(step)?.tool ?? "")?.takes?.(text) ?? true);
}
