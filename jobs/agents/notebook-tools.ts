/** What an agent may do about itself, in a wake or in a talk with its person. */
import { z } from "zod";
import { derive, isOutside, MODEL } from "../../core/label.ts";
import { code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { type Call, type Change, defineTool, type Tool } from "../../core/tool.ts";
import { taskOf } from "../scheduler/job.ts";
import type { Jobs } from "../scheduler/jobs.ts";
import type { Occurrences } from "../scheduler/occurrences.ts";
import { KINDS, type Notebook } from "./notebook.ts";
import type { Agent, Registry } from "./registry.ts";

const MOST = 30;
const WHOLE = 20_000;
const common = { set: "core", needs: "agent", effect: "self", activity: "Keeping track" } as const;

export function notebookTools(parts: {
  jobs: Jobs;
  occurrences: Occurrences;
  registry: Registry;
  notebook: Notebook;
}): Tool[] {
  const { jobs, occurrences, registry, notebook } = parts;

  function agentOf({ context: { person, task, persona } }: Call): Agent {
    const agent = task
      ? registry.get(jobs.ofTask(task.id)?.id)
      : registry.named(person.id, persona ?? "");
    if (agent) return agent;
    throw new Problem("This agent has been deleted.");
  }

  function change({ job }: Agent, call: Call, receipt: string, write: () => unknown): Change {
    if (call.context.private) throw new Problem("Nothing is kept from a private conversation.");
    return {
      target: taskOf(job),
      card: receipt,
      commit() {
        write();
        return { ok: true, output: "Done.", receipt };
      },
    };
  }

  const note = defineTool({
    ...common,
    name: "agent_note",
    description:
      "Keep a note for later wakes. It replaces the one on its topic, and no text removes that.",
    arguments: z.object({
      topic: z.string().trim().toLowerCase().min(1).max(60),
      text: z.string().trim().max(600).optional(),
    }),
    deeds: ["saved", "remembered"],
    async prepare({ topic, text }, call) {
      const agent = agentOf(call);
      const notes = notebook.read(agent.job.id, "notes");
      const old = notes.find((each) => each.topic === topic);
      if (!old && !text) throw new Problem("There is no note on that topic.");
      if (!old && notes.length >= MOST)
        throw new Problem(`You have ${MOST} notes. Remove one first.`);
      return change(agent, call, `${text ? "Noted" : "Removed its note on"} ${code(topic)}`, () => {
        if (old) notebook.remove(old);
        if (text)
          notebook.add(agent.job.id, "notes", { topic, text, label: call.label, run: call.run });
      });
    },
  });

  const goal = defineTool({
    ...common,
    name: "agent_goal",
    description: "Add a subgoal. With done, close one by its number or text.",
    arguments: z.object({ goal: z.string().trim().min(1).max(200), done: z.boolean().optional() }),
    deeds: ["saved"],
    async prepare({ goal: text, done }, call) {
      const { run, label, context } = call;
      const agent = agentOf(call);
      const { id } = agent.job;
      const open = notebook.read(id, "subgoals");
      const old = open.find((each) =>
        [`${each.id}`, `#${each.id}`, each.text.toLowerCase()].includes(text.toLowerCase()),
      );
      if (done) {
        if (!old) throw new Problem("There is no such subgoal. agent_journal lists them.");
        return change(agent, call, `Closed subgoal #${old.id}`, () => {
          notebook.remove(old);
          notebook.add(id, "journal", {
            text: `Closed the subgoal: ${old.text}`,
            label: old.label,
            run,
          });
        });
      }
      if (old) throw new Problem("You have that subgoal already.");
      if (open.length >= MOST) throw new Problem(`You have ${MOST} subgoals. Close one first.`);
      if (!agent.setup.objective && context.task && !occurrences.ofRun(run)?.cause.awaited)
        throw new Problem("You have no objective, so only the person gives you work.");
      return change(agent, call, `Added the subgoal ${code(text)}`, () =>
        notebook.add(id, "subgoals", { text, label, run }),
      );
    },
  });

  const finish = defineTool({
    ...common,
    name: "agent_finish",
    description: "Only once your objective is met for good: stop waking. Then tell the person.",
    arguments: z.object({}),
    async prepare(_, call) {
      const agent = agentOf(call);
      if (!agent.setup.objective || agent.met) throw new Problem("You have no open objective.");
      return change(agent, call, "Its objective is met, so it wakes no more", () =>
        registry.setMet(agent, true),
      );
    },
  });

  const journal = defineTool({
    ...common,
    name: "agent_journal",
    description: "Read your subgoals, notes and journal in full.",
    arguments: z.object({}),
    effect: "read",
    async prepare(_, call) {
      const { job } = agentOf(call);
      const zone = call.context.person.timezone;
      const all = KINDS.flatMap((kind) => notebook.excerpt(job.id, kind, zone, WHOLE) ?? []);
      const label = derive(
        MODEL,
        all.map((each) => each.label),
      );
      const content = all.map(({ text }) => text).join("\n\n") || "There is nothing yet.";
      const output = isOutside(label)
        ? { source: { kind: "agent's", name: "journal" }, content }
        : content;
      return {
        target: taskOf(job),
        card: "Read its journal",
        perform: async () => ({ ok: true, output, label }),
      };
    },
  });

  return [note, goal, finish, journal];
}
