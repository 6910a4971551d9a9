/** The API as the rest of Reeve sees it: its tokens, and a router that loads on first use. */
import type { Brain } from "../../brain/brain.ts";
import type { Body } from "../../core/channel.ts";
import type { Config } from "../../core/config-schema.ts";
import type { Mount } from "../web/server.ts";
import { Handover } from "./handover.ts";
import { Tokens } from "./tokens.ts";

export const V1 = "/v1";

/** How the reply of a run that has read outside content is made safe for a client to draw. */
interface ClientMarkup {
  sendable(draft: string): string;
  defused(body: Body): string;
}

type Given = Brain["parts"] & {
  readonly settings: () => Config["admin"];
  readonly markup: ClientMarkup;
};

export type ApiParts = Given & { readonly tokens: Tokens; readonly handover: Handover };
export type Api = ReturnType<typeof createApi>;

export function createApi(given: Given) {
  const tokens = new Tokens(given);
  const parts = { ...given, tokens, handover: new Handover({ ...given, tokens }) };
  const mount: Mount = {
    path: V1,
    load: async () => (await import("./router.ts")).apiRouter(parts),
  };
  return { tokens, mount };
}
