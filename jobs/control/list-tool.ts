/** `job_list`. Listing must not expose the turn, so text from outside is shown only on request. */
import type { Steps } from "../../brain/run/steps.ts";
import { mayShow } from "../../core/channel.ts";
import { isOutside } from "../../core/label.ts";
import { unmarked } from "../../core/markdown.ts";
import type { Person, RunContext } from "../../core/person.ts";
import { defineTool, type Result, type Tool } from "../../core/tool.ts";
import type { Job } from "../scheduler/job.ts";
import type { Jobs } from "../scheduler/jobs.ts";
import type { Views } from "./views.ts";
import { named } from "./wishes.ts";

export function jobListTool(parts: { steps: Steps; jobs: Jobs; views: Views }): Tool {
  const { steps, jobs, views } = parts;

  function lineOf(job: Job, person: Person): string {
    if (!isOutside(job.label)) return views.line(job, person);
    const trigger = job.trigger && { ...job.trigger, words: "on a trigger" };
    return views.line({ ...job, trigger }, person, "(give `job` to see its text)");
  }

  function listAll({ person, address }: RunContext): Result {
    const those = jobs.of(person.id).filter(({ label }) => mayShow(address, label));
    if (those.length === 0) return { ok: true, output: "There are none." };
    return {
      ok: true,
      output: unmarked(those.map((job) => lineOf(job, person)).join("\n")),
      localOnly: those.some(({ label }) => label.localOnly),
    };
  }

  function showOne(job: Job, person: Person): Result {
    const content = views.story(job, person);
    const source = { kind: "job", name: `#${job.id}` };
    const failures = views.failuresIn(job);
    const read = failures.flatMap(({ run }) => steps.of(run ?? 0));
    return {
      ok: true,
      output: isOutside(job.label) || failures.length > 0 ? { source, content } : content,
      localOnly: [job, ...read].some(({ label }) => label.localOnly),
    };
  }

  return defineTool({
    name: "job_list",
    set: "jobs",
    description:
      "List the person's reminders, to-dos and jobs. With `job`, show one and why it ran or didn't.",
    arguments: named.partial(),
    effect: "read",
    needs: "jobs",
    activity: "Looking at your schedule",
    prepare: async ({ job: name }, { context }) => ({
      target: "jobs",
      card: "Look at your schedule",
      perform: async () =>
        name ? showOne(views.find(context, name), context.person) : listAll(context),
    }),
  });
}
