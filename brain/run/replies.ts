/** Ends a run with its last word: the text, then the receipts, in the transaction that ends it. */
import { EventEmitter } from "node:events";
import { CODE, isOutside, type Label, MODEL } from "../../core/label.ts";
import { block } from "../../core/markdown.ts";
import type { Store } from "../../core/store.ts";
import { isAlwaysAllowed } from "../../core/tool-limits.ts";
import { shorten } from "../../core/words.ts";
import { vouchedLinks } from "../gate/origins.ts";
import type { Post } from "../outbox/letter.ts";
import type { Outbox } from "../outbox/outbox.ts";
import { lostFiles } from "./attached-file.ts";
import { aboveReceipts, receiptsFor } from "./receipts.ts";
import type { Outcome, Run, Runs } from "./runs.ts";
import {
  byCode,
  isAnswer,
  isCall,
  labelAfter,
  modelAnswers,
  type Step,
  type Steps,
} from "./steps.ts";
import type { Transcripts } from "./transcripts.ts";

const LAST_WORD = 300;
const BROKE_OFF = "I stopped at the last step below, and took none after it.";
const SWITCHED = "One model couldn't answer, so I switched to another.";
const SUMMARISED =
  "_This conversation has grown long, so I now work from a summary of its earlier part. Nothing was deleted._";

/** How a background run ended. */
export interface Report {
  readonly outcome: Outcome;
  /** The model's. Empty if it had nothing to say. */
  readonly text: string;
  readonly remark: string;
  readonly label: Label;
  /** Whether it did, or was kept from doing, anything that its person should hear of. */
  readonly acted: boolean;
  readonly post: Omit<Post, "to" | "kind">;
}

export class Replies extends EventEmitter<{ report: [run: Run, report: Report] }> {
  constructor(
    private readonly parts: {
      store: Store;
      runs: Runs;
      steps: Steps;
      transcripts: Transcripts;
      outbox: Outbox;
    },
  ) {
    super();
    const retract = (run: Run) => parts.outbox.retractPreview(run.id, run.context.address);
    parts.runs.on("waiting", retract).on("ended", retract);
  }

  /** `text` is the model's, and `remark` is code's. */
  answer(run: Run, text: string, remark?: string): void {
    this.#end(run, "done", aboveReceipts(text), remark);
  }

  /** Ends a run that has no last word from a model. Its receipts speak, or else what went wrong. */
  conclude(run: Run): void {
    const { store, steps } = this.parts;
    const own = steps.of(run.id);
    const last = own.findLast(isCall);
    const isFault = last && (last.state === "failed" || (last.state === "expired" && !last.acts));
    const brokeOff = !isFault && last?.carried !== undefined && last.state !== "done";
    const failed = isFault || brokeOff;
    const text = brokeOff ? BROKE_OFF : (run.context.scripted && last?.shown) || "";
    const remark = isFault && !text ? (last.source ? block(last.text) : last.text) : "";
    // Receipts are for the person alone: one may quote outside content that no label here covers.
    const said = last && !last.source ? shorten(last.text, LAST_WORD) : failed ? "It failed." : "";
    store.transaction(() => {
      steps.add(run.id, byCode(said || "Done.", labelAfter(CODE, own)));
      this.#end(run, failed ? "failed" : "done", text, remark);
    });
  }

  fail(run: Run, remark: string): void {
    this.#end(run, "failed", "", remark);
  }

  /** Says nothing, unless the run had already acted or there is a remark. */
  cancel(run: Run, remark?: string): void {
    this.#end(run, "cancelled", "", remark);
  }

  /** It is told once, and not again while the same model stands in. */
  #newsOfSwitch(run: Run, own: readonly Step[]): string | undefined {
    const answer = own.filter(isAnswer).findLast(({ switched }) => switched);
    if (!answer) return undefined;
    const before = this.parts.transcripts
      .earlierTurns(run)
      .map(({ steps }) => modelAnswers(steps).at(-1))
      .find(Boolean);
    if (before?.switched && before.model === answer.model) return undefined;
    return `_${run.context.audience === "group" ? SWITCHED : answer.switched}_`;
  }

  #end(run: Run, outcome: Outcome, text: string, remark = ""): void {
    const { store, runs, steps, transcripts, outbox } = this.parts;
    const { address, task } = run.context;
    store.transaction(() => {
      if (runs.get(run.id)?.endedAt !== undefined) return;
      const own = steps.of(run.id);
      const acted = own
        .flatMap((step) => [...steps.actionsIn(isCall(step) ? step.covers : []), step])
        .filter((step) => outcome !== "cancelled" || (step.kind === "call" && step.acts));
      const { lines, buttons } = receiptsFor(acted);
      const lost = outcome === "cancelled" ? [] : lostFiles(own);
      const files = acted.filter(isCall).flatMap((call) => call.files ?? []);
      const summarised = outcome !== "cancelled" && own.some((step) => step.kind === "summary");
      const stamps = new Set(own.filter(isCall).map(({ stamp }) => stamp));
      const below = [...lost, ...lines].join("\n");
      const switched = text && this.#newsOfSwitch(run, own);
      const markdown = [...stamps, text, remark, switched, summarised && SUMMARISED, below]
        .filter(Boolean)
        .join("\n\n");
      const exposed = own.some((step) => isOutside(step.label));
      const post = {
        markdown,
        links: exposed
          ? vouchedLinks(text, () => transcripts.record(run), run.context.person.id)
          : undefined,
        buttons: buttons.length > 0 ? buttons : undefined,
        withoutButtons:
          buttons.length > 0 && !task ? "To take it back, reply with /undo." : undefined,
        files: files.length > 0 ? files : undefined,
        answers: run.answers,
        run: run.id,
      };
      if (markdown && !task)
        outbox.post({ ...post, to: address, kind: outcome === "failed" ? "failure" : "reply" });
      runs.end(run.id, outcome);
      if (!task) return;
      const label = labelAfter(MODEL, own);
      // The one call of a scripted job is what it was set up for, so that alone is no news.
      const routine = run.context.scripted && outcome === "done";
      const news =
        !routine && own.filter(isCall).some((call) => call.acts && !isAlwaysAllowed(call.tool));
      this.emit("report", run, { outcome, text, remark, label, post, acted: news });
    });
  }
}
