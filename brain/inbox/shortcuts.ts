/**
 * A turn that code has understood: one tool call, and no model. It is a run like any other, so it
 * passes the gate, can ask, leaves a receipt with Undo, and later turns know of it.
 */
import type { Recogniser, Shortcut } from "../../core/command.ts";
import { trusted } from "../../core/label.ts";
import type { RunContext } from "../../core/person.ts";
import { permits } from "../gate/gate.ts";
import type { Conversations, Venue } from "../run/conversations.ts";
import type { Run } from "../run/runs.ts";
import { type NewStep, planned } from "../run/steps.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import type { Handling } from "./inbox.ts";
import type { Admitted } from "./screening.ts";
import type { Turns } from "./turns.ts";

export class Shortcuts {
  readonly #recognisers: Recogniser[] = [];

  constructor(
    private readonly parts: { conversations: Conversations; toolbox: Toolbox; turns: Turns },
  ) {}

  add(recognisers: readonly Recogniser[]): void {
    this.#recognisers.push(...recognisers);
  }

  /** Only words that stand alone: with a quote, a file or a reply, they may mean something else. */
  recognise(admitted: Admitted): Handling | undefined {
    const { toolbox, turns } = this.parts;
    const { venue, message } = admitted;
    if (message.quoted?.length || message.attachments?.length || message.replyTo) return undefined;
    const text = message.text || (message.subject ?? "");
    const [shortcut] = this.#recognisers.flatMap(
      (recognise) => recognise(text, venue.person) ?? [],
    );
    const tool = shortcut && toolbox.find(shortcut.tool);
    const context = tool && turns.contextFor(venue);
    if (!context || !permits(context, tool)) return undefined;
    return handled(this.#begin(context, text, shortcut, admitted));
  }

  /** A persona limits the model, and not the person's own commands. */
  order(venue: Venue, text: string, shortcut: Shortcut, admitted?: Admitted): Run {
    const context = { ...this.parts.turns.contextFor(venue), tools: undefined, bounds: undefined };
    return this.#begin(context, text, shortcut, admitted);
  }

  command(admitted: Admitted, venue: Venue, shortcut: Shortcut): Handling {
    return handled(this.order(venue, admitted.message.text, shortcut, admitted));
  }

  #begin(context: RunContext, text: string, shortcut: Shortcut, admitted?: Admitted): Run {
    const { conversations, turns } = this.parts;
    const label = trusted(context.person.id);
    const steps: NewStep[] = [
      { kind: "said", text, label, message: admitted?.id },
      ...planned(shortcut, label),
    ];
    const answers = context.address === admitted?.venue.address ? admitted.message.id : undefined;
    const conversation = conversations.current(context);
    return turns.begin(conversation, { ...context, scripted: true }, steps, answers);
  }
}

function handled({ id }: Run): Handling {
  return { fate: "was understood without the model", run: id };
}
