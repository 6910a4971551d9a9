/**
 * Work that no message began. It runs in a conversation of its own, so that it holds up no chat,
 * and what it has to say is then put into the person's, so that they can reply to it.
 */

import { API, WEB } from "../../core/channel.ts";
import type { Source } from "../../core/label.ts";
import type { Ability, Person, RunContext, Task } from "../../core/person.ts";
import type { Store } from "../../core/store.ts";
import type { Turns } from "../inbox/turns.ts";
import type { Reach } from "../outbox/reach.ts";
import type { Groups } from "../trust/groups.ts";
import type { People } from "../trust/people.ts";
import type { Conversations, Venue } from "./conversations.ts";
import type { Halt } from "./halt.ts";
import type { Recording } from "./recording.ts";
import type { Replies, Report } from "./replies.ts";
import type { Run, Runs } from "./runs.ts";
import { byCode, isCall, type NewStep, note, type Steps } from "./steps.ts";

const STEPS_IN_A_TASK = 20;

export interface Delivery extends Pick<Report, "text" | "label" | "post"> {
  /** Code's own words for what sent it, such as "job #3". */
  readonly from: string;
  readonly urgent?: boolean;
  /** Set if the text quotes outside content, and so has to be fenced. */
  readonly source?: Source;
  /** It stays out of the history, which is searched and exported. */
  readonly unrecorded?: boolean;
}

export class Background {
  constructor(
    private readonly parts: {
      store: Store;
      halt: Halt;
      runs: Runs;
      steps: Steps;
      conversations: Conversations;
      turns: Turns;
      groups: Groups;
      people: People;
      recording: Recording;
      replies: Replies;
      reach: Reach;
    },
  ) {
    const { halt, runs } = parts;
    halt.on("halted", () => runs.unfinished().forEach((run) => void this.#halt(run)));
    halt.on("resumed", () => {
      for (const run of runs.unfinished()) if (run.waitingFor === "halt") runs.wake(run.id);
    });
  }

  /** Why nothing may be begun or delivered there any more, in words that follow "because". */
  barAt(venue: Venue): string | undefined {
    const { groups, turns } = this.parts;
    if (venue.audience === "group" && !groups.isEnabled(venue.address))
      return "I'm off in its group";
    return turns.abilitiesAt(venue).includes("schedule")
      ? undefined
      : "you may no longer have jobs";
  }

  /** It may do only what both its maker could then and its person can now. A brief that holds a call needs no model. */
  begin(
    venue: Venue,
    task: Task,
    inherited: Pick<
      RunContext,
      "abilities" | "tools" | "bounds" | "unrecalled" | "instructions" | "model"
    > &
      Partial<Pick<RunContext, "budget">>,
    brief: readonly NewStep[],
    own: Ability | readonly Ability[] = "task",
  ): Run {
    const { store, runs, steps, conversations, turns } = this.parts;
    const abilities = turns.abilitiesAt(venue).filter((each) => inherited.abilities.includes(each));
    // The client that asked for it has gone, and only a delegated task reports back to one.
    const goesHome = venue.address.channel === API && !task.delegated;
    const context: RunContext = {
      ...(goesHome ? this.homeOf(venue.person) : venue),
      attended: false,
      abilities: task.delegated ? abilities : abilities.concat(own),
      bounds: inherited.bounds,
      unrecalled: inherited.unrecalled,
      instructions: inherited.instructions,
      model: inherited.model,
      tools: inherited.tools,
      task,
      scripted: brief.some(({ kind }) => kind === "call") || undefined,
      budget: inherited.budget ?? { steps: STEPS_IN_A_TASK },
    };
    return store.transaction(() => {
      const run = runs.create(conversations.beginApart(task.id), context);
      for (const step of brief) steps.add(run.id, step);
      return run;
    });
  }

  /** Their home chat, or the Chat page if they have no other. */
  homeOf(person: Person): Venue {
    const { people, reach } = this.parts;
    if (reach.chats(person.id).length === 0) people.identify(WEB, person.id);
    const [address = { channel: WEB, chat: person.id }] = reach.chats(person.id);
    return { person, address, audience: "private" };
  }

  /** An ordinary turn, for a button under something that was delivered. */
  beginTurn(venue: Venue, steps: readonly NewStep[]): Run {
    const { conversations, turns } = this.parts;
    return turns.begin(conversations.current(venue), turns.contextFor(venue), steps);
  }

  /** Such a run tells nobody by itself. The listener runs in the transaction that ends it. */
  onReport(listener: (run: Run, report: Report) => void, place?: "first"): void {
    this.parts.replies[place ? "prependListener" : "on"]("report", listener);
  }

  cancel(id: number): void {
    const run = this.parts.runs.get(id);
    if (run) this.parts.replies.cancel(run);
  }

  /** Returns the run that stands for it in the conversation. */
  deliver(asked: Venue, delivery: Delivery): number {
    const { text, label, source, post, from, urgent, unrecorded } = delivery;
    const { runs, steps, conversations, turns, recording, reach } = this.parts;
    const venue = { ...asked, address: reach.laterPlace(asked) };
    const conversation = conversations.current(venue);
    const run = runs.create(conversation, { ...turns.contextFor(venue), attended: false });
    steps.add(run.id, note(`[You sent this by yourself, from ${from}:]`));
    steps.add(run.id, {
      ...byCode(text, label),
      source,
      line: post.run && !unrecorded ? recording.add(run, text, label) : undefined,
    });
    runs.end(run.id, "done");
    conversations.holdOpen(run);
    reach.deliver(venue, { run: run.id, ...post, kind: "notice", foreign: true }, urgent);
    return run.id;
  }

  /** A chat goes on, unless it is in the middle of an action. */
  #halt(run: Run): void {
    const { runs, steps, replies } = this.parts;
    if (run.context.task) {
      if (run.state !== "waiting") runs.wait(run.id, "halt");
    } else if (
      steps.of(run.id).some((step) => isCall(step) && step.state === "started" && step.acts)
    ) {
      replies.cancel(run, "I was halted in the middle of this.");
    }
  }
}
