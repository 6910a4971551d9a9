/** The one way to call a model. `routes.ts` says which may answer, and `failover.ts` tries them. */
import { SECOND } from "../../core/clock.ts";
import type { Routing } from "../../core/config-models.ts";
import type { ModelConfig } from "../../core/config-schema.ts";
import { ConfiguredModel, type Surroundings } from "./configured-model.ts";
import { callInOrder } from "./failover.ts";
import type { Meter } from "./meter.ts";
import type { ModelFailure, ModelRequest, Models, Prompt } from "./model.ts";
import { called } from "./routes.ts";

const CHECK_LIMIT = 2 * SECOND;

export interface ChangingModels extends Models {
  /** A call under way ends with the models that it began with. */
  use(configured: readonly ModelConfig[]): void;
  /** One that need not be in the config yet, nor its key among the secrets. It is booked like any. */
  candidate(entry: ModelConfig, resolve: Surroundings["resolve"]): Models;
}

/** Throws a `Problem` if `OLLAMA_HOST` is needed and cannot be read. */
export function createModels({
  configured,
  routing = () => undefined,
  meter,
  ...around
}: Surroundings & {
  readonly configured: readonly ModelConfig[];
  readonly routing?: () => Routing;
  readonly meter: Meter;
}): ChangingModels {
  let models: readonly ConfiguredModel[] = [];
  const onlookers: Parameters<Models["onScreenshot"]>[0][] = [];
  const fleet = () => ({ models, routing: routing() });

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
      const onScreenshot = (failure: ModelFailure) => {
        for (const onlooker of onlookers) onlooker(failure, request.payer);
      };
      const call = () =>
        callInOrder({ ...fleet(), meter, clock: around.clock, onScreenshot }, withPreview(request));
      return request.payer.background ? meter.traffic.inLine(request.signal, call) : call();
    },
    async check(signal) {
      await Promise.all(models.map((model) => model.lookUp(signal, CHECK_LIMIT)));
    },
    health: () => models.map((model) => model.health),
    options: (name) =>
      (name === undefined ? models : called(fleet(), name)).map(({ health, place, ownerOnly }) => ({
        ...health,
        hosted: place === "hosted",
        ownerOnly,
      })),
    rouse(name) {
      for (const { rest } of called(fleet(), name)) rest.end();
    },
    mayGoHosted: () => routing()?.allowHosted === true,
    onScreenshot: (listener) => void onlookers.push(listener),
  };
}

/** The same request, whose listener hears only of changes. */
function withPreview<Fitted extends Prompt>(request: ModelRequest<Fitted>): ModelRequest<Fitted> {
  let shown = "";
  const onText = (text: string) => {
    if (text !== shown) request.onText?.(text);
    shown = text;
  };
  return request.onText ? { ...request, onText } : request;
}
