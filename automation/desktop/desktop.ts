/** Joins the desktop's parts. While it is switched off, no model hears of it. */
import type { Feature, Services } from "../../core/feature.ts";
import type { Settings } from "../../core/settings.ts";
import { createFence } from "../files/fence.ts";
import { outgoingShelf } from "../files/shelf.ts";
import { Lease, type LeaseParts } from "./lease.ts";
import { desktopTools, SET } from "./tools.ts";

export function createDesktop(
  services: Services,
  {
    settings,
    userHome,
    ...given
  }: Pick<LeaseParts, "env" | "mask"> & { settings: Settings; userHome: string },
): Feature & { readonly lease: Lease } {
  const { home, offer } = services;
  const enabled = () => settings.current().desktop.enabled;
  const lease = new Lease({ ...services, ...given, enabled });
  const fence = createFence(home, userHome, () => settings.current().files);

  function refresh(): void {
    offer(SET, enabled() ? desktopTools(lease, fence, outgoingShelf(services)) : []);
    if (!enabled()) void lease.end();
  }

  refresh();
  settings.follow(["desktop"], refresh);
  return { lease, stop: () => lease.end() };
}
