/** Which model a conversation or a task asks for by name, and who may ask for which. */
import { NEEDS } from "../../core/config-models.ts";
import { code } from "../../core/markdown.ts";
import type { ModelChoice, RunContext } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { isAlwaysAllowed } from "../../core/tool-limits.ts";
import { shorten } from "../../core/words.ts";
import type { Conversations } from "../run/conversations.ts";
import { HOW_TO_CONSENT } from "./fault.ts";
import type { ModelOption, ModelRequest, Models } from "./model.ts";

export type Asker = Pick<RunContext, "person" | "audience" | "model">;

export interface Wish {
  readonly choice: ModelChoice;
  /** Set if it takes the work from the owner's own machines, which takes a person's yes. */
  readonly caution?: string;
}

export class Choices {
  constructor(private readonly parts: { models: Models; conversations: Conversations }) {}

  of(conversation: number): ModelChoice | undefined {
    return this.parts.conversations.settings(conversation).model;
  }

  /** Returns Markdown that says what now holds. */
  set(conversation: number, choice: ModelChoice | undefined): string {
    const { models, conversations } = this.parts;
    conversations.change(conversation, { model: choice });
    // Whoever asks for a model may just have mended it.
    models.rouse(choice?.name ?? "chat");
    const [first] = models.options(choice?.name ?? "chat");
    const which = `${choice ? "" : "the usual model, "}${code(first?.name ?? "")}`;
    return `This conversation goes on with ${which}${first?.hosted ? ", which is hosted" : ""}.`;
  }

  /** Those that a name stands for, or else all. */
  offeredTo({ person, audience }: Asker, name?: string): ModelOption[] {
    const isOwner = person.role === "owner" && audience === "private";
    return this.parts.models.options(name).filter(({ ownerOnly }) => isOwner || !ownerOnly);
  }

  /** Throws a `Problem` if there is no such model, or this person may not have it. */
  wish(asker: Asker, wanted: string): Wish {
    const name = known(wanted, (name) => this.offeredTo(asker, name));
    const [usual] = this.offeredTo(asker, "chat");
    const caution = this.cautionFor(asker, name);
    if (!caution) {
      const isSame = name === asker.model?.name;
      return { choice: { name, approved: isSame ? asker.model?.approved : undefined } };
    }
    if (asker.person.role === "owner") return { choice: { name, approved: true }, caution };
    if (usual?.hosted) return { choice: { name }, caution };
    throw new Problem(`${code(name)} is hosted, and the usual model is local. ${HOW_TO_CONSENT}`);
  }

  cautionFor(asker: Asker, name: string): string | undefined {
    const [wanted, usual, present] = [name, "chat", asker.model?.name ?? "chat"].map(
      (each) => this.offeredTo(asker, each)[0],
    );
    if (!wanted?.hosted || this.parts.models.mayGoHosted()) return undefined;
    const isThere = asker.model?.approved && name === asker.model.name;
    if (isThere || (usual?.hosted && present?.hosted)) return undefined;
    return `${code(wanted.name)} is a hosted model, so what it is shown leaves your own machines.`;
  }
}

/** What a run asks for. A switch of its conversation holds at once, unless its model was fixed. */
export function wantOf(
  { task, tools, model, person, audience }: RunContext,
  switched: ModelChoice | undefined,
): Pick<ModelRequest, "need" | "choice"> {
  // In private, the consent was this person's own, and it ends if they cease to be an owner.
  const stands = person.role === "owner" || audience === "group";
  if (!task) return { choice: stands ? switched : switched && { name: switched.name } };
  const need = tools?.every(isAlwaysAllowed) ? "chat" : "tools";
  return { need, choice: model?.only ? model : (switched ?? model) };
}

function known(wanted: string, options: (name?: string) => readonly ModelOption[]): string {
  const name = wanted.trim();
  if (options(name).length > 0) return name;
  const names = [...options().map((each) => each.name), ...NEEDS];
  throw new Problem(
    `There is no model ${code(shorten(name, 60))} here. Choose one of ${names.map(code).join(", ")}.`,
  );
}
