import type { Mailboxes } from "../../core/connector.ts";
import type { Feature, Services } from "../../core/feature.ts";

export function createMail(
  _services: Services,
  _parts: object,
): { feature: Feature; mailboxes: Mailboxes } {
  return { feature: {}, mailboxes: {} as Mailboxes };
}
