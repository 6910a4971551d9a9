/** The forms on the Settings page. A feature adds its settings as one entry here. */
import type { Status } from "../../../../brain/commands/status.ts";
import { DEFAULT_EMBEDDER } from "../../../../brain/models/defaults.ts";
import type { Clock } from "../../../../core/clock.ts";
import type { Config } from "../../../../core/config-schema.ts";
import { SEARCH_NAMES } from "../../../../core/config-search.ts";
import type { Home } from "../../../../core/home.ts";
import type { Store } from "../../../../core/store.ts";
import { size } from "../../../../core/words.ts";
import { backupState } from "../../../backup/nightly.ts";
import { checkPassphrase } from "../../../backup/seal.ts";
import { type Content, html } from "../../html.ts";
import type { Outcome, Visit } from "../../page.ts";
import { hint, time } from "../../parts.ts";
import type { Form } from "./fields.ts";
import { AMOUNT, LIST, oneOf, PATHS, WHOLE, ZONE } from "./kinds.ts";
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

export type SectionParts = Moving & { home: Home; store: Store; clock: Clock; status: Status };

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
    {
      tab: "Backups",
      title: "Backups",
      about: "One archive of everything, taken at 3 at night and tried out at once.",
      state: (visit) => backups(visit, parts),
      path: ["backup"],
      fields: [
        {
          key: "nightly",
          label: "Back up every night",
          kind: oneOf(["true", "Yes"], ["false", "No"]),
        },
        { key: "keep", label: "Days to keep backups", kind: WHOLE },
        {
          key: "passphrase",
          label: "Passphrase",
          secret: "backup",
          check: checkPassphrase,
          help: "Encrypts the archive, which then holds your secrets too. Write it down: no restore works without it.",
        },
        {
          key: "copyTo",
          label: "Copy to this folder",
          example: "/mnt/nas/reeve",
          help: "Best on another disk. It needs a passphrase.",
        },
        {
          key: "notesRemote",
          label: "Push notes to this git address",
          example: "git@example.com:me/notes.git",
          advanced: true,
        },
      ],
    },
    {
      tab: "Files",
      title: "Closed folders",
      about:
        "No tool opens these, whatever is granted. Passwords, keys and Reeve's own data are always closed.",
      path: ["files"],
      fields: [
        {
          key: "deny",
          label: "Folders and files",
          kind: PATHS,
          example: "~/Documents/Medical; ~/Tax",
          help: "Whole paths, with semicolons between them.",
        },
      ],
    },
    {
      tab: "Files",
      title: "Commands",
      about: "In the sandbox, a command sees only the workspace and granted folders.",
      path: ["shell"],
      fields: [
        { key: "seconds", label: "Seconds that one may take", kind: WHOLE },
        { key: "memory", label: "Megabytes of memory", kind: WHOLE },
        {
          key: "sandbox",
          label: "Use the sandbox",
          kind: oneOf(["true", "Yes"], ["false", "No: ask me each time"]),
          help: "Without it, a command that you allow can do all that your account can.",
          advanced: true,
        },
      ],
    },
    {
      tab: "General",
      title: "Desktop",
      about: "Reeve can see this machine's screen and use its mouse and keyboard, on X11 only.",
      path: ["desktop"],
      fields: [
        {
          key: "enabled",
          label: "Use the desktop",
          kind: oneOf(["false", "No"], ["true", "Yes: ask me for each task"]),
          help: "A task that you allow can do all that you can at the keyboard. F12 stops it.",
        },
      ],
    },
    {
      tab: "Network",
      title: "Closed sites",
      about: "No tool opens these, or any name that ends in one of them.",
      path: ["web"],
      fields: [
        {
          key: "deny",
          label: "Sites",
          kind: LIST,
          example: "mybank.example",
          help: "Names or addresses, with commas between them.",
        },
      ],
    },
    {
      tab: "Browser",
      title: "Which browser",
      about: "Reeve starts a Chrome or Chromium of its own for each task.",
      path: ["browser"],
      fields: [
        { key: "program", label: "Program", example: "The first that is found" },
        {
          key: "chromeUrl",
          label: "Your own Chrome's debugging address",
          example: "http://127.0.0.1:9222",
          help: "Used only when you ask for it, and only after you allow the task.",
          advanced: true,
        },
        {
          key: "sandbox",
          label: "Use the browser's own sandbox",
          kind: oneOf(["true", "Yes"], ["false", "No"]),
          help: "Turn it off only if Reeve says that it can't start with it.",
          advanced: true,
        },
      ],
    },
    {
      tab: "Network",
      title: "Your own network",
      about:
        "Reeve's tools stay away from the devices in your home, apart from those named here. They never open this page.",
      path: ["web"],
      fields: [
        {
          key: "allowPrivate",
          label: "Devices that tools may open",
          kind: LIST,
          example: "nas.local, 192.168.1.20:8123",
          help: "Names or addresses, with commas between them.",
        },
      ],
    },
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

function backups(visit: Visit, { home, store, clock }: SectionParts): Content {
  const {
    backups: [latest],
    faults,
  } = backupState(home, store, clock.now());
  return [
    hint(
      latest
        ? html`The latest is from ${time(visit, latest.takenAt)}, and takes ${size(latest.bytes)}.`
        : "None has been taken yet.",
    ),
    faults.map((fault) => html`<p class="notice bad">${fault}</p>`),
  ];
}
