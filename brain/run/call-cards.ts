/** A card that a tool call waits on. Its run holds nothing meanwhile, and wakes when the card ends. */
import type { Card, Ending } from "../../core/decision.ts";
import type { Store } from "../../core/store.ts";
import type { Decision, Decisions } from "../decisions/decisions.ts";
import type { Channels } from "../inbox/channels.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Replies } from "./replies.ts";
import type { Run, Runs } from "./runs.ts";
import type { CallStep, Steps } from "./steps.ts";

const ASKED_PRIVATELY = "I need an answer before I go on, so I've sent a direct message.";

export interface CallCardParts {
  store: Store;
  runs: Runs;
  steps: Steps;
  replies: Replies;
  decisions: Decisions;
  channels: Channels;
  outbox: Outbox;
}

/** `aside` explains the silence, where the card goes to someone else. */
export type CallAsker<Data> = (
  run: Run,
  call: CallStep,
  card: Omit<Card<Data>, "gist">,
  aside?: string,
) => void;

/** `settle` says what an answer or an expiry makes of the call. It may put another card in its place. */
export function callCard<Data extends object>(
  { store, runs, steps, replies, decisions, channels, outbox }: CallCardParts,
  kind: string,
  settle: (run: Run, call: CallStep, data: Data, ending: Ending) => void,
): CallAsker<Data> {
  const ask = decisions.define(kind, (data: Data & { step: number }, ending) => {
    const call = steps.call(data.step);
    const run = call && runs.get(call.run);
    if (!call || !run) return;
    if (ending.state === "cancelled") return replies.cancel(run);
    if (ending.state === "outdated") steps.update(call, { state: "planned" });
    else settle(run, call, data, ending);
    if (steps.call(call.id)?.state !== "asking") runs.wake(run.id);
  });

  return (run, call, card, aside) => {
    const { address, audience, task } = run.context;
    const markdown = audience === "group" ? ASKED_PRIVATELY : aside;
    store.transaction(() => {
      steps.update(call, { state: "asking" });
      runs.wait(run.id, "person");
      const from = task ? `From ${task.title}:\n\n` : "";
      ask({
        ...card,
        markdown: from + card.markdown,
        gist: `about your ${call.tool} call`,
        run: run.id,
        data: { step: call.id, ...card.data },
      });
      if (!markdown || task || channels.isPostal(address.channel)) return;
      outbox.post({ to: address, kind: "notice", markdown, answers: run.answers });
    });
  };
}

/** What is pending for the same person's other turns in this conversation, whoever has to answer. */
export function cardsBeside(
  { conversation, context }: Run,
  runs: Runs,
  decisions: Decisions,
): Decision[] {
  return decisions.pending().filter(({ card }) => {
    const run = runs.get(card.run ?? 0);
    return run?.conversation === conversation && run.context.person.id === context.person.id;
  });
}
