/** Makes a person's message part of a run: it answers a question, joins a turn, or begins one. */
import { addressKey, type IncomingMessage, TERMINAL } from "../../core/channel.ts";
import { type Clock, SECOND } from "../../core/clock.ts";
import type { Due, Timetable } from "../../core/due.ts";
import { trusted } from "../../core/label.ts";
import { type Ability, abilitiesOf, GROUP_ABILITIES, type RunContext } from "../../core/person.ts";
import type { Store } from "../../core/store.ts";
import type { Decisions } from "../decisions/decisions.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Personas } from "../personas/personas.ts";
import type { Conversations, Venue } from "../run/conversations.ts";
import type { Outages } from "../run/outages.ts";
import { fits, QUESTION } from "../run/questions.ts";
import type { Recording } from "../run/recording.ts";
import { isSetAside, type Run, type Runs } from "../run/runs.ts";
import { isCall, type NewStep, type Steps } from "../run/steps.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import type { Groups } from "../trust/groups.ts";
import type { Handling, Inbox } from "./inbox.ts";
import type { MessageSteps } from "./message-steps.ts";
import type { Admitted } from "./screening.ts";

const STEPS_IN_A_TURN = 12;
/** An album arrives as separate messages, and nothing says which is the last. */
const ALBUM_GAP = SECOND;
const JOINED = "joined the turn that was under way";
const TAKEN =
  "I took that as your answer. What follows goes to where you asked, or to `reeve chat`.";
const BEGAN = "began a turn";

export class Turns {
  /** Each may give trusted words on what a chat is about, such as its project. */
  readonly subjects: ((venue: Venue) => string | undefined)[] = [];
  readonly #albums: Timetable;

  constructor(
    private readonly parts: {
      store: Store;
      clock: Clock;
      due: Due;
      inbox: Inbox;
      messageSteps: MessageSteps;
      outbox: Outbox;
      runs: Runs;
      steps: Steps;
      conversations: Conversations;
      decisions: Decisions;
      outages: Outages;
      groups: Groups;
      toolbox: Toolbox;
      personas: Personas;
      recording: Recording;
    },
  ) {
    this.#albums = parts.due.timetable("album", (id) => {
      if (parts.runs.get(Number(id))?.waitingFor === "album") parts.runs.wake(Number(id));
    });
    parts.runs.on("ended", (run) => this.#release(run));
    parts.runs.on("waiting", (run) => isSetAside(run) && this.#release(run));
  }

  accept(admitted: Admitted): Handling {
    const { clock, conversations, messageSteps, runs, outages } = this.parts;
    const { venue, message } = admitted;
    const conversation = conversations.current(venue);
    const answered = this.#answerQuestion(conversation, admitted);
    if (answered) return { fate: "answered a question", run: answered };
    const said = messageSteps.of(admitted, conversation);
    const open = this.#joinable(conversation, venue);
    // A turn that is under way could end in the middle of an album.
    const joined = message.album && open?.waitingFor !== "album" ? undefined : open;
    const run = joined ?? this.begin(conversation, this.contextFor(venue), said, message.id);
    if (message.album) {
      runs.wait(run.id, "album");
      this.#albums.set(String(run.id), clock.now() + ALBUM_GAP);
    } else if (joined && joined.waitingFor !== "album") {
      outages.forget(run);
      runs.wake(run.id);
    }
    return joined ? { fate: JOINED, run: run.id, held: said } : { fate: BEGAN, run: run.id };
  }

  /** Whether it is one more item of an album that began a turn. In a group, only one has the mention. */
  continuesAlbum(venue: Venue, { album }: IncomingMessage): boolean {
    return (
      !!album &&
      this.#joinable(this.parts.conversations.current(venue), venue)?.waitingFor === "album"
    );
  }

  abilitiesAt({ person, address, audience }: Venue): Ability[] {
    return abilitiesOf(person).filter(
      (ability) =>
        audience === "private" ||
        GROUP_ABILITIES.includes(ability) ||
        (ability === "shared" && this.parts.groups.readsShared(address)),
    );
  }

  /** For a run that begins there now. */
  contextFor(venue: Venue): RunContext {
    const { conversations } = this.parts;
    const { person, address, audience } = venue;
    const context = this.parts.personas.bind({
      ...conversations.settings(conversations.current(venue)),
      person,
      address,
      audience,
      attended: true,
      abilities: this.abilitiesAt(venue),
      budget: { steps: STEPS_IN_A_TURN },
    });
    const told = [context.instructions, ...this.subjects.map((subject) => subject(venue))];
    return { ...context, instructions: told.filter(Boolean).join("\n\n") || undefined };
  }

  begin(
    conversation: number,
    context: RunContext,
    said: readonly NewStep[],
    answers?: string,
  ): Run {
    const { conversations, runs } = this.parts;
    conversations.turnOver(conversation);
    const run = runs.create(conversation, context, answers);
    this.#takeIn(run, said);
    return run;
  }

  /** Adds what the person has written since the run's last step. False if there was nothing. */
  absorb(run: Run): boolean {
    const { store, inbox } = this.parts;
    const held = inbox.heldFor(run.id);
    for (const entry of held) {
      store.transaction(() => {
        this.#takeIn(run, entry.steps);
        inbox.settle(entry.id, { fate: JOINED, run: run.id });
      });
    }
    return held.length > 0;
  }

  /** Words that are tried again have their line already. */
  #takeIn(run: Run, said: readonly NewStep[]): void {
    const { steps, recording } = this.parts;
    for (const step of said) {
      const isNew = step.kind === "said" && !step.line;
      const line = isNew ? recording.add(run, step.text, step.label) : step.line;
      steps.add(run.id, { ...step, line });
    }
  }

  /** What came too late to join a run begins the next one. */
  #release(run: Run): void {
    const { inbox } = this.parts;
    const held = inbox.heldFor(run.id);
    if (held.length === 0) return;
    const said = held.flatMap((entry) => entry.steps);
    const handling =
      run.state === "cancelled"
        ? { fate: "stopped before it was read" }
        : {
            fate: BEGAN,
            run: this.begin(run.conversation, run.context, said, held[0]?.platform_id).id,
          };
    for (const entry of held) inbox.settle(entry.id, handling);
  }

  /** Only the newest run can be joined, so that nobody jumps the queue. */
  #joinable(conversation: number, { person, address }: Venue): Run | undefined {
    const run = this.parts.runs
      .unfinishedIn(conversation)
      .findLast((each) => !isSetAside(each) && !each.context.scripted);
    const same =
      run?.context.person.id === person.id &&
      addressKey(run.context.address) === addressKey(address);
    // A terminal waits for each line's own answer, and a wait for the budget can last all day.
    const apart = run?.waitingFor === "budget" && address.channel === TERMINAL;
    return same && run.context.attended && !apart ? run : undefined;
  }

  #answerQuestion(
    conversation: number,
    { venue, message, cardsSeen }: Admitted,
  ): number | undefined {
    const { decisions, runs, steps, toolbox, outbox } = this.parts;
    const more = message.attachments?.length || (message.quoted?.length && !message.replyTo);
    if (message.text === "" || more) return undefined;
    const open = decisions
      .pendingFor(venue.person.id)
      .filter(({ id }) => cardsSeen?.includes(id) ?? true)
      .filter((each) => each.kind === QUESTION && fits(each, message.text, steps, toolbox));
    const card = message.replyTo ? outbox.sentAs(venue.address, message.replyTo) : undefined;
    const question = message.replyTo
      ? open.find(({ id }) => id === card?.decision)
      : open.findLast(({ card }) => runs.get(card.run ?? 0)?.conversation === conversation);
    if (!question) return undefined;
    const run = runs.get(question.card.run ?? 0);
    if (run?.conversation === conversation) this.#recordAnswer(run, message.text);
    // `reeve ask` waits for a reply to its own message, and the run's goes to the one that began it.
    if (venue.address.channel === TERMINAL && run?.context.address.chat !== venue.address.chat)
      outbox.post({ to: venue.address, kind: "reply", markdown: TAKEN, answers: message.id });
    decisions.answerInWords(question.id, venue.person, message.text);
    return question.card.run;
  }

  #recordAnswer(run: Run, text: string): void {
    const { steps, recording } = this.parts;
    const calls = steps.of(run.id).filter(isCall);
    const asking = calls.find(({ state }) => state === "asking");
    const line = recording.add(run, text, trusted(run.context.person.id));
    if (asking) steps.update(asking, { line });
  }
}
