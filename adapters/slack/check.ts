import { webApi } from "@slack/bolt";
import type { Checking, Contact } from "../../core/channel-check.ts";
import { classify, createApi, SILENT } from "./api.ts";
import { identify } from "./receiving.ts";
import { createTransport } from "./transport.ts";

export async function checkSlack(
  { botToken, appToken, apiUrl }: { botToken: string; appToken: string; apiUrl: string },
  { resolve, clock, signal }: Checking,
): Promise<Contact> {
  const transport = createTransport(clock);
  const tokens = { bot: () => resolve(botToken), app: () => resolve(appToken) };
  const api = createApi(apiUrl, tokens, transport);
  try {
    const { me, team, detail } = await identify(api, signal);
    // This only hands out a socket's address. No socket is opened, so no event is taken.
    const app = new webApi.WebClient(api.token("app"), {
      ...api.options({ signal }),
      logger: SILENT,
    });
    await app.apps.connections.open().catch((error) => Promise.reject(classify(error, "app")));
    const query = new URLSearchParams({ channel: me, team });
    return { name: detail, chat: () => `https://slack.com/app_redirect?${query}` };
  } finally {
    transport.closeIdle();
  }
}
