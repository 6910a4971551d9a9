/** The browser as a feature. No thread, proxy or program starts until a page is opened. */
import type { Feature, Services } from "../../core/feature.ts";
import type { Fence } from "../files/fence.ts";
import { outgoingShelf } from "../files/shelf.ts";
import type { Guard } from "../net/guard.ts";
import { actingWith } from "./acting.ts";
import { Broker } from "./broker.ts";
import { Browsing } from "./browsing.ts";
import { transferTools } from "./file-tools.ts";
import { formTools } from "./form-tools.ts";
import { handOverTool, pageHandedTo } from "./hand-over.ts";
import { type Camera, lookingTools, photograph } from "./looking.ts";
import { openTool } from "./opening.ts";
import { type StartingParts, startBrowser, whereIs } from "./starting.ts";

export interface BrowserParts extends Pick<StartingParts, "settings" | "env"> {
  readonly guard: Guard;
  readonly fence: Fence;
  /** Turns `secret:NAME` into the secret. */
  readonly resolve: (reference: string) => string;
}

export function createBrowser(services: Services, given: BrowserParts) {
  const { home, clock, log } = services;
  const parts = { ...given, home, clock, log };
  const broker = new Broker(clock, (profile, onLost) => startBrowser(profile, parts, onLost));
  const browsing = new Browsing(broker, parts.guard, parts.settings);
  services.onRunEnd((run) => browsing.end(run));

  const outgoing = outgoingShelf(services);
  const camera: Camera = ({ driver }) => photograph(driver, outgoing);
  const act = actingWith(browsing, camera);
  const feature: Feature = {
    tools: [
      openTool(browsing, services.open.page, (profile) => whereIs(profile, parts)),
      ...formTools(act, browsing, parts.resolve),
      ...lookingTools(browsing, camera),
      ...transferTools(act, parts.fence),
      handOverTool(browsing),
    ],
    stop: () => broker.stop(),
  };
  const handedTo = (person: string) => pageHandedTo(person, broker);
  return { feature, broker, browsing, camera, handedTo };
}
