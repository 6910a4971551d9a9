/** `/model`, and the same in plain words. */
import { z } from "zod";
import type { Command } from "../../core/command.ts";
import { NEEDS } from "../../core/config-models.ts";
import type { Feature } from "../../core/feature.ts";
import { code } from "../../core/markdown.ts";
import type { ModelChoice } from "../../core/person.ts";
import { defineTool } from "../../core/tool.ts";
import type { Conversations } from "../run/conversations.ts";
import type { Runs } from "../run/runs.ts";
import type { Asker, Choices, Wish } from "./choices.ts";
import type { Models } from "./model.ts";

const USUAL = /^(usual|default|off)$/i;
const common = { set: "models", needs: "memory", activity: "Looking at the models" } as const;

export function choosing(parts: {
  models: Models;
  choices: Choices;
  conversations: Conversations;
  runs: Runs;
}): Feature {
  const { models, choices, conversations, runs } = parts;
  const conversationOf = (run: number) => runs.get(run)?.conversation ?? 0;

  function list(asker: Asker): string {
    const chosen = asker.model?.name ?? "chat";
    // A choice may name a model that is gone, or a hosted one that is no longer allowed.
    const standing = choices.cautionFor(asker, chosen) ? [] : choices.offeredTo(asker, chosen);
    const inUse = (standing[0] ?? choices.offeredTo(asker, "chat")[0])?.name;
    const lines = choices.offeredTo(asker).map(({ name, hosted, state }) => {
      const needs = NEEDS.filter((need) => choices.offeredTo(asker, need)[0]?.name === name);
      const facts = [hosted ? "hosted" : "local", state === "down" && "down"];
      const first = needs.length > 0 && `first for ${needs.join(", ")}`;
      return `- ${code(name)}${name === inUse ? " (in use here)" : ""}: ${[...facts, first].filter(Boolean).join("; ")}`;
    });
    return lines.join("\n") || "No model serves this conversation.";
  }

  function wishFor(asker: Asker, name: string): Partial<Wish> {
    if (!USUAL.test(name) || models.options(name).length > 0) return choices.wish(asker, name);
    return { caution: choices.cautionFor(asker, "chat") };
  }

  const command: Command = {
    name: "model",
    summary: "List the models, or switch this conversation to one",
    needs: "memory",
    run(request) {
      const conversation = conversations.current(request);
      const asker = { ...request, model: choices.of(conversation) };
      if (!/^(list)?$/i.test(request.argument))
        return { markdown: choices.set(conversation, wishFor(asker, request.argument).choice) };
      const usage = "`/model NAME` switches this conversation, until /new or `/model usual`.";
      return { markdown: `${list(asker)}\n\n${usage}` };
    },
  };

  const listing = defineTool({
    ...common,
    name: "model_list",
    description: "List the language models that can answer.",
    arguments: z.object({}),
    effect: "read",
    async prepare(_, { context, run }) {
      const output = list({ ...context, model: choices.of(conversationOf(run)) });
      const perform = async () => ({ ok: true as const, output });
      return { target: "models", card: "List the models", perform };
    },
  });

  const use = defineTool({
    ...common,
    name: "model_use",
    description: 'Switch this conversation to a model, to "deep" or "cheap", or back to "usual".',
    arguments: z.object({ name: z.string().trim().min(1) }),
    effect: "write",
    async prepare({ name }, { context, run }) {
      const conversation = conversationOf(run);
      const before = choices.of(conversation);
      const { choice, caution } = wishFor({ ...context, model: before ?? context.model }, name);
      const which = choice ? code(choice.name) : "the usual model";
      return {
        target: `model ${choice?.name ?? "usual"}`,
        effect: caution ? "send" : undefined,
        card: `Switch this conversation to ${which}${caution ? `\n\n⚠️ ${caution}` : ""}`,
        commit: () => ({
          ok: true,
          output: choices.set(conversation, choice),
          receipt: `Switched to ${which}`,
          undo: JSON.stringify({ conversation, before }),
        }),
      };
    },
    undo(token) {
      const was = JSON.parse(token) as { conversation: number; before?: ModelChoice };
      choices.set(was.conversation, was.before);
      return `Went back to ${was.before ? code(was.before.name) : "the usual model"}`;
    },
  });

  return { commands: [command], tools: [listing, use] };
}
