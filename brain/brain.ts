/** Joins the brain's own parts. What it can do, and where it listens, is handed in by `main.ts`. */
import type { Audit } from "../core/audit.ts";
import { type Adapter, WEB } from "../core/channel.ts";
import type { Clock } from "../core/clock.ts";
import type { ButtonHandler } from "../core/command.ts";
import type { Config } from "../core/config-schema.ts";
import type { Due } from "../core/due.ts";
import type { Feature, Services } from "../core/feature.ts";
import type { Home } from "../core/home.ts";
import type { Log } from "../core/log.ts";
import type { Openers } from "../core/openers.ts";
import type { Speech } from "../core/speech.ts";
import type { Store } from "../core/store.ts";
import type { Tool } from "../core/tool.ts";
import { createMemory } from "../memory/memory.ts";
import type { Embedder } from "../memory/search/embedder.ts";
import type { Budget } from "./budget/budget.ts";
import { usageCommand } from "./budget/command.ts";
import { BudgetWaits } from "./budget/waiting.ts";
import { grantsCommand, pendingCommand, revokeButton } from "./commands/card-commands.ts";
import { Commands } from "./commands/commands.ts";
import { Desk } from "./commands/desk.ts";
import { groupsCommand, heldCommand } from "./commands/door-commands.ts";
import { haltCommands } from "./commands/halt-commands.ts";
import { householdCommands } from "./commands/household-commands.ts";
import { personalCommands } from "./commands/personal-commands.ts";
import { Status } from "./commands/status.ts";
import { turnCommands } from "./commands/turn-commands.ts";
import { whyCommand } from "./commands/why.ts";
import { summaryArchive } from "./compaction/archive.ts";
import { Compaction } from "./compaction/compaction.ts";
import { Summaries } from "./compaction/summaries.ts";
import { conversationCommands } from "./conversations/commands.ts";
import { Erasure } from "./conversations/erasure.ts";
import { Listing } from "./conversations/listing.ts";
import { conversationTools } from "./conversations/tools.ts";
import { Decisions } from "./decisions/decisions.ts";
import { ReplyCodes } from "./decisions/reply-codes.ts";
import { Board } from "./delegation/board.ts";
import { Commissions } from "./delegation/commissions.ts";
import { delegateTool } from "./delegation/delegate-tool.ts";
import { Delegation } from "./delegation/delegation.ts";
import { following } from "./delegation/following.ts";
import { Tasks } from "./delegation/tasks.ts";
import { Workers } from "./delegation/workers.ts";
import { Grants } from "./gate/grants.ts";
import { ChannelWatch } from "./inbox/channel-watch.ts";
import { Channels } from "./inbox/channels.ts";
import { Dispatch } from "./inbox/dispatch.ts";
import { GroupLines } from "./inbox/group-lines.ts";
import { Hearing } from "./inbox/hearing.ts";
import { Inbox } from "./inbox/inbox.ts";
import { MessageSteps } from "./inbox/message-steps.ts";
import { Reception } from "./inbox/reception.ts";
import { Screening } from "./inbox/screening.ts";
import { Shortcuts } from "./inbox/shortcuts.ts";
import { Turns } from "./inbox/turns.ts";
import { WebLog } from "./inbox/web-log.ts";
import { Learning } from "./learning/learning.ts";
import { Choices } from "./models/choices.ts";
import { choosing } from "./models/command.ts";
import type { Meter } from "./models/meter.ts";
import type { Models } from "./models/model.ts";
import { Courier } from "./outbox/courier.ts";
import { Detours } from "./outbox/detours.ts";
import { Doubts } from "./outbox/doubts.ts";
import { Outbox } from "./outbox/outbox.ts";
import { Reach } from "./outbox/reach.ts";
import { StorageAlarm } from "./outbox/storage-alarm.ts";
import { personaCommand } from "./personas/command.ts";
import { Personas } from "./personas/personas.ts";
import { personaTools } from "./personas/tools.ts";
import { Approvals } from "./run/approvals.ts";
import { Attachments } from "./run/attachments.ts";
import { Background } from "./run/background.ts";
import { Calls } from "./run/calls.ts";
import { Conversations } from "./run/conversations.ts";
import type { Halt } from "./run/halt.ts";
import { RunLoop } from "./run/loop.ts";
import { Outages } from "./run/outages.ts";
import { OwnButtons } from "./run/own-buttons.ts";
import { RunQueue } from "./run/queue.ts";
import { Recollections } from "./run/recollections.ts";
import { Recording } from "./run/recording.ts";
import { Replies } from "./run/replies.ts";
import { followRevocations } from "./run/revocations.ts";
import { Runs } from "./run/runs.ts";
import { Steps } from "./run/steps.ts";
import { Transcripts } from "./run/transcripts.ts";
import { undoing } from "./run/undo.ts";
import { messageTool } from "./tools/message-tool.ts";
import { talkTools } from "./tools/talk-tools.ts";
import { Toolbox } from "./tools/toolbox.ts";
import { Door } from "./trust/door.ts";
import { Groups } from "./trust/groups.ts";
import { Guesses } from "./trust/guesses.ts";
import { HeldMail } from "./trust/held-mail.ts";
import { Household } from "./trust/household.ts";
import { Pairing } from "./trust/pairing.ts";
import { People } from "./trust/people.ts";
import { Strangers } from "./trust/strangers.ts";
import { voiceCommand } from "./voice/command.ts";
import { Offers } from "./voice/offers.ts";
import { Preferences } from "./voice/preferences.ts";
import { Speaking } from "./voice/speaking.ts";
import { VoiceNotes } from "./voice/voice-notes.ts";
import { Watchdog } from "./watchdog/watchdog.ts";

export interface BrainParts {
  readonly home: Home;
  readonly store: Store;
  readonly clock: Clock;
  readonly log: Log;
  readonly due: Due;
  readonly audit: Audit;
  readonly mask: (text: string) => string;
  /** For whoever has not set their own. */
  readonly timezone: () => string;
  readonly config: () => Config;
  readonly halt: Halt;
  readonly budget: Budget;
  readonly models: Models;
  readonly embedder?: Embedder;
  readonly meter: Meter;
  readonly speech: Speech;
  readonly hasLocalAccount: (person: string) => boolean;
  readonly open: Openers;
  readonly tools: readonly Tool[];
}

export type Brain = ReturnType<typeof createBrain>;

export function createBrain(given: BrainParts) {
  const { home, store, clock, log, due, audit, mask, timezone } = given;

  // Each part takes what it needs from those that stand before it.
  const channels = new Channels(log);
  const people = new People(store, clock, timezone);
  const inbox = new Inbox(store, clock);
  const outbox = new Outbox(store, clock, mask);
  const runs = new Runs(store, clock);
  const steps = new Steps(store, clock, due);
  const conversations = new Conversations(store, clock, channels);
  const grants = new Grants(store, clock, audit);
  const pairing = new Pairing(store, clock, people, audit);
  const choices = new Choices({ models: given.models, conversations });
  const records = {
    ...given,
    choices,
    channels,
    people,
    inbox,
    outbox,
    runs,
    steps,
    conversations,
    grants,
    pairing,
  };

  const reach = new Reach(records);
  const decisions = new Decisions({ ...records, reach });
  const screening = new Screening(records);
  const ownButtons = new OwnButtons({ ...records, decisions });
  const services: Services = {
    ...{ home, store, clock, log, due, audit, people, decisions },
    open: given.open,
    catalogue: () => toolbox.all(),
    offer: (set, tools) => toolbox.replace(set, tools),
    onRunEnd: (listener) =>
      void runs.on("ended", ({ id }) => store.afterCommit(() => listener(id))),
    stopRun(id, remark) {
      const run = runs.get(id);
      if (run) replies.cancel(run, remark);
    },
    tracesOf: (person) => steps.tracesOf(person),
    cardWaitsFor: (person) => ownButtons.areShownTo(person),
    notify: (person, notice, urgent) =>
      reach.notify(person, { links: [], ...notice, kind: "notice" }, { urgent }),
    tell: (to, markdown) => void outbox.post({ to, kind: "notice", markdown, links: [] }),
    cardPlace: (venue) => reach.cardPlace(venue, undefined),
  };
  const memory = createMemory(services, given.embedder);
  const transcripts = new Transcripts(store, steps, memory.history);
  const recording = new Recording({ ...records, transcripts, memory });
  const voice = {
    preferences: new Preferences(store),
    offers: new Offers({ ...records, decisions }),
  };
  const speaking = new Speaking({ ...records, ...voice, decisions });
  const talk = {
    ...records,
    reach,
    decisions,
    screening,
    memory,
    transcripts,
    recording,
    speaking,
  };
  const courier = new Courier({ ...talk, detours: new Detours(talk), doubts: new Doubts(talk) });
  const watch = new ChannelWatch(talk);

  const strangers = new Strangers(talk);
  const heldMail = new HeldMail({ ...talk, strangers });
  const groups = new Groups({ ...talk, strangers });
  const groupLines = new GroupLines(talk);
  const hearing = new Hearing(talk);
  const door = new Door({ ...talk, strangers, heldMail, groups, groupLines, hearing });

  const toolbox = new Toolbox([
    ...talkTools(talk),
    ...given.tools,
    messageTool({ ...talk, groups }),
  ]);
  const replies = new Replies(talk);
  const outages = new Outages({ ...talk, replies });
  const attachments = new Attachments(talk);
  const work = { ...talk, groups, groupLines, toolbox, replies, outages, attachments };
  const personas = new Personas(store, services.catalogue);
  memory.archiveParts.push(personas.archivePart());
  const turns = new Turns({ ...work, personas, messageSteps: new MessageSteps(work) });
  const background = new Background({ ...work, turns });
  const watchdog = new Watchdog({ ...work, background, choices });
  const calls = new Calls({ ...work, watchdog, ownButtons, approvals: new Approvals(work) });
  const summaries = new Summaries(work);
  memory.archiveParts.push(summaryArchive(summaries));
  const compaction = new Compaction({ ...work, summaries });
  const recollections = new Recollections(work);
  const budgetWaits = new BudgetWaits(work);
  const tasks = new Tasks(work);
  const workers = new Workers({ ...work, tasks });
  const loop = new RunLoop({
    ...work,
    workers,
    budgetWaits,
    turns,
    calls,
    recollections,
    compaction,
    watchdog,
  });
  const queue = new RunQueue({ ...work, loop });
  followRevocations(work);
  const shortcuts = new Shortcuts({ ...work, turns });

  const features: Feature[] = [];
  const household = new Household(work);
  const status = new Status({ ...work, features });
  const why = whyCommand({ ...work, features });
  const undo = undoing(work);
  const commands = new Commands(
    [
      ...turnCommands({
        ...work,
        turns,
        tasks,
        stopWaiting: (request): boolean => voiceNotes.stop(request),
      }),
      undo.command,
      status.command(),
      pendingCommand(decisions),
      grantsCommand(grants, people, clock),
      why,
      usageCommand(work),
      ...haltCommands(work.halt),
      ...personalCommands(work),
      voiceCommand({ ...work, ...voice }),
      ...householdCommands({ ...work, household }),
      groupsCommand(groups),
      heldCommand(heldMail),
    ],
    work,
  );
  const buttons: ButtonHandler[] = [decisions, undo.button, revokeButton(grants, people, outbox)];
  const replyCodes = new ReplyCodes({ ...work, guesses: new Guesses(store, clock, "reply") });
  const dispatch = new Dispatch({
    ...work,
    hearing,
    replyCodes,
    turns,
    commands,
    shortcuts,
    buttons,
  });
  const voiceNotes = new VoiceNotes({ ...work, ...voice, commands, dispatch });
  const reception = new Reception({ ...work, door, turns, dispatch, voiceNotes });

  function install(feature: Feature): void {
    toolbox.add(feature.tools ?? []);
    commands.add(feature.commands ?? []);
    buttons.push(...(feature.buttons ?? []));
    shortcuts.add(feature.shortcuts ?? []);
    features.push(feature);
  }
  for (const feature of memory.features) install(feature);
  const listing = new Listing(work);
  const desk = new Desk({ ...work, commands, shortcuts });
  const control = { ...work, listing, erasure: new Erasure({ ...work, listing }) };
  install({ tools: conversationTools(control), commands: conversationCommands(control) });
  const webLog = new WebLog(control);
  const inletOf = (name: string) =>
    name === WEB ? webLog.noting(reception.inlet(name)) : reception.inlet(name);
  const handing = { ...control, turns, background, tasks, workers };
  const board = new Board(handing);
  const delegation = new Delegation({ ...handing, board });
  const commissions = new Commissions({ ...handing, delegation });
  install({ tools: [delegateTool({ ...handing, commissions })] });
  install(following({ ...handing, board, delegation }));
  install(choosing(work));
  install(new Learning(work));
  install(new StorageAlarm(work));
  install({
    tools: personaTools({ ...work, personas }),
    commands: [personaCommand({ ...work, personas })],
  });

  let stopped = false;
  return {
    services,
    /** What background work is built from. */
    forJobs: {
      budgetWaits,
      choices,
      people,
      runs,
      steps,
      grants,
      decisions,
      outbox,
      reach,
      toolbox,
      commands,
      background,
      personas,
      workers,
      channels,
      groups,
      hearing,
      hide: (text: string) => screening.hide(text),
      halt: work.halt,
      tasks,
      delegation,
      commissions,
      turns,
    },
    halt: work.halt,
    /** What the API is built from. */
    forApi: { ...work, turns, shortcuts, background, recollections, commands },
    /** What the admin page is built from. */
    forAdmin: {
      ...{
        people,
        household,
        pairing,
        groups,
        grants,
        decisions,
        runs,
        steps,
        outbox,
        status,
        memory,
      },
      budget: given.budget,
      stories: why.stories,
      desk,
    },
    install,
    memory,
    people,
    pairing,
    status,
    webLog,
    menu: () => commands.menu(),

    /** Takes up what the last process left unfinished, and opens the channels. */
    async start(adapters: ReadonlyMap<string, Adapter>): Promise<void> {
      // Before anything arrives, so that no new run is taken for one that was cut off.
      queue.start();
      given.budget.reconsider();
      given.speech.tidy();
      await Promise.all(
        [...adapters].map(([name, adapter]) => channels.open(name, adapter, inletOf(name))),
      );
      courier.start();
      voiceNotes.queue.start();
      watch.start();
      for (const feature of features) feature.start?.();
    },

    /** Without an adapter the channel is off, and what is to be sent there waits for it. */
    async switchChannel(name: string, adapter: Adapter | undefined): Promise<void> {
      await courier.settle(name);
      await channels.close(name);
      if (adapter && !stopped) await channels.open(name, adapter, reception.inlet(name));
    },

    async stop(): Promise<void> {
      stopped = true;
      watch.stop();
      const others = features.map((feature) => feature.stop?.());
      await Promise.all([
        queue.stop(),
        voiceNotes.queue.stop(),
        courier.stop(),
        channels.stop(),
        ...others,
      ]);
    },
  };
}
