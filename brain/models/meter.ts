/** Every attempt on every model passes here: it takes its turn, reserves, and is settled. */
import type { Clock } from "../../core/clock.ts";
import type { Log } from "../../core/log.ts";
import type { Payer } from "../../core/payer.ts";
import { Problem } from "../../core/problem.ts";
import { type Engine, EngineTrouble } from "../../core/speech.ts";
import type { Store } from "../../core/store.ts";
import { tokensIn } from "../../core/tokens.ts";
import type { Budget, Order, Shortfall } from "../budget/budget.ts";
import type { Tokens } from "../budget/ledger.ts";
import type { Halt } from "../run/halt.ts";
import { type Attempt, askForAnswer, askForVectors } from "./asking.ts";
import type { ConfiguredModel } from "./configured-model.ts";
import { answerRoom } from "./defaults.ts";
import { CANCELLED, failureOfBudget, UNBOOKED } from "./fault.ts";
import { sizeOf } from "./measure.ts";
import type { ModelFailure, ModelResult, Prompt } from "./model.ts";
import { placeOf } from "./place.ts";
import type { ServedModel } from "./provider.ts";
import { Tally } from "./tally.ts";
import { Traffic } from "./traffic.ts";

export class Meter {
  readonly budget: Budget;
  readonly traffic: Traffic;

  constructor(
    private readonly parts: { store: Store; clock: Clock; log: Log; halt: Halt; budget: Budget },
  ) {
    this.budget = parts.budget;
    this.traffic = new Traffic(parts);
  }

  answer<Fitted extends Prompt>(
    model: ConfiguredModel,
    served: ServedModel,
    prompt: Fitted,
    request: Attempt<Fitted>,
  ): Promise<ModelResult<Fitted>> {
    const { payer } = request;
    const { tariff, host } = model;
    const most = { input: Math.ceil(sizeOf(prompt)), output: answerRoom(served.window) };
    const call = (signal: AbortSignal) =>
      this.#book({ payer, tariff, most }, signal, (tally) =>
        askForAnswer(model, served, prompt, { ...request, signal }, tally),
      );
    if (!payer.background) return this.traffic.ahead(host, () => call(request.signal));
    // What has been paid for is not thrown away.
    return this.traffic.behind({ server: host, yields: !tariff.paid }, request.signal, call);
  }

  /** A query is too short to be in anyone's way, and a batch too short to be worth taking back. */
  embed(
    model: ConfiguredModel,
    served: ServedModel,
    { texts, payer, isQuery }: { texts: string[]; payer: Payer; isQuery: boolean },
    signal: AbortSignal,
  ) {
    const most = { input: Math.max(1, tokensIn(texts.join(""))), output: 0 };
    const call = (signal: AbortSignal) =>
      this.#book({ payer, tariff: model.tariff, most }, signal, (tally) =>
        askForVectors(model, served, texts, signal, tally),
      );
    if (isQuery) return call(signal);
    return this.traffic.behind({ server: model.host, yields: false }, signal, call);
  }

  /** For a speech engine, whose use is known beforehand. It throws a `Problem` if there is no room. */
  async sound<Result>(
    { engine, person, tokens }: { engine: Engine; person: string; tokens: number },
    signal: AbortSignal,
    call: () => Promise<Result>,
  ): Promise<Result> {
    const { name, url, price, paid = !!price || (!!url && placeOf(url) === "hosted") } = engine;
    if (!paid) return call();
    const most = { input: Math.ceil(tokens), output: 0 };
    const tariff = {
      model: name,
      paid,
      price: price === undefined ? undefined : { input: price, output: 0 },
    };
    const payer = { person, purpose: "voice", background: false };
    const reservation = await this.budget.reserve({ payer, tariff, most }, signal);
    if (!reservation || "limit" in reservation)
      throw new EngineTrouble("Today's budget has no room for it: see /usage.");
    const used = { ...most, estimated: true };
    try {
      const result = await call();
      reservation.settle(used);
      return result;
    } catch (error) {
      // A call that was broken off may be charged all the same.
      reservation.settle(signal.aborted ? used : undefined);
      throw error;
    }
  }

  /**
   * For a program that calls a model by itself. What it doesn't say of its use is booked as `most`,
   * since even a run that was broken off may be charged.
   */
  async program<Result extends { used: Partial<Tokens> }>(
    { name, payer, most }: { name: string; payer: Payer; most: Tokens },
    signal: AbortSignal,
    call: () => Promise<Result>,
  ): Promise<Result | Shortfall> {
    const tariff = { model: name, paid: true };
    const reservation = await this.budget.reserve({ payer, tariff, most }, signal);
    if (!reservation) throw new Problem("It was stopped.");
    if ("limit" in reservation) return reservation;
    let used: Partial<Tokens> = {};
    try {
      const result = await call();
      used = result.used;
      return result;
    } finally {
      const { input = most.input, output = most.output, money = most.money } = used;
      reservation.settle({ input, output, money, estimated: used.input === undefined });
    }
  }

  async #book<Answer extends { ok: true }>(
    order: Order,
    signal: AbortSignal,
    call: (tally: Tally) => Promise<Answer | ModelFailure>,
  ): Promise<Answer | ModelFailure> {
    let result: Answer | ModelFailure = UNBOOKED;
    try {
      const reservation = await this.budget.reserve(order, signal);
      if (!reservation) return CANCELLED;
      if ("limit" in reservation) return failureOfBudget(reservation);
      const tally = new Tally();
      result = await call(tally);
      reservation.settle(tally.used(order.most.input, result.ok ? undefined : result.fault));
    } catch (err) {
      this.parts.log.error({ err }, "a model call cannot be booked");
    }
    return result;
  }
}
