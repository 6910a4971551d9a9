/** After a restore, jobs and reminders wait for one card each person: some may be over or unwanted. */
import type { Brain } from "../../brain/brain.ts";
import { DAY } from "../../core/clock.ts";
import type { Person } from "../../core/person.ts";
import { count } from "../../core/words.ts";
import type { Scheduling } from "../../jobs/jobs.ts";
import type { Job } from "../../jobs/scheduler/job.ts";
import { repeats } from "../../jobs/scheduler/scheduler.ts";
import { titleOf } from "../../jobs/scheduler/wording.ts";

const CARD_LIFE = 30 * DAY;
const LISTED = 15;
const REASON = "a backup was restored";

export function pausedJobs(brain: Brain, { jobs, occurrences, dispatch, scheduler }: Scheduling) {
  const { people, decisions } = brain.parts;
  const stillPaused = (ids: readonly number[]) =>
    ids.flatMap((id) => jobs.get(id) ?? []).filter(({ state }) => state === "paused");

  const card = decisions.define("restored jobs", (ids: number[], ending) => {
    if (ending.state !== "answered" || ending.choice !== "resume") return;
    for (const job of stillPaused(ids)) scheduler.resume(job);
  });

  return {
    /** Returns the ids of those that were active. */
    pause(): number[] {
      for (const outcome of ["queued", "missed"] as const) {
        for (const each of occurrences.open(outcome))
          occurrences.settle(each, "skipped", { reason: REASON });
      }
      const active = people
        .all()
        .flatMap(({ id }) => jobs.withAgents(id))
        .filter(({ state }) => state === "active");
      return active.flatMap((job) => {
        if (job.next !== undefined || job.trigger) return jobs.change(job, { state: "paused" }).id;
        dispatch.advance(job);
        return [];
      });
    },

    /** False if none of them is theirs. */
    ask(person: Person, ids: readonly number[], restoredAt: number, news: string): boolean {
      const theirs = stillPaused(ids).filter((job) => job.person === person.id);
      if (theirs.length === 0) return false;
      // Resuming one of these would run it at once, perhaps for the second time.
      const isPast = (job: Job) =>
        !repeats(job) && job.next !== undefined && job.next <= restoredAt;
      const [past, coming] = [theirs.filter(isPast), theirs.filter((job) => !isPast(job))];
      const markdown = [
        news,
        coming.length > 0 &&
          `I've paused these. Shall they go on, from their next time?\n\n${list(coming)}`,
        past.length > 0 &&
          `These were due before the restore and may have run, so they stay paused. \`/jobs resume NUMBER\` runs one now.\n\n${list(past)}`,
      ]
        .filter(Boolean)
        .join("\n\n");
      if (coming.length === 0) {
        brain.services.notify(person.id, { markdown });
        return true;
      }
      card({
        people: [person.id],
        markdown,
        gist: "whether to resume jobs after a restore",
        choices: [
          { id: "resume", label: "Resume", outcome: "Resumed" },
          { id: "leave", label: "Leave paused", outcome: "Left paused" },
        ],
        life: CARD_LIFE,
        data: coming.map(({ id }) => id),
      });
      return true;
    },
  };
}

function list(jobs: readonly Job[]): string {
  const more =
    jobs.length > LISTED ? [`${count(jobs.length - LISTED, "other")}, which /jobs lists`] : [];
  return [...jobs.slice(0, LISTED).map(titleOf), ...more].map((line) => `- ${line}`).join("\n");
}
