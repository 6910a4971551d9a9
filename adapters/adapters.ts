/** The chat services. Each is loaded only if it is switched on, so an install pays for no other. */

import type { Adapter } from "../core/channel.ts";
import type { CheckChannel, Checking, Contact } from "../core/channel-check.ts";
import type { ChannelName, Config } from "../core/config-schema.ts";
import type { Secrets } from "../core/secrets.ts";
import type { ServiceParts } from "./listening.ts";

type Settings = Required<Config["channels"]>;

export interface Surroundings extends ServiceParts {
  readonly secrets: Secrets;
}

type Loaders = {
  readonly [Name in ChannelName]: (
    settings: Settings[Name],
    around: Surroundings,
  ) => Promise<Adapter>;
};

const LOADERS: Loaders = {
  async telegram({ token, apiUrl }, { secrets, ...around }) {
    const { createTelegram } = await import("./telegram/adapter.ts");
    return createTelegram({ ...around, apiUrl, token: () => secrets.resolve(token) });
  },
  async discord({ token, apiUrl }, { secrets, ...around }) {
    const { createDiscord } = await import("./discord/adapter.ts");
    return createDiscord({ ...around, apiUrl, token: () => secrets.resolve(token) });
  },
  async slack({ botToken, appToken, apiUrl }, { secrets, ...around }) {
    const { createSlack } = await import("./slack/adapter.ts");
    return createSlack({
      ...around,
      apiUrl,
      botToken: () => secrets.resolve(botToken),
      appToken: () => secrets.resolve(appToken),
    });
  },
  async email(settings, { secrets, clock, log }) {
    const { createEmail } = await import("./email/adapter.ts");
    return createEmail({ settings, resolve: (name) => secrets.resolve(name), clock, log });
  },
};

const CHECKS: {
  readonly [Name in ChannelName]: (settings: Settings[Name], given: Checking) => Promise<Contact>;
} = {
  telegram: async (...given) => (await import("./telegram/check.ts")).checkTelegram(...given),
  discord: async (...given) => (await import("./discord/check.ts")).checkDiscord(...given),
  slack: async (...given) => (await import("./slack/check.ts")).checkSlack(...given),
  email: async (...given) => (await import("./email/check.ts")).checkEmail(...given),
};

export const CHANNEL_NAMES = Object.keys(LOADERS) as ChannelName[];

/** Nothing, if that channel is off. */
export async function loadAdapter<Name extends ChannelName>(
  name: Name,
  settings: Settings[Name] | undefined,
  around: Surroundings,
): Promise<Adapter | undefined> {
  return settings && settings.enabled !== false ? LOADERS[name](settings, around) : undefined;
}

export async function loadAdapters(
  channels: Config["channels"],
  around: Surroundings,
): Promise<[string, Adapter][]> {
  async function load(name: ChannelName): Promise<[string, Adapter][]> {
    const adapter = await loadAdapter(name, channels[name], around);
    return adapter ? [[name, adapter]] : [];
  }
  return (await Promise.all(CHANNEL_NAMES.map(load))).flat();
}

export const checkChannel: CheckChannel = (name, settings, given) => CHECKS[name](settings, given);
