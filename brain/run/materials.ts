/** Gathers what a run's next prompt is made of: its past, notes on the present, and its tools. */
import type { Clock } from "../../core/clock.ts";
import type { Memory } from "../../memory/memory.ts";
import type { Compaction } from "../compaction/compaction.ts";
import type { Decisions } from "../decisions/decisions.ts";
import { notesOn } from "../prompt/notes.ts";
import type { Material } from "../prompt/prompt.ts";
import { PAGING, PENDING, type Toolbox } from "../tools/toolbox.ts";
import type { Speaking } from "../voice/speaking.ts";
import { imageOf } from "./attached-file.ts";
import { cardsBeside } from "./call-cards.ts";
import type { Run, Runs } from "./runs.ts";
import { contextAfter, type Step } from "./steps.ts";

export class Materials {
  constructor(
    private readonly parts: {
      clock: Clock;
      runs: Runs;
      compaction: Compaction;
      decisions: Decisions;
      toolbox: Toolbox;
      memory: Memory;
      speaking: Speaking;
    },
  ) {}

  /** `roomWithTools` is 0 if the model gets no tools, so that no skill is suggested. */
  of(run: Run, own: readonly Step[], roomWithTools: number): Material {
    const { clock, runs, compaction, decisions, toolbox, memory, speaking } = this.parts;
    const pending = cardsBeside(run, runs, decisions);
    const words = own.flatMap((step) => (step.kind === "said" ? step.text : []));
    const skills = memory.skills.suggest(run.context, words.join("\n"), roomWithTools);
    return {
      steps: own,
      ...compaction.pastOf(run),
      notes: [
        ...notesOn(run.context, clock.now(), pending),
        ...speaking.notesFor(run.context),
        ...skills.notes,
      ],
      instructions: run.context.instructions,
      imageOf,
      offer: (calls, cut) =>
        toolbox.offer(contextAfter(run.context, own), calls, [
          ...skills.sets,
          ...toolbox.setsToActWith(run.context.task?.tools ?? []),
          ...(cut ? [PAGING] : []),
          ...(pending.length > 0 ? [PENDING] : []),
        ]),
    };
  }
}
