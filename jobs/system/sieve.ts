/**
 * The one question that an agent puts to a model: which of these numbered items, and of what kind.
 * It goes batch by batch, keeps what is local only apart, and sets aside an item that the model trips on.
 */
import { USELESS } from "../../brain/models/fault.ts";
import type { ModelFault, Models } from "../../brain/models/model.ts";
import type { Steps } from "../../brain/run/steps.ts";
import type { Clock } from "../../core/clock.ts";
import { CODE, type Outside, trusted } from "../../core/label.ts";
import { payerOf } from "../../core/payer.ts";
import { Problem } from "../../core/problem.ts";
import type { Call } from "../../core/tool.ts";
import { batchOf, type Choice, type Item, picksIn, type Question } from "./batch.ts";

/** A small model loses count beyond this. */
const BATCH = 25;
const UNUSABLE =
  "The model's answer wasn't the list that I asked for. A larger model may do better.";
/** What a provider's content filter, or a model's own refusal, makes of a call. */
const OF_AN_ITEM: readonly ModelFault[] = ["rejected", ...USELESS];
const HARMLESS: Outside = { source: { kind: "message", name: "" }, content: "Good morning." };

interface Sifted<Kind, Each> {
  readonly picks: Choice<Kind, Each>[];
  /** Local only, where no model runs on this machine. */
  readonly barred: Each[];
  /** Even alone, each was rejected or got no usable answer, though the model works. */
  readonly puzzling: Each[];
  /** Local only, and to be tried again: the model here failed, for the reason in `trouble`. */
  waiting: Each[];
  trouble?: string;
}

export class Sieve {
  /** A model on this machine has answered, so a conversation can take in local-only text. */
  isLocal = false;
  #answered = false;

  /** Only after a failed pass is it `dogged`, and halves a batch to find what the model trips on. */
  constructor(
    private readonly parts: { clock: Clock; models: Models; steps: Steps },
    private readonly call: Call,
    private readonly dogged: boolean,
  ) {}

  /** Throws a `Problem` if the model fails, unless that holds up only what is local only. */
  async sift<Kind extends string, Each extends Item>(
    question: Question<Kind, Each>,
    items: readonly Each[],
  ): Promise<Sifted<Kind, Each>> {
    const sifted: Sifted<Kind, Each> = { picks: [], barred: [], puzzling: [], waiting: [] };
    const local = items.filter(({ label }) => label.localOnly);
    const open = items.filter(({ label }) => !label.localOnly);
    await this.#drain(question, open, sifted);
    const before = sifted.picks.length;
    await this.#drain(question, local, sifted).catch((error: unknown) => {
      if (!(error instanceof Problem) || !this.#answered || this.call.signal.aborted) throw error;
      sifted.picks.length = before;
      Object.assign(sifted, { waiting: local, trouble: error.message });
    });
    return sifted;
  }

  async #drain<Kind extends string, Each extends Item>(
    question: Question<Kind, Each>,
    items: readonly Each[],
    sifted: Sifted<Kind, Each>,
  ): Promise<void> {
    let works = false;
    for (let done = 0, most = BATCH; done < items.length; ) {
      const reply = await this.#ask(question, items.slice(done, done + most));
      if (!reply) return void sifted.barred.push(...items.slice(done));
      const { shown, picks, why } = reply;
      if (!picks && !this.dogged) throw new Problem(why);
      if (!picks && shown.length > 1) {
        most = shown.length >> 1;
        continue;
      }
      // An item is to blame only if the model copes with another, and all of these may be hostile.
      if (!picks && !works) {
        const harmless = shown.map((item) => ({ ...item, ...HARMLESS }));
        const control = await this.#ask(question, harmless);
        if (!control?.picks) throw new Problem(control?.why ?? why);
      }
      works = true;
      if (picks) sifted.picks.push(...picks);
      else sifted.puzzling.push(...shown);
      done += shown.length;
      if (picks) most = Math.min(2 * most, BATCH);
    }
  }

  /** Nothing if no model may see them. `why` explains a reply that has no picks. */
  async #ask<Kind extends string, Each extends Item>(
    question: Question<Kind, Each>,
    offered: readonly Each[],
  ): Promise<{ shown: Each[]; picks?: Choice<Kind, Each>[]; why: string } | undefined> {
    const { clock, models, steps } = this.parts;
    const { context, run, signal } = this.call;
    const began = clock.now();
    let shown: Each[] = [];
    const answer = await models.call({
      fit(profile) {
        const batch = batchOf(question, offered, profile);
        shown = batch.items;
        return batch;
      },
      payer: payerOf(context, run),
      need: "cheap",
      isTool: () => false,
      signal,
    });
    signal.throwIfAborted();
    if (!answer.ok) {
      if (shown.length > 0 && answer.fault === "none") return undefined;
      if (shown.length > 0 && OF_AN_ITEM.includes(answer.fault))
        return { shown, why: answer.message };
      throw new Problem(answer.message);
    }
    const { model, usage, prompt } = answer;
    const took = clock.now() - began;
    steps.add(run, { kind: "answer", text: "", label: trusted(CODE), model, usage, took });
    const picks = picksIn(answer, question.kinds);
    this.isLocal ||= prompt.localOnly;
    this.#answered ||= picks !== undefined;
    return { shown: prompt.items, picks, why: UNUSABLE };
  }
}
