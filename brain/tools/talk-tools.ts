/** Tools that work on the conversation itself. */
import { z } from "zod";
import { isOutside } from "../../core/label.ts";
import {
  type Action,
  type Call,
  defineTool,
  type Failure,
  failure,
  type Tool,
} from "../../core/tool.ts";
import { head } from "../../core/words.ts";
import type { Memory } from "../../memory/memory.ts";
import type { Decisions } from "../decisions/decisions.ts";
import { cardsBeside } from "../run/call-cards.ts";
import type { Runs } from "../run/runs.ts";
import { LOADED_LENGTH, type Step, type Steps } from "../run/steps.ts";
import type { Transcripts } from "../run/transcripts.ts";
import { find } from "./finding.ts";
import { PAGING, PENDING } from "./toolbox.ts";

/** "#17", "17", or the whole of "[Folded away: #17, page, 2026-03-02]". */
const REFERENCE = /^(?:\[?folded[^#]{0,10})?#(\d{1,12})\b|^(\d{1,12})$/i;

export function talkTools(parts: {
  runs: Runs;
  steps: Steps;
  transcripts: Transcripts;
  decisions: Decisions;
  memory: Memory;
}): Tool[] {
  const { runs, steps, transcripts, decisions, memory } = parts;

  function stepFor(call: Call, id: number): Step | undefined {
    const run = runs.get(call.run);
    return run && transcripts.step(run, id);
  }

  function reread(
    { id, length, label, ...step }: Step,
    from: number,
    wanted?: string,
  ): Action | Failure {
    if (from >= length) return failure(`That text ends at character ${length}.`);
    const whole = steps.wholeText(id);
    const content = wanted ? find(whole, wanted, from) : head(whole.slice(from), LOADED_LENGTH);
    const derived = isOutside(label) ? { kind: "earlier message", name: `#${id}` } : undefined;
    const source = step.source ?? derived;
    return {
      target: `step ${id}`,
      card: "Read on",
      perform: async () => ({
        ok: true,
        output: source ? { source, content } : content,
        rereads: { step: id, from: wanted ? length : from, length, label },
      }),
    };
  }

  const ask = defineTool({
    name: "ask",
    set: "core",
    description: "Ask the person a question and wait for the answer.",
    arguments: z.object({
      question: z.string().trim().min(1).max(2000),
      options: z.array(z.string().trim().min(1).max(200)).max(10).optional(),
    }),
    effect: "read",
    needs: "talk",
    activity: "Asking a question",
    prepare: async ({ question, options = [] }, { context }) => ({
      target: context.person.id,
      card: "Ask a question",
      perform: async () => ({ question, options }),
    }),
  });

  const readMore = defineTool({
    name: "read_more",
    set: PAGING,
    description: "Read on in a text that was cut short, or find words in all of it.",
    arguments: z.object({
      id: z.int(),
      from: z.int().min(0).optional(),
      find: z.string().trim().max(200).optional(),
    }),
    effect: "read",
    needs: "talk",
    activity: "Reading on",
    prepare: async ({ id, from = 0, find: wanted }, call) => {
      const step = stepFor(call, id);
      return step ? reread(step, from, wanted) : failure("There is no text with that id.");
    },
  });

  const recall = defineTool({
    name: "recall",
    set: "core",
    description: "Search memories, notes and past conversations, or reopen a folded #id.",
    arguments: z.object({ query: z.string().trim().min(1).max(2000) }),
    effect: "read",
    needs: "talk",
    activity: "Recalling",
    async prepare({ query }, call) {
      const [, marked, bare] = REFERENCE.exec(query) ?? [];
      const step = stepFor(call, Number(marked ?? bare ?? 0));
      // Only outside content folds, so any other number is a memory's, or something to search for.
      if (step && isOutside(step.label)) return reread(step, 0);
      return {
        target: "memory",
        card: "Search memory",
        perform: () => memory.recall.onRequest(query, call),
      };
    },
  });

  const withdraw = defineTool({
    name: "withdraw",
    set: PENDING,
    description: "Take back a pending card that the person no longer wants.",
    arguments: z.object({ card: z.int() }),
    effect: "self",
    needs: "talk",
    activity: "Withdrawing a card",
    async prepare({ card }, call) {
      const run = runs.get(call.run);
      const pending = run && cardsBeside(run, runs, decisions);
      if (!pending?.some(({ id }) => id === card)) return failure("No such card is pending.");
      return {
        target: `decision ${card}`,
        card: "Withdraw a card",
        async perform() {
          decisions.cancel(card, "Withdrawn");
          return { ok: true, output: "Withdrawn.", receipt: "Withdrew the earlier card" };
        },
      };
    },
  });

  return [ask, recall, readMore, withdraw];
}
