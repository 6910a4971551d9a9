/** One entry of the config's `models`: what is known of it, how it last did, and a call to it. */
import { isDeepStrictEqual } from "node:util";
import { type Clock, MINUTE, SECOND } from "../../core/clock.ts";
import { nameOf } from "../../core/config-models.ts";
import type { ModelConfig } from "../../core/config-schema.ts";
import type { Log } from "../../core/log.ts";
import { messageOf } from "../../core/problem.ts";
import type { Tariff } from "../budget/ledger.ts";
import { gather } from "./answer.ts";
import { answerRoom, HOSTED_SILENCE, LOCAL_SILENCE } from "./defaults.ts";
import {
  blamingImages,
  Fault,
  failureOf,
  faultOf,
  refusesTools,
  saysBlind,
  USELESS,
  windowNamedIn,
} from "./fault.ts";
import { maskPrompt } from "./masking.ts";
import { imagesIn } from "./measure.ts";
import type {
  ModelFailure,
  ModelFault,
  ModelHealth,
  ModelRequest,
  ModelResult,
  Profile,
  Prompt,
} from "./model.ts";
import { isCloud } from "./ollama/catalogue.ts";
import { type Place, placeOf } from "./place.ts";
import { inPlainText, roomBesideProtocol, ToolUse } from "./prompted-tools.ts";
import type { Means, Provider, ServedModel, Server } from "./provider.ts";
import { PROVIDERS } from "./providers.ts";
import { Rest } from "./rest.ts";
import { unlessSilent } from "./silence.ts";
import type { Tally } from "./tally.ts";

export interface Surroundings extends Means {
  /** Turns `secret:NAME` or `env:NAME` into the key. */
  readonly resolve: (reference: string) => string;
  readonly mask: (text: string) => string;
  readonly clock: Clock;
  readonly log: Log;
}

export interface Attempt<Fitted extends Prompt> extends ModelRequest<Fitted> {
  /** No other model is left to try. */
  readonly isLast?: boolean;
}

/** How long a model that Reeve chose is kept, before it looks whether a better one was pulled. */
const CHOICE_LIFE = MINUTE;
/** How long a server that says it takes no images is spared them. It may be restarted to see. */
const BLIND_SPELL = 10 * MINUTE;
const EMBEDDING_SILENCE = 2 * MINUTE;
/** Faults of one request, which say nothing of the model's health. */
const OF_THE_REQUEST: readonly ModelFault[] = ["cancelled", "overflow", "images", ...USELESS];

export class ConfiguredModel {
  readonly rest: Rest;
  readonly #toolUse: ToolUse;
  readonly #config: ModelConfig;
  readonly #around: Surroundings;
  readonly #server: Server;
  readonly #serverPlace: Place;
  #provider: Provider | undefined;
  #served: ServedModel | undefined;
  #freshUntil = 0;
  #namedWindow = Number.POSITIVE_INFINITY;
  #blindUntil = 0;
  #startsThinking = false;
  #seen: Pick<ModelHealth, "state" | "detail"> = { state: "untried", detail: "" };

  constructor(config: ModelConfig, around: Surroundings) {
    this.#config = config;
    this.#around = around;
    this.rest = new Rest(around.clock);
    this.#toolUse = new ToolUse(config.tools, around.clock);
    this.#server = PROVIDERS[config.provider].server(config, around.env);
    this.#serverPlace = placeOf(this.#server.url);
  }

  isFor(config: ModelConfig): boolean {
    return isDeepStrictEqual(config, this.#config);
  }

  isCalled(name: string): boolean {
    const names = [nameOf(this.#config), this.health.name];
    return names.some((each) => each.toLowerCase() === name.toLowerCase());
  }

  get ownerOnly(): boolean {
    return PROVIDERS[this.#config.provider].ownerOnly === true;
  }

  /** Unless the config shows it, that prompts are relayed is known only once the model has been found. */
  get place(): Place {
    const { model = "", profile } = this.#config;
    const relayed = this.#served?.relayed ?? (profile ? !profile.local : isCloud(model, undefined));
    return relayed ? "hosted" : this.#serverPlace;
  }

  get host(): string {
    return new URL(this.#server.url).host;
  }

  get tariff(): Tariff {
    const { price, paid = !!price || this.place === "hosted" } = this.#config;
    return { model: this.health.name, paid, price };
  }

  get health(): ModelHealth {
    const { name, provider, model } = this.#config;
    const served = model ?? this.#served?.model ?? "";
    return { name: name ?? (served || provider), model: served, ...this.#seen };
  }

  profile(served: ServedModel): Profile {
    const { window, vision } = served;
    const way = this.#toolUse.way(served);
    const real = Math.min(window, this.#namedWindow);
    const sees = vision && this.#around.clock.now() >= this.#blindUntil;
    const remote = this.place !== "machine" || undefined;
    const whole = real - answerRoom(real);
    const room = way === "prompt" ? roomBesideProtocol(whole) : whole;
    return { room, tools: way !== "none", vision: sees, remote };
  }

  /** The model as last described, or as its server describes it now. */
  async find(signal: AbortSignal, limit: number): Promise<ServedModel | ModelFailure> {
    const fresh = this.#around.clock.now() < this.#freshUntil;
    return fresh && this.#served ? this.#served : this.lookUp(signal, limit);
  }

  async lookUp(signal: AbortSignal, limit: number): Promise<ServedModel | ModelFailure> {
    const { clock } = this.#around;
    const config = this.#config;
    try {
      this.#provider ??= await PROVIDERS[config.provider].load(
        config,
        this.#server.url,
        this.#around,
      );
      const provider = this.#provider;
      const served = await unlessSilent({ clock, signal, limit, onSilence: "offline" }, (signal) =>
        provider.find({ key: this.#key(), signal, clock }),
      );
      this.#served = served;
      this.#freshUntil = config.model ? Number.POSITIVE_INFINITY : clock.now() + CHOICE_LIFE;
      const detail =
        this.#toolUse.way(served) === "none" ? "It can talk, but it cannot use tools." : "";
      if (!served.doubt) this.#seen = { state: "up", detail };
      else if (this.#seen.state !== "up") this.#seen = { state: "untried", detail: served.doubt };
      return served;
    } catch (error) {
      return this.#fail(faultOf(error));
    }
  }

  async answer<Fitted extends Prompt>(
    served: ServedModel,
    prompt: Fitted,
    { signal, isTool, onText, thread, isLast }: Attempt<Fitted>,
    tally: Tally,
  ): Promise<ModelResult<Fitted>> {
    const { clock, mask } = this.#around;
    const { timeout, alias } = this.#config;
    const usual = this.place === "hosted" ? HOSTED_SILENCE : LOCAL_SILENCE;
    const limit = timeout ? timeout * SECOND : usual;
    const listener = { prompt, isTool, onText, isLast, startsThinking: this.#startsThinking };
    const expected = alias ? undefined : served.model;
    const way = this.#toolUse.way(served);
    const offered = way === "none" ? { ...prompt, tools: [] } : prompt;
    try {
      const masked = maskPrompt(offered, mask);
      const sent = way === "native" ? masked : inPlainText(masked);
      const { startedThinking, garbled, ...answer } = await unlessSilent(
        { clock, signal, limit, onSilence: "timeout" },
        (signal, alive) => {
          const pieces = served.chat(sent, { key: this.#key(), signal, clock, thread });
          return gather(tally.of(pieces), { ...listener, expected, alive });
        },
      );
      this.#startsThinking = startedThinking;
      if (this.#seen.state !== "up") this.#seen = { state: "up", detail: "" };
      const { text, calls, cutOff } = answer;
      if (!text && calls.length === 0) throw new Fault(cutOff ? "cut-off" : "empty");
      if (
        way === "prompt" &&
        offered.tools.length > 0 &&
        !cutOff &&
        (garbled || calls.length > 0)
      ) {
        this.#toolUse.tried(calls.some((call) => typeof call.arguments !== "string"));
        if (calls.length === 0) throw new Fault("tools");
      }
      this.rest.end();
      return { ok: true, model: this.health.name, prompt, ...answer };
    } catch (error) {
      const fault = faultOf(error);
      if (way === "native" && refusesTools(fault)) {
        this.#toolUse.refused();
        return this.#fail(new Fault("tools", fault.details));
      }
      return this.#fail(imagesIn(prompt).length > 0 ? blamingImages(fault) : fault);
    }
  }

  async embed(served: ServedModel, texts: string[], signal: AbortSignal, tally: Tally) {
    const { clock } = this.#around;
    try {
      const patience = { clock, signal, limit: EMBEDDING_SILENCE, onSilence: "timeout" } as const;
      const answer = await unlessSilent(patience, async (signal) =>
        served.embed?.(texts, { key: this.#key(), signal, clock }),
      );
      const { vectors = [], tokens = 0 } = answer ?? {};
      tally.hear({ input: tokens, output: 0 });
      const width = vectors[0]?.length;
      if (!width || vectors.length !== texts.length || vectors.some((v) => v.length !== width)) {
        throw new Fault("server", { said: "a malformed answer" });
      }
      return { ok: true as const, vectors: vectors.map((vector) => Float32Array.from(vector)) };
    } catch (error) {
      return this.#fail(faultOf(error));
    }
  }

  #key(): string | undefined {
    const reference = this.#config.key;
    if (!reference) return undefined;
    let key: string;
    try {
      key = this.#around.resolve(reference).trim();
    } catch (error) {
      throw new Fault("auth", { advice: messageOf(error) });
    }
    if (/^[ -~]+$/.test(key)) return key;
    const advice = `The key in \`${reference}\` is empty or has characters that no key has. Set it again.`;
    throw new Fault("auth", { advice });
  }

  #fail(fault: Fault): ModelFailure {
    const { name, model } = this.health;
    const failure = failureOf(fault, { server: this.#server, model, mask: this.#around.mask });
    if (fault.kind === "cancelled") return failure;
    this.#around.log.warn({ model: name, fault: fault.kind }, failure.message);
    this.rest.after(failure);
    if (fault.kind === "overflow") this.#namedWindow = windowNamedIn(fault) ?? this.#namedWindow;
    if (saysBlind(fault)) this.#blindUntil = this.#around.clock.now() + BLIND_SPELL;
    if (OF_THE_REQUEST.includes(fault.kind)) return failure;
    // The server may come back with other models, or another window.
    this.#freshUntil = 0;
    this.#namedWindow = Number.POSITIVE_INFINITY;
    if (fault.kind === "none") this.#served = undefined;
    this.#seen = { state: "down", detail: failure.message };
    return failure;
  }
}
