/** Joins the agents that only read and report. */
import type { Brain } from "../../brain/brain.ts";
import type { Budget } from "../../brain/budget/budget.ts";
import type { Models } from "../../brain/models/model.ts";
import type { Calendars, Connector, Mailboxes } from "../../core/connector.ts";
import type { Connectors } from "../../core/connectors.ts";
import type { Feature } from "../../core/feature.ts";
import type { Scheduling } from "../jobs.ts";
import type { Agent } from "./agent.ts";
import { brief } from "./brief.ts";
import { controls } from "./controls.ts";
import { Endings } from "./endings.ts";
import type { OwnAgents } from "./entry.ts";
import { Flagged } from "./flagged.ts";
import { lint } from "./lint.ts";
import { Passes } from "./passes.ts";
import { review } from "./review.ts";
import { Roster } from "./roster.ts";
import { Rota } from "./rota.ts";
import { rosterTools } from "./tools.ts";
import { triage } from "./triage.ts";
import { Watches } from "./watches.ts";

export type SystemAgents = ReturnType<typeof createSystemAgents>;

export function createSystemAgents(
  brain: Brain,
  more: {
    scheduling: Scheduling;
    models: Models;
    budget: Budget;
    connectors: Connectors;
    mailboxes: Mailboxes;
    calendars: Calendars;
    ownAgents: { steering: OwnAgents };
  },
) {
  const { supervision } = brain.parts.household;
  const given = { ...brain.parts, ...more, supervision };
  const { clock, people, connectors } = given;
  const watches = new Watches(given);
  const flagged = new Flagged(given);
  const records = { ...given, watches, flagged };
  const agents: Agent[] = [
    triage(records),
    brief(records),
    lint(records, false),
    lint(records, true),
    review(records),
  ];
  const rota = new Rota({ ...records, agents });
  const endings = new Endings({ ...records, rota });
  const passes = new Passes({ ...records, rota, endings });
  const own = more.ownAgents.steering;
  const roster = new Roster({ ...records, rota, passes, own });

  /** A new account needs its starting point now, and a mended one need not wait. */
  function lookAgain({ person }: Connector): void {
    const watch = watches.find(person, "triage");
    if (watch) watches.change(watch, { retry: clock.now(), faults: {} });
    passes.plan(person);
  }
  connectors.on("saved", lookAgain);
  connectors.on("removed", ({ person }) => given.store.afterCommit(() => passes.plan(person)));
  people.on("added", ({ id }) => passes.plan(id)).on("role", ({ id }) => passes.plan(id));
  people.on("zone", () => passes.planAll());
  people.on("removed", ({ id }) => passes.plan(id, { leaving: true }));
  supervision.on("changed", ({ supervisor }) => passes.plan(supervisor));

  const feature: Feature = {
    ...controls({ roster, flagged, own, jobs: more.scheduling.jobs }),
    tools: [...rosterTools({ roster, flagged }), passes.tool()],
    start: () => passes.planAll(),
    stop: () => passes.stop(),
  };
  return { feature, roster, flagged };
}
