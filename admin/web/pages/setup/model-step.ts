/** Choosing a model. One is saved, as the first, only once it has passed a real test. */
import { ANTHROPIC_URL } from "../../../../brain/models/anthropic/entry.ts";
import type { ChangingModels } from "../../../../brain/models/models.ts";
import { ollamaUrl } from "../../../../brain/models/ollama/entry.ts";
import { listModels } from "../../../../brain/models/ollama/library.ts";
import { OPENAI_URL } from "../../../../brain/models/openai/entry.ts";
import { tryModel } from "../../../../brain/models/trial.ts";
import type { Draft } from "../../../../core/config-draft.ts";
import { type Config, configSchema, type ModelConfig } from "../../../../core/config-schema.ts";
import { code } from "../../../../core/markdown.ts";
import { messageOf, Problem } from "../../../../core/problem.ts";
import type { Edit } from "../../../../core/settings.ts";
import { html } from "../../html.ts";
import type { Visit } from "../../page.ts";
import { card, form, hint } from "../../parts.ts";
import { type Changing, forForm, save, submit } from "../settings/changing.ts";
import { type Form, fillIn, inputs } from "../settings/fields.ts";
import { TEXT } from "../settings/kinds.ts";
import { PAYING } from "../settings/models.ts";
import { Download } from "./download.ts";
import { ollamaCard, progressOf, TESTING } from "./ollama-card.ts";
import type { Step, StepParts } from "./page.ts";

const HERE = "/setup?step=model";
const SERVICES = [
  OPENAI_URL,
  "https://openrouter.ai/api/v1",
  "https://api.mistral.ai/v1",
  "https://api.groq.com/openai/v1",
];

const HOSTED: Form = {
  path: ["models", 0],
  fields: [
    {
      key: "url",
      label: "Address",
      kind: { ...TEXT, suggestions: () => SERVICES },
      example: OPENAI_URL,
      required: true,
      destination: true,
    },
    { key: "key", label: "API key", secret: "model", token: true },
    { key: "model", label: "Model", help: "Exactly as the service names it.", required: true },
    ...PAYING,
  ],
};

const ANTHROPIC: Form = {
  path: HOSTED.path,
  fields: [
    { key: "key", label: "API key", secret: "anthropic", token: true, required: true },
    {
      key: "model",
      label: "Model",
      help: "Its id in Anthropic's API. If that is wrong, you are shown those that your key can use.",
      required: true,
    },
    { key: "url", label: "Address", example: ANTHROPIC_URL, destination: true, advanced: true },
    ...PAYING,
  ],
};

export function modelStep(
  parts: Changing & StepParts & { models: ChangingModels; env: NodeJS.ProcessEnv },
): Step {
  const { settings, models, env, clock, signal } = parts;
  const download = new Download();
  /** Where the visitor said that Ollama is. It is saved with the first model that is chosen there. */
  let told: string | undefined;
  const urlOf = (entry?: Partial<ModelConfig>) => ollamaUrl(entry?.url ?? env.OLLAMA_HOST);
  const ollama = () => ({
    url: told ?? urlOf(settings.current().models.find(({ provider }) => provider === "ollama")),
    clock,
    signal,
  });

  /** The same model is never listed twice: it moves to the top, and keeps its other settings. */
  function putFirst(
    draft: Draft,
    before: Config,
    wanted: ModelConfig,
    isSame: (entry: ModelConfig) => boolean,
  ): Config {
    const known = before.models.findIndex(
      (entry) =>
        entry.provider === wanted.provider && entry.model === wanted.model && isSame(entry),
    );
    const index = known < 0 ? before.models.length : known;
    if (known < 0) draft.set(["models", index], wanted);
    if (index > 0) draft.move(["models"], index, 0);
    return {
      ...before,
      models: [before.models[known] ?? wanted, ...before.models.filter((_, at) => at !== known)],
    };
  }

  function adopt(visit: Visit, edit: Edit) {
    return forForm(HOSTED, async () => {
      const { config, resolve } = settings.preview(edit);
      const entry = config.models[0] as ModelConfig;
      const payer = {
        person: visit.person.id,
        purpose: "model test",
        background: false,
        owner: true,
      };
      await tryModel(models.candidate(entry, resolve), payer, signal);
      await save(parts, visit, edit);
      await models.check(signal);
      if (download.pull?.state !== "pulling") download.clear();
      const say = `${code(entry.model ?? "")} passed the test: it called a tool and used the answer. Reeve uses it from now on.`;
      return { say, go: "/setup" };
    });
  }

  const hosted = (provider: ModelConfig["provider"], fields: Form) => (visit: Visit) => {
    const url = visit.field("url").trim().replace(/\/+$/, "") || undefined;
    const wanted = { provider, model: visit.field("model").trim() };
    return adopt(visit, (draft, before) => {
      const moved = putFirst(draft, before, wanted, (entry) => entry.url === url);
      fillIn(settings, fields, visit, draft, moved);
    });
  };

  return {
    name: "model",
    title: "Choose a model",
    isDone: () =>
      settings.current().models.length > 0 && models.health().some(({ state }) => state !== "down"),
    watch: () => progressOf(download.pull),
    async view(visit) {
      const [first] = settings.current().models;
      const reaching = ollama();
      const found = await listModels(reaching).catch(messageOf);
      const isHere = first?.provider === "ollama" && urlOf(first) === reaching.url;
      const blank = (action: string, fields: Form, label: string) =>
        form(
          visit,
          action,
          {},
          [inputs(fields, configSchema.parse({})), submit(label, TESTING, "")],
          "stack",
        );
      return [
        first &&
          !isHere &&
          html`<p class="hint">Reeve uses <b>${models.health()[0]?.name}</b> now. One that you choose here goes before it.</p>`,
        ollamaCard(visit, reaching.url, found, download.pull, isHere ? first.model : undefined),
        card("Or a hosted service", [
          hint(
            "Any that speaks OpenAI's API. It sees what you write, and charges for it, up to a daily budget that you can set.",
          ),
          blank("hosted", HOSTED, "Test and use"),
        ]),
        card("Or Anthropic", [
          hint(
            "Make a key in Anthropic's console. It too sees what you write, and charges for it.",
          ),
          blank("anthropic", ANTHROPIC, "Test and use Anthropic"),
        ]),
      ];
    },
    actions: {
      async ollama({ field }) {
        const typed = field("url").trim();
        const parsed = URL.parse(typed.includes("://") ? typed : `http://${typed}`);
        if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.username || parsed.search) {
          throw new Problem("Write the address like 192.168.1.20:11434.");
        }
        const url = ollamaUrl(typed);
        await listModels({ url, clock, signal });
        told = url;
        return { go: HERE };
      },
      pull({ field }) {
        download.start(ollama(), field("model"));
        return { go: HERE };
      },
      cancel() {
        download.clear();
        return { say: "Stopped. Ollama keeps what has arrived, for a while.", go: HERE };
      },
      local(visit) {
        const { url } = ollama();
        // An address that OLLAMA_HOST gives is left to it, as it may differ at the next start.
        const wanted = {
          provider: "ollama",
          model: visit.field("model"),
          ...(url !== urlOf() && { url }),
        } as const;
        return adopt(
          visit,
          (draft, before) => void putFirst(draft, before, wanted, (entry) => urlOf(entry) === url),
        );
      },
      hosted: hosted("openai", HOSTED),
      anthropic: hosted("anthropic", ANTHROPIC),
    },
  };
}
