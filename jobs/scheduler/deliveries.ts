/** What a job says to its person. */
import type { Reach } from "../../brain/outbox/reach.ts";
import type { Background } from "../../brain/run/background.ts";
import type { Report } from "../../brain/run/replies.ts";
import type { People } from "../../brain/trust/people.ts";
import type { Clock } from "../../core/clock.ts";
import { derive, isOutside, outside } from "../../core/label.ts";
import { block, literal, paragraphs } from "../../core/markdown.ts";
import type { Person } from "../../core/person.ts";
import { shorten } from "../../core/words.ts";
import { describeMoment } from "../time/describe.ts";
import type { Job } from "./job.ts";
import type { Occurrence } from "./occurrences.ts";
import { reminderButtons } from "./snoozing.ts";
import { headingOf, timesMissed } from "./wording.ts";

const CARRIED_LENGTH = 3000;

export class Deliveries {
  constructor(
    private readonly parts: { clock: Clock; people: People; reach: Reach; background: Background },
  ) {}

  /** As it stands: no model reads it first. Returns the run that holds it in the conversation. */
  remind(job: Job, occurrence: Occurrence): number | undefined {
    const { carries, label: carried = job.label } = occurrence.cause;
    const cued = job.trigger && occurrence.due === null;
    const brought = carries && shorten(carries.content, CARRIED_LENGTH);
    const label = derive(job.label.author, [
      job.label,
      carried,
      ...(carries ? [outside(carries.source)] : []),
    ]);
    return this.#deliver(job, occurrence, (person) => ({
      text: paragraphs(job.text, brought),
      label,
      post: {
        markdown: paragraphs(
          cued
            ? `🔔 ${literal(job.text)} (${literal(occurrence.cause.words)})`
            : `⏰ ${job.kind === "todo" ? "To do" : "Reminder"}: ${literal(job.text)}`,
          brought && block(brought),
          this.#lateness(job, occurrence, person),
        ),
        links: isOutside(label) ? [] : undefined,
        // A snooze would bring back its text without what the trigger carried.
        ...(!cued && {
          buttons: reminderButtons(occurrence),
          withoutButtons: "To hear it again later, reply with `/snooze` and a time.",
        }),
      },
    }));
  }

  /** Silence is silent, and so is a failure that may pass, unless something was done or awaited. */
  report(job: Job, occurrence: Occurrence, report: Report): void {
    const { outcome, text, label, acted, post } = report;
    const { awaited, trial } = occurrence.cause;
    // What a trigger brought does not come again, so the first failure in a row is told.
    const final = job.trigger ? job.failures === 0 : job.next === undefined;
    const lastChance = outcome === "failed" && final;
    if (!text && !acted && !lastChance && !(awaited && outcome !== "cancelled")) return;
    const verb = { done: "", failed: " failed", cancelled: " was stopped" }[outcome];
    this.#deliver(job, occurrence, (person) => ({
      text: text || post.markdown,
      label,
      post: {
        ...post,
        markdown: paragraphs(
          `${trial ? "Dry run of " : ""}${headingOf(job)}${verb}`,
          outcome === "done" && !text && "Nothing to report.",
          post.markdown,
          this.#lateness(job, occurrence, person),
        ),
      },
    }));
  }

  /** About the job, and so never for a group. */
  notice(job: Job, markdown: string): void {
    this.parts.reach.notify(job.person, { kind: "notice", markdown, links: [] });
  }

  #deliver(
    job: Job,
    { cause }: Occurrence,
    write: (person: Person) => Pick<Report, "text" | "label" | "post">,
  ): number | undefined {
    const { people, reach, background } = this.parts;
    const person = people.get(job.person);
    // A dry run sends nothing, so not even its own group hears of it.
    const aside = cause.trial && job.audience === "group";
    const address = aside ? reach.chats(job.person)[0] : job.address;
    if (!person || !address) return undefined;
    const noun = job.kind === "task" ? "job" : "reminder";
    const from = job.agent ? `the agent ${job.agent}` : `${noun} #${job.id}`;
    const venue = { person, address, audience: aside ? "private" : job.audience };
    return background.deliver(venue, {
      ...write(person),
      from,
      urgent: job.urgent || cause.awaited,
    });
  }

  #lateness(job: Job, { due, cause }: Occurrence, person: Person): string | undefined {
    const { clock, reach } = this.parts;
    const morning = job.urgent ? undefined : reach.quietUntil(person.id);
    if (due === null || !(cause.missed || morning)) return undefined;
    const when = describeMoment(due, { now: morning ?? clock.now(), zone: person.timezone });
    if (!cause.missed) return `_This is from ${when}, in your quiet hours._`;
    const more = cause.missed > 1 ? `, and missed ${timesMissed(cause.missed)} in all` : "";
    return `_This is late: it was due ${when}${more}. I wasn't running jobs then._`;
  }
}
