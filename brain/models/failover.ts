/**
 * Tries the models of a route, each once: waiting and trying again are the run loop's. Nothing
 * carries a prompt from the owner's own machines to a hosted service without their consent, and a
 * local-only prompt never leaves this machine. Models that rest come last. When the budget is
 * tight, background work tries the cheapest first.
 */
import { type Clock, MINUTE, SECOND } from "../../core/clock.ts";
import { code } from "../../core/markdown.ts";
import type { ConfiguredModel } from "./configured-model.ts";
import { HALTED, inBrief, NOT_LOCAL, UNCONSENTED } from "./fault.ts";
import { sizeOf } from "./measure.ts";
import type { Meter } from "./meter.ts";
import type {
  ModelFailure,
  ModelFault,
  ModelRequest,
  ModelResult,
  Profile,
  Prompt,
} from "./model.ts";
import type { ServedModel } from "./provider.ts";
import { type Fleet, type Route, routeFor } from "./routes.ts";

const FIND_LIMIT = 8 * SECOND;
const REFITS = 3;
/** Unreadable calls in one request, after which the model answers it without tools. */
const SLIPS = 2;
const SHRINK = 0.7;
/** Faults that may pass by themselves. */
const PASSING: readonly ModelFault[] = ["offline", "timeout", "rate-limit", "server"];
const DOWN: readonly ModelFault[] = [...PASSING, "none", "missing", "auth", "page"];
/** How soon a call that the budget put off tries again, if another model was only down. */
const SECOND_LOOK = 5 * MINUTE;

interface Parts extends Fleet {
  readonly meter: Meter;
  readonly clock: Clock;
  onScreenshot(failure: ModelFailure): void;
}

export async function callInOrder<Fitted extends Prompt>(
  parts: Parts,
  request: ModelRequest<Fitted>,
): Promise<ModelResult<Fitted>> {
  const route = routeFor(parts, request);
  if (route.models.length === 0) return unserved(route, request);
  const known = new Map(route.models.map((model) => [model, model.rest.lastFailure]));
  const resting = new Map(route.models.map((model) => [model, model.rest.cause]));
  const met = new Map<ConfiguredModel, ModelFailure>();
  let holdsLocalText = false;
  const fit = (profile: Profile) => {
    const prompt = request.fit(profile);
    holdsLocalText ||= prompt.localOnly;
    return prompt;
  };
  for await (const [model, result] of attempts(parts, route, { ...request, fit })) {
    request.onText?.(result.ok ? result.text : "");
    if (result.ok) {
      const switched = switchTo(model, route, request, (it) => met.get(it) ?? resting.get(it));
      return switched ? { ...result, switched } : result;
    }
    if (result.fault === "cancelled" || result === HALTED) return result;
    if (result.screenshot && !known.get(model)?.screenshot) parts.onScreenshot(result);
    met.set(model, result);
  }
  const all = route.models.flatMap((model) => met.get(model) ?? []);
  const failures = all.filter((each) => each !== NOT_LOCAL && each !== UNCONSENTED);
  // A wait for the budget never gives up, as one for the model does.
  const deferred = failures.find(({ shortfall }) => shortfall);
  if (deferred) {
    const { budget } = parts.meter;
    const isOneDown = failures.some(({ fault }) => DOWN.includes(fault));
    budget.reviewBy(isOneDown ? parts.clock.now() + SECOND_LOOK : budget.ledger.midnight());
    return deferred;
  }
  // The run waits for whichever may be back first.
  const [soonest] = failures
    .filter(({ fault }) => PASSING.includes(fault))
    .toSorted((one, other) => (one.retryAfter ?? 0) - (other.retryAfter ?? 0));
  const failure = soonest ?? failures[0];
  const wouldHelp = all.includes(UNCONSENTED) && !holdsLocalText;
  if (!failure) return wouldHelp ? UNCONSENTED : NOT_LOCAL;
  return wouldHelp ? { ...failure, message: `${failure.message} ${UNCONSENTED.message}` } : failure;
}

function unserved({ wanted }: Route, { choice }: Pick<ModelRequest, "choice">): ModelFailure {
  const message =
    choice?.only && wanted.length === 0
      ? `There is no model ${code(choice.name)} in config.yaml. /model lists those that there are.`
      : "The model for this serves only the owner, in private. The owner can add another under Settings, Models.";
  return { ok: false, fault: "none", lasting: true, message };
}

/** What to tell the person, if it isn't the model that they would expect. */
function switchTo(
  model: ConfiguredModel,
  { models, wanted }: Route,
  { choice }: Pick<ModelRequest, "choice">,
  failureOf: (model: ConfiguredModel) => ModelFailure | undefined,
): string | undefined {
  const so = `so I switched to ${code(model.health.name)}.`;
  for (const earlier of models.slice(0, models.indexOf(model))) {
    const failure = failureOf(earlier);
    // Local-only text goes to a local model as a matter of course, unless another was asked for.
    if (failure && (failure !== NOT_LOCAL || choice))
      return `${code(earlier.health.name)} ${inBrief(failure)}, ${so}`;
  }
  const isLost = choice && !wanted.some((each) => models.includes(each));
  return isLost ? `${code(choice.name)} isn't available here, ${so}` : undefined;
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
  { meter, routing }: Parts,
  route: Route,
  request: ModelRequest<Fitted>,
): AsyncIterable<[ConfiguredModel, ModelResult<Fitted>]> {
  const thrifty = meter.budget.wantsCheapest(request.payer);
  const preferred = thrifty ? await cheapestFirst(route.models, request.signal) : route.models;
  const order = preferred.toSorted((one, other) => +!!one.rest.cause - +!!other.rest.cause);
  const isBarred = (model: ConfiguredModel) =>
    route.needsConsent(model) ||
    (model.place === "hosted" &&
      !routing?.allowHosted &&
      preferred.slice(0, preferred.indexOf(model)).some(({ place }) => place !== "hosted"));
  // A waiting run keeps to the delay by itself, so this is a new message or /retry, which may try.
  const insists =
    !request.payer.background && order.every((model) => isBarred(model) || model.rest.refusal);
  const lastResorts: (() => Promise<[ConfiguredModel, ModelResult<Fitted>]>)[] = [];
  for (const [index, model] of order.entries()) {
    const refusal = isBarred(model) ? UNCONSENTED : insists ? undefined : model.rest.refusal;
    const found = refusal ?? (await model.find(request.signal, FIND_LIMIT));
    // Only finding it shows that a local server relays this model to a hosted one.
    if ("ok" in found || isBarred(model)) {
      yield [model, "ok" in found ? found : UNCONSENTED];
      continue;
    }
    const isLast = order.slice(index + 1).every((later) => isBarred(later) || later.rest.cause);
    const attempt = { ...request, isLast };
    const call = (vision: boolean) => callOne(meter, model, found, vision, attempt);
    const seeing = model.profile(found).vision && (await call(true));
    if (seeing && (seeing.ok || seeing.fault !== "images")) yield [model, seeing];
    else if (request.images) lastResorts.push(async () => [model, await call(false)]);
    else yield [model, await call(false)];
  }
  for (const blindly of lastResorts) yield blindly();
}

async function callOne<Fitted extends Prompt>(
  meter: Meter,
  model: ConfiguredModel,
  served: ServedModel,
  vision: boolean,
  attempt: ModelRequest<Fitted> & { readonly isLast: boolean },
): Promise<ModelResult<Fitted>> {
  let room = Number.POSITIVE_INFINITY;
  let refused: { readonly size: number; readonly failure: ModelFailure } | undefined;
  for (let refits = 0, slips = 0; ; ) {
    const way = slips < SLIPS ? model.toolUse.way(served) : "none";
    const offered = model.profile(served, way);
    const profile = { ...offered, vision, room: Math.min(room, offered.room) };
    const prompt = attempt.fit(profile);
    if (prompt.localOnly && (served.relayed || model.place !== "machine")) return NOT_LOCAL;
    const result =
      refused && sizeOf(prompt) >= refused.size
        ? refused.failure
        : await meter.answer(model, served, prompt, { ...attempt, way, slipped: slips > 0 });
    if (result.ok) return result;
    if (result.fault === "tools" && way !== "none") {
      if (way === "prompt" && ++slips === SLIPS) model.toolUse.failed();
      continue;
    }
    if (result.fault !== "overflow" || refits++ === REFITS) return result;
    refused = { size: sizeOf(prompt), failure: result };
    // The prompt may have been far smaller than the room, if the window was overstated.
    const less = Math.floor(Math.min(profile.room, refused.size) * SHRINK);
    const named = model.profile(served, way).room;
    room = named < profile.room ? named : less;
  }
}
