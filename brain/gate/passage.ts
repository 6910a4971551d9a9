/** Gathers what the gate needs to know about one call, from the steps that led up to it. */
import { siteOf } from "../../core/bounds.ts";
import { isOutside } from "../../core/label.ts";
import { normalizeUrl } from "../../core/links.ts";
import type { RunContext } from "../../core/person.ts";
import type { Proposal, Tool } from "../../core/tool.ts";
import { type CallStep, isAnswer, isCall, type Step } from "../run/steps.ts";
import { effectOf, FOLLOWS_LINK, type Passage } from "./gate.ts";
import type { Grant } from "./grants.ts";
import { recipientSighting, sightings } from "./origins.ts";

interface Attempt {
  readonly context: RunContext;
  readonly call: CallStep;
  readonly tool: Tool;
  readonly action: Proposal;
  readonly grants: readonly Grant[];
  readonly halted: boolean;
  /** The conversation's steps in order. They are loaded only to trace an address. */
  record(): readonly Step[];
}

export function passageOf(attempt: Attempt): Passage {
  const { context, call, tool, action, grants, halted } = attempt;
  const effect = effectOf(tool.effect, action.effect);
  const exposed = isOutside(call.label);
  return {
    context,
    tool,
    effect,
    exposed,
    scope: effect === "fetch" ? normalizeUrl(action.target) : action.scope?.target,
    link: exposed ? trace(attempt) : undefined,
    grants,
    halted,
    sites: sitesOf(action),
    errand: action.errand !== undefined,
  };
}

function sitesOf({ target, errand }: Proposal): string[] {
  const named = errand?.destinations.flatMap(({ site }) => site ?? []) ?? [];
  return [...(/^https?:\/\//.test(target) ? [target] : []), ...named].map(
    (each) => siteOf(each) ?? "",
  );
}

/** Where the target stood before the model made this call, if it is an address. */
function trace({ context, call, action, record }: Attempt): Passage["link"] {
  const { recipients } = action;
  const address = recipients ? "" : normalizeUrl(action.target);
  if (address === undefined) return undefined;
  const steps = record();
  const own = steps.filter((step) => step.run === call.run && step.id < call.id);
  const answer = own.findLast(isAnswer)?.id ?? 0;
  const before = steps.filter((step) => step.id < answer);
  const sighting = recipients
    ? recipientSighting(before, context.person.id, recipients)
    : (sightings(before, context.person.id).get(address) ?? { origin: "model" });
  const followed = own.filter(isCall).filter((each) => each.reason === FOLLOWS_LINK).length;
  return { ...sighting, followed };
}
