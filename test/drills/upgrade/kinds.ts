/** The kinds and states of row that the kept homes must have between them. */
import { vi } from "vitest";
import { CHANNEL_NAMES } from "../../../adapters/adapters.ts";
import { Decisions } from "../../../brain/decisions/decisions.ts";
import { WAITS } from "../../../brain/run/runs.ts";
import { TERMINAL, WEB } from "../../../core/channel.ts";
import { Due } from "../../../core/due.ts";
import { startReeve } from "../../../fixtures/running-reeve.ts";
import { KINDS } from "../../../memory/memories/memories.ts";

const each = (words) => words.split(" ");

/** Maps a query to the values that it must find. A start tells the kinds of card and of due time. */
export async function wantedKinds() {
  const spies = [vi.spyOn(Decisions.prototype, "define"), vi.spyOn(Due.prototype, "timetable")];
  await startReeve();
  const [cards, times] = spies.map(({ mock }) => mock.calls.map(([kind]) => kind));
  return {
    "kind FROM decisions": cards,
    "kind FROM due": times,
    "waiting_for FROM runs": Object.keys(WAITS),
    "kind FROM memories": KINDS,
    "channel FROM identities": [...CHANNEL_NAMES, TERMINAL, WEB],
    // Telegram keeps track by itself of what has been fetched.
    "channel FROM cursors": CHANNEL_NAMES.filter((name) => name !== "telegram"),
    // The source has the rest only as types, so a new one must be added here.
    "state FROM runs": each("queued running waiting done failed cancelled"),
    "detail ->> 'kind' FROM steps": each("said quote note answer summary call"),
    "detail ->> 'state' FROM steps": each(
      "planned asking approved started done failed denied expired unknown rehearsed undone",
    ),
    "state FROM decisions": each("pending answered expired cancelled outdated"),
    "kind FROM outbox": each("reply failure card notice preview seal retract"),
    "state FROM outbox": each("held pending sent unconfirmed failed dropped"),
    "outcome FROM occurrences": each(
      "queued missed running reported silent failed stopped skipped delivered done snoozed",
    ),
    "state FROM jobs": each("active paused ended deleted"),
    "course ->> 'state' FROM workflow_runs": each("going paused done failed stopped"),
    "state FROM groups": each("asked on off"),
    "role FROM people": each("owner member guest"),
    "kind FROM sign_ins": each("printed sent session"),
    "task IS NULL FROM grants": [0, 1],
  };
}
