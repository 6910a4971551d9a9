/** Workflows as a feature: files of steps that are approved once, and then run by code. */
import type { Brain } from "../../brain/brain.ts";
import type { Feature } from "../../core/feature.ts";
import { Library, type Locator } from "../../core/library.ts";
import { code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { moment } from "../../core/words.ts";
import { Approved } from "./approved.ts";
import { workflowCommand } from "./command.ts";
import { Conductor } from "./conductor.ts";
import { Files } from "./files.ts";
import { keepingTools } from "./keeping.ts";
import { Outings } from "./outings.ts";
import { showingTool } from "./showing.ts";
import { startingTool } from "./starting.ts";
import { steering } from "./steering.ts";
import { Telling } from "./telling.ts";
import { RUN, WORKFLOWS } from "./workflow.ts";

export function createWorkflows(brain: Brain, { fence }: { fence: Locator }) {
  const given = brain.parts;
  const library = new Library(fence, WORKFLOWS);
  const outings = new Outings(given);
  const approved = new Approved({ ...given, outings });
  const records = { ...given, library, outings, approved };
  const telling = new Telling(records);
  const conductor = new Conductor({ ...records, telling });
  const work = { ...records, telling, conductor, files: new Files(records) };
  const { tool: control, button } = steering(work);

  // Before their runs are stopped, or they would be told of it.
  given.people.prependListener("removed", ({ id }) => {
    outings.removeAll(id);
    approved.removeAll(id);
  });

  const feature: Feature = {
    tools: [startingTool(work), control, showingTool(work), ...keepingTools(work)],
    commands: [workflowCommand],
    buttons: [button],
    shortcuts: [
      (text, person) =>
        approved
          .saidBy(person.id, text)
          .filter(({ name }) => library.has(person, name))
          .map((said) => ({ tool: RUN, arguments: said }))[0],
    ],
    explain({ person, argument }) {
      const [, name] = /^workflow\s+(\S+)$/i.exec(argument) ?? [];
      if (!name) return undefined;
      const outing = outings.latest(person.id, name);
      if (!outing) throw new Problem("No workflow of that name has run. /workflow lists yours.");
      const { orders, course } = outing;
      const since = `Version ${orders.hash.slice(0, 8)} was set going on ${moment(course.since, person.timezone)}.`;
      const why = course.state === "failed" ? `\n\n${course.words?.text}` : "";
      return {
        markdown: `The workflow ${code(name)} ${telling.standing(outing)}. ${since}${why}`,
        run: course.runs.at(-1),
      };
    },
  };
  return { feature };
}
