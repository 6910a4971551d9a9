import type { Calendars } from "../../core/connector.ts";
import type { Connectors } from "../../core/connectors.ts";
import type { Feature, Services } from "../../core/feature.ts";
import type { GuardFor } from "../net/accounts.ts";

export function createCalendar(
  _services: Services,
  _parts: { connectors: Connectors; guardFor: GuardFor; resolve(reference: string): string },
): { feature: Feature; calendars: Calendars } {
  return { feature: {}, calendars: {} as Calendars };
}
