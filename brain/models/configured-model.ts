/** One entry of the config's `models`: what is known of it, and how it last did. */
import { isDeepStrictEqual } from "node:util";
import { type Clock, MINUTE } from "../../core/clock.ts";
import { nameOf } from "../../core/config-models.ts";
import type { ModelConfig } from "../../core/config-schema.ts";
import type { Log } from "../../core/log.ts";
import { messageOf } from "../../core/problem.ts";
import type { Tariff } from "../budget/ledger.ts";
import { answerRoom } from "./defaults.ts";
import { Fault, failureOf, faultOf, saysBlind, USELESS, windowNamedIn } from "./fault.ts";
import type { ModelFailure, ModelFault, ModelHealth, Profile } from "./model.ts";
import { isCloud } from "./ollama/catalogue.ts";
import { type Place, placeOf } from "./place.ts";
import { roomBesideProtocol, ToolUse } from "./prompted-tools.ts";
import type { Access, Means, Provider, ServedModel, Server } from "./provider.ts";
import { PROVIDERS } from "./providers.ts";
import { Rest } from "./rest.ts";
import { unlessSilent } from "./silence.ts";

export interface Surroundings extends Means {
  /** Turns `secret:NAME` or `env:NAME` into the key. */
  readonly resolve: (reference: string) => string;
  readonly mask: (text: string) => string;
  readonly clock: Clock;
  readonly log: Log;
}

/** How long a model that Reeve chose is kept, before it looks whether a better one was pulled. */
const CHOICE_LIFE = MINUTE;
/** How long a server that says it takes no images is spared them. It may be restarted to see. */
const BLIND_SPELL = 10 * MINUTE;
/** Faults of one request, which say nothing of the model's health. */
const OF_THE_REQUEST: readonly ModelFault[] = ["cancelled", "overflow", "images", ...USELESS];

export class ConfiguredModel {
  readonly rest: Rest;
  readonly toolUse: ToolUse;
  readonly config: ModelConfig;
  readonly mask: Surroundings["mask"];
  /** Its last answer began with thinking that no tag opened, so the next may too. */
  startsThinking = false;
  readonly #around: Surroundings;
  readonly #server: Server;
  readonly #serverPlace: Place;
  #provider: Provider | undefined;
  #served: ServedModel | undefined;
  #freshUntil = 0;
  #namedWindow = Number.POSITIVE_INFINITY;
  #blindUntil = 0;
  #seen: Pick<ModelHealth, "state" | "detail"> = { state: "untried", detail: "" };

  constructor(config: ModelConfig, around: Surroundings) {
    this.config = config;
    this.#around = around;
    this.mask = around.mask;
    this.rest = new Rest(around.clock);
    this.toolUse = new ToolUse(config.tools, around.clock);
    this.#server = PROVIDERS[config.provider].server(config, around.env);
    this.#serverPlace = placeOf(this.#server.url);
  }

  isFor(config: ModelConfig): boolean {
    return isDeepStrictEqual(config, this.config);
  }

  isCalled(name: string): boolean {
    const names = [nameOf(this.config), this.health.name];
    return names.some((each) => each.toLowerCase() === name.toLowerCase());
  }

  get ownerOnly(): boolean {
    return PROVIDERS[this.config.provider].ownerOnly === true;
  }

  /** Unless the config shows it, that prompts are relayed is known only once the model has been found. */
  get place(): Place {
    const { model = "", profile } = this.config;
    const relayed = this.#served?.relayed ?? (profile ? !profile.local : isCloud(model, undefined));
    return relayed ? "hosted" : this.#serverPlace;
  }

  get host(): string {
    return new URL(this.#server.url).host;
  }

  get tariff(): Tariff {
    const { price, paid = !!price || this.place === "hosted" } = this.config;
    return { model: this.health.name, paid, price };
  }

  get health(): ModelHealth {
    const { name, provider, model } = this.config;
    const served = model ?? this.#served?.model ?? "";
    return { name: name ?? (served || provider), model: served, ...this.#seen };
  }

  profile(served: ServedModel, way = this.toolUse.way(served)): Profile {
    const { window, vision } = served;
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
    const { config } = this;
    try {
      this.#provider ??= await PROVIDERS[config.provider].load(
        config,
        this.#server.url,
        this.#around,
      );
      const provider = this.#provider;
      const served = await this.reach({ signal, limit, onSilence: "offline" }, (access) =>
        provider.find(access),
      );
      this.#served = served;
      this.#freshUntil = config.model ? Number.POSITIVE_INFINITY : clock.now() + CHOICE_LIFE;
      const detail =
        this.toolUse.way(served) === "none" ? "It can talk, but it cannot use tools." : "";
      if (!served.doubt) this.#seen = { state: "up", detail };
      else if (this.#seen.state !== "up") this.#seen = { state: "untried", detail: served.doubt };
      return served;
    } catch (error) {
      return this.fail(faultOf(error));
    }
  }

  /** Gives `work` the key, and gives it up if the server falls silent. */
  reach<Result>(
    patience: Omit<Parameters<typeof unlessSilent>[0], "clock">,
    work: (access: Access, alive: () => void) => Promise<Result>,
  ): Promise<Result> {
    const { clock } = this.#around;
    return unlessSilent({ ...patience, clock }, (signal, alive) =>
      work({ key: this.#key(), signal, clock }, alive),
    );
  }

  /** An answer came whole, whether or not it is of use. */
  wasHeard(startedThinking: boolean): void {
    this.startsThinking = startedThinking;
    if (this.#seen.state !== "up") this.#seen = { state: "up", detail: "" };
  }

  #key(): string | undefined {
    const reference = this.config.key;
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

  fail(fault: Fault): ModelFailure {
    const { name, model } = this.health;
    const failure = failureOf(fault, { server: this.#server, model, mask: this.mask });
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
