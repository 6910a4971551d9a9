/** A person's jobs as they read them: the list, and one job with what became of each time. */
import type { Grants } from "../../brain/gate/grants.ts";
import type { Venue } from "../../brain/run/conversations.ts";
import type { Halt } from "../../brain/run/halt.ts";
import { type Runs, WAITS } from "../../brain/run/runs.ts";
import { mayShow } from "../../core/channel.ts";
import type { Clock } from "../../core/clock.ts";
import { code, literal } from "../../core/markdown.ts";
import type { Person } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { count, moment, shorten } from "../../core/words.ts";
import { isRevoked } from "../scheduler/grant.ts";
import type { Job } from "../scheduler/job.ts";
import type { Jobs } from "../scheduler/jobs.ts";
import type { Occurrence, Occurrences, Outcome } from "../scheduler/occurrences.ts";
import { repeats } from "../scheduler/scheduler.ts";
import { gistOf, NOUNS, timesMissed, whenOf } from "../scheduler/wording.ts";
import { describeMoment } from "../time/describe.ts";
import type { Present } from "../time/schedule.ts";
import { type Trigger, triggerOf } from "../triggers/trigger.ts";
import { termsOf } from "./job-card.ts";

const HISTORY = 8;
const FILLER = /^(?:the|my|that|this|one|reminder|job|task|to-?do|about|for|to)$/;

const OUTCOMES: Record<Outcome, string> = {
  queued: "waits its turn",
  missed: "was missed, and waits for your answer: see /pending",
  running: "is under way",
  reported: "ran, and reported",
  silent: "ran, and had nothing to report",
  failed: "failed",
  stopped: "was stopped",
  skipped: "was skipped",
  delivered: "was delivered",
  done: "was delivered, and marked done",
  snoozed: "was delivered, and snoozed",
};

export class Views {
  constructor(
    private readonly parts: {
      clock: Clock;
      halt: Halt;
      grants: Grants;
      runs: Runs;
      jobs: Jobs;
      occurrences: Occurrences;
      triggers: readonly Trigger[];
    },
  ) {}

  /** By its number, or by words of its text. Throws a `Problem` unless that names exactly one. */
  find({ person, address }: Pick<Venue, "person" | "address">, named: string): Job {
    const { jobs } = this.parts;
    const isShown = ({ label }: Job) => mayShow(address, label);
    const words = shorten(named, 200)
      .toLowerCase()
      .split(/[\s#]+/)
      .filter((word) => word && !FILLER.test(word));
    const numbered = words.length === 1 ? jobs.get(Number(words[0]) || 0) : undefined;
    const isTheirs = numbered?.person === person.id && numbered.state !== "deleted";
    if (isTheirs && !numbered.agent && isShown(numbered)) return numbered;
    const isNumber = words.length === 1 && /^\d+$/.test(words[0] ?? "");
    const theirs = isNumber || !named.trim() ? [] : jobs.of(person.id).filter(isShown);
    const [job, ...others] = theirs.filter(({ text }) =>
      words.every((word) => text.toLowerCase().includes(word)),
    );
    if (!job)
      throw new Problem("You have no such reminder or job. /jobs lists them, with their numbers.");
    if (others.length === 0) return job;
    const numbers = [job, ...others].slice(0, 10).map(({ id }) => `#${id}`);
    throw new Problem(`That fits ${numbers.join(", ")}. Name one by its number.`);
  }

  line(job: Job, person: Person, text = code(gistOf(job))): string {
    const paused = job.state === "paused" ? ", **paused**" : "";
    return `#${job.id} ${text}: ${this.details(job, person)}${paused}`;
  }

  details(job: Job, person: Person): string {
    const present = this.present(person);
    const next =
      job.next &&
      repeats(job) &&
      job.state === "active" &&
      `next ${describeMoment(job.next, present)}`;
    const due = job.kind === "todo" && job.schedule?.kind === "once" ? job.schedule.at : Infinity;
    const when =
      due <= present.now ? `overdue since ${describeMoment(due, present)}` : whenOf(job, present);
    return [NOUNS[job.kind], when, next].filter(Boolean).join(", ");
  }

  story(job: Job, person: Person): string {
    const history = this.parts.occurrences
      .latest(job.id, HISTORY)
      .map((each) => `- ${this.occurrence(each, person)}`);
    return [
      `**${NOUNS[job.kind].replace(/^./, (first) => first.toUpperCase())} #${job.id}.** ${this.standing(job, person)}`,
      termsOf(job, this.present(person)),
      history.length > 0 ? `Lately:\n\n${history.join("\n")}` : "Nothing has set it off yet.",
    ].join("\n\n");
  }

  /** The reason for a failure may repeat what a run read, or what its model made of that. */
  failuresIn(job: Job): Occurrence[] {
    const history = this.parts.occurrences.latest(job.id, HISTORY);
    return history.filter(({ outcome }) => outcome === "failed");
  }

  lastRunOf(job: Job): number | undefined {
    const occurrence = this.parts.occurrences.latest(job.id, HISTORY).find(({ run }) => run);
    return job.kind === "task" ? (occurrence?.run ?? undefined) : undefined;
  }

  standing(job: Job, person: Person): string {
    const { halt, grants } = this.parts;
    if (job.state === "ended") return "It is over.";
    const failures = job.failures > 0 && `It has failed ${count(job.failures, "time")} in a row.`;
    const revoked = isRevoked(job, grants);
    const state =
      job.state === "paused"
        ? `It is paused. To start it again, send \`/jobs resume ${job.id}\`.`
        : halt.isOn()
          ? "It can't run, because I'm halted."
          : job.next && `It is next due ${describeMoment(job.next, this.present(person))}.`;
    const cued = triggerOf(job, this.parts.triggers)?.standing?.(job, this.present(person));
    return [state, cued, failures, revoked && "Its grant was revoked, so it asks each time."]
      .filter(Boolean)
      .join(" ");
  }

  occurrence({ due, at, cause, outcome, reason, run }: Occurrence, { timezone }: Person): string {
    const waits = outcome === "running" && this.parts.runs.get(run ?? 0)?.waitingFor;
    const what = waits ? `waits for ${WAITS[waits]}` : OUTCOMES[outcome];
    const why = reason ? (outcome === "failed" ? `. ${reason}` : `, because ${reason}.`) : ".";
    const notes = [
      due === null && literal(cause.words),
      cause.missed && `missed ${timesMissed(cause.missed)} while I was off or halted`,
    ].filter(Boolean);
    return `${moment(due ?? at, timezone)}${notes.length > 0 ? ` (${notes.join(", ")})` : ""}: it ${what}${why}`;
  }

  present({ timezone }: Person): Present {
    return { now: this.parts.clock.now(), zone: timezone };
  }
}
