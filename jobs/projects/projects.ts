/** Joins the parts of projects. Work on one is a delegated task, whose plan is in `work-tool.ts`. */
import type { Brain } from "../../brain/brain.ts";
import type { Meter } from "../../brain/models/meter.ts";
import type { Config } from "../../core/config-schema.ts";
import type { Feature } from "../../core/feature.ts";
import type { Workbench } from "../../core/workbench.ts";
import { checkTool } from "./check-tool.ts";
import { coderTool } from "./coder-tool.ts";
import { projectsCommand } from "./command.ts";
import { keepingTools } from "./keeping-tools.ts";
import { landingTools } from "./landing-tools.ts";
import { lessonsIn, Notes } from "./notes.ts";
import { Register } from "./register.ts";
import { workTool } from "./work-tool.ts";
import { workerTools } from "./worker-tools.ts";

export function createProjects(
  brain: Brain,
  given: {
    config: () => Pick<Config, "coders">;
    meter: Meter;
    bench: Workbench;
    mask: (text: string) => string;
  },
): { feature: Feature } {
  const { store, log, people } = brain.services;
  const { tasks, delegation, commissions, turns, runs, budgetWaits } = brain.parts;
  const register = new Register({ store, ...given });
  const notes = new Notes({ ...brain.services, ...given, register });
  const coders = () => given.config().coders;
  const parts = { ...brain.services, ...given, tasks, commissions, register, notes, coders };

  const isUnderWay = (id: number) => !!register.work(id) && !tasks.get(id)?.course.verdict;
  const sweep = () =>
    void given.bench.sweep(isUnderWay).catch((err) => log.warn({ err }, "a copy is left over"));

  delegation.on("erased", () => store.afterCommit(sweep));
  delegation.on("ended", ({ id, person, course: { result, verdict } }) => {
    const project = register.get(register.work(id)?.project ?? "");
    if (!project) return;
    store.afterCommit(sweep);
    const asker = people.get(person);
    if (!asker || !result || verdict === "stopped") return;
    for (const text of lessonsIn(result.text)) notes.propose(project, text, result.label, asker);
  });
  brain.people.on("removed", ({ id }) => register.forget(id));
  brain.memory.recall.lookups.push((context, topics) => notes.recall(context, topics));
  turns.subjects.push(({ address, audience }) => {
    const name = register.boundAt(address)?.name;
    const tools = audience === "group" ? "" : " To work on it, open the projects tools.";
    return name && `This chat is about the project "${name}", whose notes recall searches.${tools}`;
  });

  return {
    feature: {
      tools: [
        workTool(parts),
        ...keepingTools(parts),
        ...landingTools(parts),
        ...workerTools(parts),
        coderTool({ ...parts, runs, budgetWaits }),
        checkTool(parts),
      ],
      commands: [projectsCommand(parts)],
      start: sweep,
    },
  };
}
