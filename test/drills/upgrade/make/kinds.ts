/** The kinds and states of row that the homes must have between them. */
import { vi } from "vitest";
import { Decisions } from "../../../../brain/decisions/decisions.ts";
import { WAITS } from "../../../../brain/run/runs.ts";
import { Due } from "../../../../core/due.ts";
import { MIGRATIONS } from "../../../../migrations.ts";
import { load, rowsOf, tablesOf } from "../dump.ts";

/** No home has these yet. Any other kind that is missing, such as a new one, fails the making. */
const LEFT_OUT = {
  "waiting_for FROM runs": ["album", "cards", "turn", "tasks"],
  "kind FROM decisions": ["parked", "transcription", "restored jobs"],
  "letter ->> 'kind' FROM outbox": ["preview", "retract"],
  "state FROM outbox": ["dropped"],
  "outcome FROM occurrences": ["queued"],
  "kind FROM due": [
    ...["step", "speech", "album", "watchdog cooldown", "erased message"],
    ...["missed jobs", "workflow progress", "api answer", "unconfirmed"],
  ],
};

/** Call it before Reeve starts, so that it hears each kind of card and of due time being defined. */
export function watchKinds() {
  const spies = [vi.spyOn(Decisions.prototype, "define"), vi.spyOn(Due.prototype, "timetable")];
  const each = (words) => words.split(" ");

  return function missingFrom(dumps) {
    const [cards, times] = spies.map(({ mock }) => [...new Set(mock.calls.map(([kind]) => kind))]);
    const wanted = {
      "state FROM runs": each("queued running waiting done failed cancelled"),
      "waiting_for FROM runs": Object.keys(WAITS),
      "detail ->> 'kind' FROM steps": each("said quote note answer summary call"),
      "detail ->> 'state' FROM steps": each(
        "planned asking approved started done failed denied expired unknown rehearsed undone",
      ),
      "kind FROM decisions": cards,
      "state FROM decisions": each("pending answered expired cancelled"),
      "letter ->> 'kind' FROM outbox": each("reply card notice preview seal retract"),
      "state FROM outbox": each("held pending sent unconfirmed failed dropped"),
      "kind FROM due": times,
      "outcome FROM occurrences": each(
        "queued missed running reported silent failed stopped skipped delivered done snoozed",
      ),
      "task IS NULL FROM grants": [0, 1],
    };
    const homes = dumps.map(load);
    const kinds = Object.entries(wanted).flatMap(([query, values]) => {
      const found = homes.flatMap((home) => home.prepare(`SELECT ${query}`).pluck().all());
      const missing = values.filter((it) => !found.includes(it) && !LEFT_OUT[query]?.includes(it));
      return missing.length > 0 ? `${query}: ${missing.join(", ")}` : [];
    });
    const tables = tablesOf(load(MIGRATIONS.flat().join(";"))).map(({ name }) => name);
    const isEmpty = (table) => homes.every((home) => rowsOf(home, table).length === 0);
    return [...tables.filter(isEmpty), ...kinds];
  };
}
