/** `/new`, `/stop` and `/retry`. */
import type { Command, Request } from "../../core/command.ts";
import { count } from "../../core/words.ts";
import type { Decisions } from "../decisions/decisions.ts";
import type { Tasks } from "../delegation/tasks.ts";
import { ERASED, type Inbox } from "../inbox/inbox.ts";
import type { Turns } from "../inbox/turns.ts";
import type { Reach } from "../outbox/reach.ts";
import type { Conversations, Venue } from "../run/conversations.ts";
import type { Outages } from "../run/outages.ts";
import { receiptsFor } from "../run/receipts.ts";
import type { Replies } from "../run/replies.ts";
import { type Run, type Runs, WAITS } from "../run/runs.ts";
import { isCall, type Steps } from "../run/steps.ts";
import type { Transcripts } from "../run/transcripts.ts";

export function turnCommands(parts: {
  inbox: Inbox;
  runs: Runs;
  steps: Steps;
  conversations: Conversations;
  transcripts: Transcripts;
  turns: Turns;
  replies: Replies;
  outages: Outages;
  decisions: Decisions;
  reach: Reach;
  tasks: Tasks;
  /** Calls off their messages that are no run yet, and says whether there were any. */
  stopWaiting(request: Request): boolean;
}): Command[] {
  const {
    inbox,
    runs,
    steps,
    conversations,
    transcripts,
    turns,
    replies,
    outages,
    decisions,
    reach,
  } = parts;

  function again(run: Run, venue: Venue, answers?: string): void {
    if (!transcripts.hide(run.id)) return;
    const said = steps
      .of(run.id)
      .filter((step) => "message" in step)
      .map((step) => ({ ...step, text: steps.wholeText(step.id) }));
    // What was said in private stays there, even if that conversation has been left since.
    const hidden = run.context.private;
    const conversation = hidden ? run.conversation : conversations.current(venue);
    const context = { ...turns.contextFor(venue), ...(hidden && { private: true }) };
    inbox.reassign(run.id, turns.begin(conversation, context, said, answers).id);
  }

  const confirm = decisions.define("retry", (data: { run: number; venue: Venue }, ending) => {
    const run = runs.get(data.run);
    if (run && ending.state === "answered" && ending.choice === "yes") {
      again(run, { ...data.venue, person: ending.by });
    }
  });

  const fresh: Command = {
    name: "new",
    summary: "Start a fresh conversation",
    needs: "talk",
    public: true,
    run(request) {
      const wasPrivate = conversations.isPrivate(request);
      conversations.begin(request);
      const erased = wasPrivate ? " It isn't private, and I erase the one that was." : "";
      const waiting =
        request.audience === "group" ? 0 : decisions.pendingFor(request.person.id).length;
      const cards =
        waiting > 0 ? ` You still have ${count(waiting, "card")} to answer: see /pending.` : "";
      const rest = request.argument && " Send the rest as a message of its own.";
      return { markdown: `Started a new conversation.${erased}${rest}${cards}` };
    },
  };

  /** Background work, which /stop leaves alone. */
  function goingOn(person: string): string[] {
    const tasks = parts.tasks.latest(person).some(({ course }) => !course.verdict);
    const workflow = runs
      .unfinished()
      .some(
        ({ context }) => context.person.id === person && context.task?.id.startsWith("workflow "),
      );
    return [
      ...(tasks ? ["Your background tasks go on: /tasks stops those."] : []),
      ...(workflow ? ["Your workflow goes on: `/workflow stop NAME` stops it."] : []),
    ];
  }

  const stop: Command = {
    name: "stop",
    summary: "Stop what I'm doing for you",
    needs: "talk",
    public: true,
    run(request) {
      const theirs = runs
        .unfinished()
        .filter(
          (run) =>
            run.context.person.id === request.person.id &&
            conversations.belongs(run.conversation, request),
        );
      for (const run of theirs) replies.cancel(run);
      const any = parts.stopWaiting(request) || theirs.length > 0;
      const going = request.audience === "private" ? goingOn(request.person.id) : [];
      if (going.length > 0) return { markdown: [...(any ? ["Stopped."] : []), ...going].join(" ") };
      return { markdown: any ? "Stopped." : "There's nothing to stop." };
    },
  };

  const retry: Command = {
    name: "retry",
    summary: "Try your last message again",
    needs: "talk",
    public: true,
    run({ person, address, audience, message }) {
      const venue = { person, address, audience };
      const entries = inbox.latest(person.id);
      const erased = entries.findIndex(({ fate }) => fate === ERASED);
      const run = entries
        .slice(0, erased < 0 ? undefined : erased)
        .map((entry) => runs.get(entry.run ?? 0))
        .find((each) => each && conversations.belongs(each.conversation, venue));
      if (!run) return { markdown: "There's nothing to try again yet." };
      if (run.waitingFor === "model") {
        outages.forget(run);
        runs.wake(run.id);
        return { markdown: "Trying the model again." };
      }
      if (run.endedAt === undefined) {
        const other =
          run.waitingFor === "budget" ? `waits for ${WAITS.budget}` : "is still under way";
        const state = run.waitingFor === "person" ? "waits for your answer: see /pending" : other;
        return { markdown: `Your last message ${state}. Send /stop first to start it over.` };
      }
      const actions = steps
        .of(run.id)
        .filter(isCall)
        .filter((call) => call.inDoubt || (call.acts && ["done", "started"].includes(call.state)));
      if (actions.length === 0) return void again(run, venue, message);
      confirm({
        ...reach.cardPlace(venue, message),
        markdown: `That turn has already acted, and may do so a second time:\n\n${receiptsFor(actions).lines.join("\n")}`,
        gist: "whether to run a turn again",
        choices: [
          { id: "yes", label: "Run it again", outcome: "Run again" },
          { id: "no", label: "Leave it", outcome: "Left" },
        ],
        data: { run: run.id, venue },
      });
      return undefined;
    },
  };

  return [fresh, stop, retry];
}
