/** Which models serve a request, in what order, and which of them it may not move on to. */
import { NEEDS, type Need, type Routing } from "../../core/config-models.ts";
import type { ConfiguredModel } from "./configured-model.ts";
import type { ModelRequest } from "./model.ts";

export interface Fleet {
  /** In the config's order. */
  readonly models: readonly ConfiguredModel[];
  readonly routing: Routing;
}

export interface Route {
  readonly models: readonly ConfiguredModel[];
  /** Those that were asked for first, whether or not they serve this person. */
  readonly wanted: readonly ConfiguredModel[];
  /** Ask again once the model is found, which shows whether its server relays it. */
  needsConsent(model: ConfiguredModel): boolean;
}

const isOwn = ({ place }: ConfiguredModel) => place !== "hosted";

/** A need with no models of its own has those of chat, and chat has all. */
function serving(fleet: Fleet, need: Need): readonly ConfiguredModel[] {
  const names = fleet.routing?.[need] ?? [];
  const mapped = names.flatMap((name) => fleet.models.find((it) => it.isCalled(name)) ?? []);
  if (mapped.length > 0) return mapped;
  return need === "chat" ? fleet.models : serving(fleet, "chat");
}

/** A model's own name comes before a need's. Empty if it is neither. */
export function called(fleet: Fleet, name: string): readonly ConfiguredModel[] {
  const model = fleet.models.find((each) => each.isCalled(name));
  const need = NEEDS.find((each) => each === name.toLowerCase());
  return model ? [model] : need ? serving(fleet, need) : [];
}

export function routeFor(
  fleet: Fleet,
  { need = "chat", choice, images, payer }: Omit<ModelRequest, "fit">,
): Route {
  const permitted = (list: readonly ConfiguredModel[]) =>
    [...new Set(list)].filter((model) => payer.owner || !model.ownerOnly);
  const usual = permitted(serving(fleet, need));
  const chosen = choice ? called(fleet, choice.name) : [];
  const seeing = images && fleet.routing?.vision?.length ? permitted(serving(fleet, "vision")) : [];
  const models = permitted(choice?.only ? chosen : [...chosen, ...seeing, ...usual]);
  return {
    models,
    wanted: choice ? chosen : models,
    needsConsent(model) {
      if (isOwn(model) || fleet.routing?.allowHosted) return false;
      if (models.slice(0, models.indexOf(model)).some(isOwn)) return true;
      // A name can come to mean a hosted model after it was chosen.
      return chosen.includes(model) && !choice?.approved && usual.slice(0, 1).some(isOwn);
    },
  };
}
