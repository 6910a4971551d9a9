/**
 * The one way to call a model. Models are tried in the config's order, each once: waiting and
 * trying again are the run loop's. Neither a failure nor an image carries a prompt from the owner's
 * own machines to a hosted service, and a local-only prompt never leaves this machine. When
 * the budget is tight, background work tries the cheapest first.
 */
import { type Clock, MINUTE, SECOND } from "../../core/clock.ts";
import type { ModelConfig } from "../../core/config-schema.ts";
import { ConfiguredModel, type Surroundings } from "./configured-model.ts";
import { HALTED } from "./fault.ts";
import { sizeOf } from "./measure.ts";
import type { Meter } from "./meter.ts";
import type {
  ModelFailure,
  ModelFault,
  ModelRequest,
  ModelResult,
  Models,
  Profile,
  Prompt,
} from "./model.ts";
import type { ServedModel } from "./provider.ts";

const CHECK_LIMIT = 2 * SECOND;
const FIND_LIMIT = 8 * SECOND;
const REFITS = 3;
const SHRINK = 0.7;
/** Faults that may pass by themselves. */
const PASSING: readonly ModelFault[] = ["offline", "timeout", "rate-limit", "server"];
const DOWN: readonly ModelFault[] = [...PASSING, "none", "missing", "auth"];
/** How soon a call that the budget put off tries again, if another model was only down. */
const SECOND_LOOK = 5 * MINUTE;

const NOT_LOCAL: ModelFailure = {
  ok: false,
  fault: "none",
  message:
    "This conversation holds text that must stay on this machine, and no model runs here. Add a local model to config.yaml, or start afresh with /new.",
};

interface Fleet {
  /** In the config's order. */
  readonly models: readonly ConfiguredModel[];
  readonly meter: Meter;
  readonly clock: Clock;
}

export interface ChangingModels extends Models {
  /** A call under way ends with the models that it began with. */
  use(configured: readonly ModelConfig[]): void;
  /** One that need not be in the config yet, nor its key among the secrets. It is booked like any. */
  candidate(entry: ModelConfig, resolve: Surroundings["resolve"]): Models;
}

/** Throws a `Problem` if `OLLAMA_HOST` is needed and cannot be read. */
export function createModels({
  configured,
  meter,
  ...around
}: Surroundings & {
  readonly configured: readonly ModelConfig[];
  readonly meter: Meter;
}): ChangingModels {
  let models: readonly ConfiguredModel[] = [];

  function use(list: readonly ModelConfig[]): void {
    const entries = list.length > 0 ? list : [{ provider: "ollama" } as const];
    // What has been learnt of an unchanged one still holds.
    models = entries.map(
      (entry) => models.find((model) => model.isFor(entry)) ?? new ConfiguredModel(entry, around),
    );
  }

  use(configured);
  return {
    use,
    candidate: (entry, resolve) => createModels({ ...around, configured: [entry], meter, resolve }),
    call(request) {
      const call = () => callInOrder({ models, meter, clock: around.clock }, withPreview(request));
      return request.payer.background ? meter.traffic.inLine(request.signal, call) : call();
    },
    async check(signal) {
      await Promise.all(models.map((model) => model.lookUp(signal, CHECK_LIMIT)));
    },
    health: () => models.map((model) => model.health),
  };
}

/** The same request, whose listener hears only of changes. */
function withPreview<Fitted extends Prompt>(request: ModelRequest<Fitted>): ModelRequest<Fitted> {
  let shown = "";
  const onText = (text: string) => {
    if (text !== shown) request.onText?.(text);
    shown = text;
  };
  return {
    signal: request.signal,
    payer: request.payer,
    thread: request.thread,
    images: request.images,
    fit: (profile) => request.fit(profile),
    isTool: (name) => request.isTool(name),
    ...(request.onText ? { onText } : {}),
  };
}

async function callInOrder<Fitted extends Prompt>(
  fleet: Fleet,
  request: ModelRequest<Fitted>,
): Promise<ModelResult<Fitted>> {
  const failures: ModelFailure[] = [];
  for await (const result of attempts(fleet, request)) {
    if (result === NOT_LOCAL) continue;
    request.onText?.(result.ok ? result.text : "");
    if (result.ok || result.fault === "cancelled" || result === HALTED) return result;
    failures.push(result);
  }
  // A wait for the budget never gives up, as one for the model does.
  const deferred = failures.find(({ shortfall }) => shortfall);
  if (!deferred)
    return failures.find(({ fault }) => PASSING.includes(fault)) ?? failures[0] ?? NOT_LOCAL;
  const { budget } = fleet.meter;
  const isOneDown = failures.some(({ fault }) => DOWN.includes(fault));
  budget.reviewBy(isOneDown ? fleet.clock.now() + SECOND_LOOK : budget.ledger.midnight());
  return deferred;
}

/** Local models, then priced ones from the cheapest up. One with no price may cost anything. */
async function cheapestFirst(models: readonly ConfiguredModel[], signal: AbortSignal) {
  // One that looks local may turn out to be relayed, and so paid.
  const unpaid = models.filter(({ tariff }) => !tariff.paid);
  await Promise.all(unpaid.map((model) => model.find(signal, FIND_LIMIT)));
  const rank = ({ tariff: { paid, price } }: ConfiguredModel) =>
    price ? price.input + price.output : paid ? Number.MAX_VALUE : -1;
  return models.toSorted((one, other) => rank(one) - rank(other));
}

/** Each result is worked out only when the one before it has been turned down. */
async function* attempts<Fitted extends Prompt>(
  { models, meter }: Fleet,
  request: ModelRequest<Fitted>,
): AsyncIterable<ModelResult<Fitted>> {
  const lastResorts: (() => Promise<ModelResult<Fitted>>)[] = [];
  let stayHome = false;
  // Being cheaper does not bring a hosted model ahead of one of the owner's own.
  const isBarred = (model: ConfiguredModel) =>
    model.place === "hosted" &&
    (stayHome || models.slice(0, models.indexOf(model)).some(({ place }) => place !== "hosted"));
  const thrifty = meter.budget.wantsCheapest(request.payer);
  for (const model of thrifty ? await cheapestFirst(models, request.signal) : models) {
    if (isBarred(model)) continue;
    const found = await model.find(request.signal, FIND_LIMIT);
    // Only finding it shows that a local server relays this model to a hosted one.
    if (isBarred(model)) continue;
    stayHome ||= model.place !== "hosted";
    if ("ok" in found) {
      yield found;
      continue;
    }
    const profile = model.profile(found);
    const blindly = () => callOne(meter, model, found, { ...profile, vision: false }, request);
    const seeing = profile.vision && (await callOne(meter, model, found, profile, request));
    if (seeing && (seeing.ok || seeing.fault !== "images")) yield seeing;
    else if (request.images) lastResorts.push(blindly);
    else yield blindly();
  }
  for (const blindly of lastResorts) yield blindly();
}

async function callOne<Fitted extends Prompt>(
  meter: Meter,
  model: ConfiguredModel,
  served: ServedModel,
  offered: Profile,
  request: ModelRequest<Fitted>,
): Promise<ModelResult<Fitted>> {
  let profile = offered;
  let refused: { readonly size: number; readonly failure: ModelFailure } | undefined;
  for (let refits = 0; ; refits++) {
    const prompt = request.fit(profile);
    if (prompt.localOnly && (served.relayed || model.place !== "machine")) return NOT_LOCAL;
    const result =
      refused && sizeOf(prompt) >= refused.size
        ? refused.failure
        : await meter.answer(model, served, prompt, request);
    if (result.ok || result.fault !== "overflow" || refits === REFITS) return result;
    refused = { size: sizeOf(prompt), failure: result };
    // The prompt may have been far smaller than the room, if the window was overstated.
    const less = Math.floor(Math.min(profile.room, refused.size) * SHRINK);
    const named = model.profile(served).room;
    profile = { ...profile, room: named < profile.room ? named : less };
  }
}
