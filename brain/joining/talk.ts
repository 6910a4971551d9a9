/** Talking with people: reaching and asking them, remembering what was said, and who is let in. */
import type { Services } from "../../core/feature.ts";
import { createMemory } from "../../memory/memory.ts";
import { Decisions } from "../decisions/decisions.ts";
import { ChannelWatch } from "../inbox/channel-watch.ts";
import { GroupLines } from "../inbox/group-lines.ts";
import { Hearing } from "../inbox/hearing.ts";
import { Screening } from "../inbox/screening.ts";
import { Courier } from "../outbox/courier.ts";
import { Detours } from "../outbox/detours.ts";
import { Doubts } from "../outbox/doubts.ts";
import { Reach } from "../outbox/reach.ts";
import { OwnButtons } from "../run/own-buttons.ts";
import { Recording } from "../run/recording.ts";
import { Replies } from "../run/replies.ts";
import { Transcripts } from "../run/transcripts.ts";
import { messageTool } from "../tools/message-tool.ts";
import { talkTools } from "../tools/talk-tools.ts";
import { Toolbox } from "../tools/toolbox.ts";
import { Door } from "../trust/door.ts";
import { Groups } from "../trust/groups.ts";
import { HeldMail } from "../trust/held-mail.ts";
import { Strangers } from "../trust/strangers.ts";
import { Offers } from "../voice/offers.ts";
import { Preferences } from "../voice/preferences.ts";
import { Speaking } from "../voice/speaking.ts";
import type { Records } from "./records.ts";

export type Talk = ReturnType<typeof joinTalk>;

export function joinTalk(records: Records) {
  const { store, steps } = records;
  const reach = new Reach(records);
  const decisions = new Decisions({ ...records, reach });
  const ownButtons = new OwnButtons({ ...records, decisions });
  const asking = { ...records, reach, decisions, ownButtons, screening: new Screening(records) };
  // Memory is built on the services, and the toolbox and the replies on memory.
  const services = servicesOf(asking, () => ({ toolbox, replies }));
  const memory = createMemory(services, records.embedder);
  const transcripts = new Transcripts(store, steps, memory.history);
  const recording = new Recording({ ...records, transcripts, memory });
  const voice = { preferences: new Preferences(store), offers: new Offers(asking) };
  const speaking = new Speaking({ ...asking, ...voice });
  const talk = { ...asking, ...voice, memory, transcripts, recording, speaking };

  const strangers = new Strangers(talk);
  const groups = new Groups({ ...talk, strangers });
  const doubts = new Doubts({ ...talk, groups });
  const courier = new Courier({ ...talk, detours: new Detours(talk), doubts });
  const watch = new ChannelWatch(talk);
  const heldMail = new HeldMail({ ...talk, strangers });
  const entry = { heldMail, groups, groupLines: new GroupLines(talk), hearing: new Hearing(talk) };
  const door = new Door({ ...talk, ...entry, strangers });
  const toolbox: Toolbox = new Toolbox([
    ...talkTools(talk),
    ...records.tools,
    messageTool({ ...talk, groups }),
  ]);
  const replies: Replies = new Replies(talk);
  return { ...talk, ...entry, services, courier, watch, door, toolbox, replies };
}

function servicesOf(
  parts: Records & { reach: Reach; decisions: Decisions; ownButtons: OwnButtons },
  later: () => { toolbox: Toolbox; replies: Replies },
): Services {
  const { home, store, clock, log, due, audit, people, decisions, open } = parts;
  const { runs, steps, outbox, reach, ownButtons } = parts;
  return {
    ...{ home, store, clock, log, due, audit, people, decisions, open },
    catalogue: () => later().toolbox.all(),
    offer: (set, tools) => later().toolbox.replace(set, tools),
    onRunEnd: (listener) =>
      void runs.on("ended", ({ id }) => store.afterCommit(() => listener(id))),
    stopRun(id, remark) {
      const run = runs.get(id);
      if (run) later().replies.cancel(run, remark);
    },
    tracesOf: (person) => steps.tracesOf(person),
    cardWaitsFor: (person) => ownButtons.areShownTo(person),
    notify: (person, notice, urgent) =>
      reach.notify(person, { links: [], ...notice, kind: "notice" }, { urgent }),
    tell: (to, markdown) => void outbox.post({ to, kind: "notice", markdown, links: [] }),
    cardPlace: (venue) => reach.cardPlace(venue, undefined),
  };
}
