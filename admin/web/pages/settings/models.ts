/** The models, in the order in which they are tried. */
import type { Models } from "../../../../brain/models/model.ts";
import { NEEDS, type Need } from "../../../../core/config-models.ts";
import type { Config } from "../../../../core/config-schema.ts";
import { digestOf } from "../../../../core/digest.ts";
import { Problem } from "../../../../core/problem.ts";
import type { Edit } from "../../../../core/settings.ts";
import { html } from "../../html.ts";
import type { Visit } from "../../page.ts";
import { button, card, form, hint, labelFor, link, rows, stateBadge } from "../../parts.ts";
import { type Changing, forForm, save, submit } from "./changing.ts";
import { type Field, type Form, fillIn, inputs } from "./fields.ts";
import { type Kind, LIST, oneOf, PRICE, WHOLE } from "./kinds.ts";
import type { Panel } from "./page.ts";

const BACK = "/settings?tab=Models";
const NEW = "new";

export const PROVIDERS = [
  ["ollama", "Ollama"],
  ["openai", "An OpenAI-compatible service"],
] as const;

export const ENDPOINT = (secret: string): Field[] => [
  { key: "url", label: "Address", example: "The provider's usual one", destination: true },
  { key: "key", label: "API key", secret, example: "None" },
];

export const PAYING: Field[] = [
  {
    key: "price",
    label: "Price of a million tokens",
    kind: PRICE,
    example: "0.50 / 1.50",
    help: "Read / written, for the budget.",
    advanced: true,
  },
  {
    key: "paid",
    label: "Counts against the budget",
    kind: oneOf(["", "If hosted or priced"], ["true", "Yes"], ["false", "No"]),
    advanced: true,
  },
];

const FIELDS: Field[] = [
  {
    key: "provider",
    label: "Served by",
    kind: oneOf(["", "Choose"], ...PROVIDERS, ["anthropic", "Anthropic"]),
    required: true,
    destination: true,
  },
  {
    key: "model",
    label: "Model",
    help: "As its server names it. Left empty, Ollama's best is used.",
  },
  ...ENDPOINT("model"),
  { key: "name", label: "Your name for it", advanced: true },
  {
    key: "context",
    label: "Context window",
    kind: WHOLE,
    help: "In tokens. More takes more memory.",
    advanced: true,
  },
  { key: "timeout", label: "Seconds of silence to wait", kind: WHOLE, advanced: true },
  {
    key: "tools",
    label: "Tools",
    kind: oneOf(
      ["", "Its own, if it has them"],
      ["prompt", "Through the prompt"],
      ["none", "None"],
    ),
    advanced: true,
  },
  {
    key: "alias",
    label: "If the server answers with another model",
    kind: oneOf(["", "Count it as a failure"], ["true", "Take the answer"]),
    advanced: true,
  },
  ...PAYING,
];
/** A chat page goes by its profile, which a command checks and saves. */
const PAGE_FIELDS = FIELDS.filter(({ key }) => ["name", "context", "timeout"].includes(key)).map(
  (field) => ({ ...field, advanced: undefined }),
);

/** A model's name may hold spaces. */
const NAMES: Kind = { ...LIST, read: (text) => text.split(",").flatMap((it) => it.trim() || []) };
const USES: Record<Need, string> = {
  chat: "Conversation",
  tools: "Jobs and tasks with tools",
  vision: "Messages with images",
  cheap: "Sorting mail, and learning",
  deep: "Hard questions (/model deep)",
};

const ROUTING: Form = {
  path: ["routing"],
  fields: [
    {
      key: "allowHosted",
      label: "A hosted model may take over from a local one",
      kind: oneOf(["", "No"], ["true", "Yes"]),
      help: "The conversation then leaves your machines. Local-only text never does.",
    },
    ...NEEDS.map((key) => ({
      key,
      label: USES[key],
      kind: NAMES,
      example: key === "chat" ? "All, in the order above" : "As for conversation",
    })),
  ],
};

/** A model is named by all that it says, so that a page left open can't hit whichever took its place. */
const idOf = (entry: unknown) => digestOf(entry).slice(0, 16);

function indexOf({ models }: Config, id: string): number {
  const index = id === NEW ? models.length : models.findIndex((each) => idOf(each) === id);
  if (index < 0) throw new Problem("That model has been changed meanwhile. Reload the page.");
  return index;
}

export function modelsPanel(parts: Changing & { models: Models }): Panel {
  const { settings, models } = parts;
  const formAt = (index: number): Form => ({
    path: ["models", index],
    fields: settings.current().models[index]?.provider === "web" ? PAGE_FIELDS : FIELDS,
  });

  async function change(visit: Visit, say: string, edit: Edit, asked = formAt(0)) {
    await forForm(asked, () => save(parts, visit, edit));
    return { say, go: BACK };
  }

  return {
    tab: "Models",
    view(visit) {
      const config = settings.current();
      const id = visit.field("model");
      if (id === NEW || config.models.some((each) => idOf(each) === id)) {
        const fields = inputs(formAt(indexOf(config, id)), config);
        const editor = form(visit, "model", { id }, [fields, submit("Save")], "stack");
        return card(
          id === NEW ? "Add a model" : "Edit the model",
          editor,
          html`<a href="${BACK}">Cancel</a>`,
        );
      }
      const list = models.health().map(({ name, state, detail }, index) => {
        const entry = config.models[index];
        const act = (action: string, label: string, looks?: "danger") =>
          button(visit, action, labelFor(label, name), { id: idOf(entry) }, looks);
        return {
          title: entry ? link("/settings", { tab: "Models", model: idOf(entry) }, name) : name,
          detail: [
            entry ? entry.url : "None is chosen, so Reeve uses the best that Ollama has.",
            detail && visit.prose(detail),
          ],
          end: [
            stateBadge(state),
            index > 0 && act("model-up", "Move up"),
            entry && act("model-remove", "Remove", "danger"),
          ],
        };
      });
      const routes = [inputs(ROUTING, config), submit("Save")];
      const routing = card("Which model does what", [
        hint("Give the names of models from above, with commas between, in the order to try them."),
        form(visit, "routing", {}, routes, "stack"),
      ]);
      const all = card("Models", [
        hint("The first one answers. If it fails, it rests for a while and the next is tried."),
        rows(list, ""),
        html`<div class="buttons"><a class="button primary" href="/setup?step=model">Find and test a model</a><a class="button" href="${BACK}&amp;model=${NEW}">Add one without a test</a></div>`,
      ]);
      return [all, config.models.length > 1 && routing];
    },
    actions: {
      model: (visit) =>
        change(visit, "Saved the model.", (draft, before) =>
          fillIn(settings, formAt(indexOf(before, visit.field("id"))), visit, draft, before),
        ),
      routing: (visit) =>
        change(
          visit,
          "Saved.",
          (draft, before) => fillIn(settings, ROUTING, visit, draft, before),
          ROUTING,
        ),
      "model-up": (visit) =>
        change(visit, "Moved the model up.", (draft, before) => {
          const index = indexOf(before, visit.field("id"));
          draft.move(["models"], index, Math.max(0, index - 1));
        }),
      "model-remove": (visit) =>
        change(visit, "Removed the model.", (draft, before) =>
          draft.set(["models", indexOf(before, visit.field("id"))], undefined),
        ),
    },
  };
}
