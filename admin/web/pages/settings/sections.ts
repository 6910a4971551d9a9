/** The forms on the Settings page. A feature adds its settings as one entry here. */
import type { Status } from "../../../../brain/commands/status.ts";
import { DEFAULT_EMBEDDER } from "../../../../brain/models/defaults.ts";
import type { Config } from "../../../../core/config-schema.ts";
import { SEARCH_NAMES } from "../../../../core/config-search.ts";
import type { Content } from "../../html.ts";
import type { Outcome, Visit } from "../../page.ts";
import { type BackupParts, backupSection } from "./backups.ts";
import { FENCE_SECTIONS } from "./fences.ts";
import type { Form } from "./fields.ts";
import { AMOUNT, oneOf, WHOLE, ZONE } from "./kinds.ts";
import { ENDPOINT, PAYING, PROVIDERS } from "./models.ts";
import { type Moving, moving } from "./moving.ts";
import { VOICE_SECTIONS } from "./voice.ts";

export interface Section extends Form {
  /** A name that no other entry has makes a new tab. */
  readonly tab: string;
  readonly title: string;
  readonly about: string;
  /** How things stand, shown above the form. */
  state?(visit: Visit): Content;
  /** Leaving this field empty takes the whole group out of the config. */
  readonly switch?: string;
  /** Before saving. It may throw a `Problem`. */
  check?(config: Config): Promise<void>;
  /** After saving, if there is more to say than that. */
  outcome?(visit: Visit, before: Config): Outcome | undefined;
}

export type SectionParts = Moving & BackupParts & { status: Status };

export function sectionsFor(parts: SectionParts): Section[] {
  return [
    {
      tab: "General",
      title: "Time zone",
      about: "For the budget's day, the nightly backup, and everyone who has not set their own.",
      path: [],
      fields: [
        {
          key: "timezone",
          label: "Time zone",
          kind: ZONE,
          example: `This machine's: ${Intl.DateTimeFormat().resolvedOptions().timeZone}`,
        },
      ],
    },
    {
      tab: "General",
      title: "Old records",
      about: "Each night, the details of work that ended long ago are cleared away.",
      path: ["retention"],
      fields: [{ key: "days", label: "Days to keep them", kind: WHOLE }],
    },
    {
      tab: "Models",
      title: "Search by meaning",
      about: "With an embedding model, a search for “car” also finds a note about the Volvo.",
      state: (visit) => visit.prose(parts.status.report().search),
      path: ["embeddings"],
      switch: "provider",
      fields: [
        {
          key: "provider",
          label: "Served by",
          kind: oneOf(["", "Nothing: off"], ...PROVIDERS),
          destination: true,
        },
        { key: "model", label: "Embedding model", example: DEFAULT_EMBEDDER },
        ...[...ENDPOINT("embeddings"), ...PAYING].map((field) => ({
          ...field,
          advanced: true as const,
        })),
      ],
    },
    {
      tab: "Search",
      title: "Web search",
      about: "Whichever you choose sees what Reeve searches for.",
      path: ["search"],
      switch: "provider",
      fields: [
        {
          key: "provider",
          label: "Search with",
          kind: oneOf(["", "The default"], ...Object.entries(SEARCH_NAMES)),
          help: "The default is DuckDuckGo, which needs no key and may turn Reeve away, or the SearXNG that Docker Compose starts.",
          destination: true,
        },
        ...ENDPOINT("search"),
      ],
    },
    {
      tab: "Search",
      title: "Weather",
      about: "Forecasts come from Open-Meteo, which needs no key.",
      path: ["weather"],
      fields: [
        {
          key: "units",
          label: "Units",
          kind: oneOf(["metric", "°C, km/h and mm"], ["imperial", "°F, mph and inches"]),
        },
      ],
    },
    ...VOICE_SECTIONS,
    {
      tab: "Budget",
      title: "Daily budget",
      about:
        "For all paid models together. Local models don't count. At the cap, Reeve asks you before it spends more.",
      path: ["budget"],
      fields: [
        {
          key: "tokens",
          label: "Tokens a day",
          kind: WHOLE,
          help: "A token is a short word, or part of a longer one.",
        },
        {
          key: "money",
          label: "Money a day",
          kind: AMOUNT,
          help: "Counts the models that you have given a price.",
        },
        { key: "currency", label: "Currency", help: "That of the prices. Nothing is converted." },
      ],
    },
    backupSection(parts),
    ...FENCE_SECTIONS,
    {
      tab: "Network",
      title: "This page",
      about:
        "To use it from another device, put a tailnet or a proxy in front of it and give that address here.",
      path: ["admin"],
      fields: [
        {
          key: "publicUrl",
          label: "Public address",
          example: "https://reeve.example.ts.net",
          help: "Used in sign-in links and webhooks.",
        },
        { key: "port", label: "Port", kind: WHOLE, advanced: true },
        {
          key: "host",
          label: "Listen on",
          advanced: true,
          help: "127.0.0.1 is this machine alone. 0.0.0.0 is the whole network, unencrypted.",
        },
      ],
      ...moving(parts),
    },
  ];
}
