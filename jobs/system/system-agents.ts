import type { Brain } from "../../brain/brain.ts";
import type { Budget } from "../../brain/budget/budget.ts";
import type { Models } from "../../brain/models/model.ts";
import type { Calendars, Mailboxes } from "../../core/connector.ts";
import type { Connectors } from "../../core/connectors.ts";
import type { Feature } from "../../core/feature.ts";
import type { Scheduling } from "../jobs.ts";

export type SystemAgents = ReturnType<typeof createSystemAgents>;

export function createSystemAgents(
  _brain: Brain,
  _parts: {
    scheduling: Scheduling;
    models: Models;
    budget: Budget;
    connectors: Connectors;
    mailboxes: Mailboxes;
    calendars: Calendars;
  },
): { feature: Feature } {
  return { feature: {} };
}
