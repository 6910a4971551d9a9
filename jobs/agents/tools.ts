/** Setting up and steering an agent, in plain words. */
import { z } from "zod";
import type { Personas } from "../../brain/personas/personas.ts";
import { isOutside } from "../../core/label.ts";
import { code } from "../../core/markdown.ts";
import type { RunContext } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import type { Store } from "../../core/store.ts";
import { type Call, type Change, defineTool, type Question, type Tool } from "../../core/tool.ts";
import { count } from "../../core/words.ts";
import { repeatsOf } from "../../memory/memories/traces.ts";
import { taskOf } from "../scheduler/job.ts";
import type { Jobs } from "../scheduler/jobs.ts";
import { agentNamed } from "../system/agent.ts";
import { spelling } from "../system/entry.ts";
import { presentOf } from "../time/schedule.ts";
import { cardFor, rhythmOf } from "./card.ts";
import type { Drafting } from "./drafting.ts";
import { isAnswer } from "./interview.ts";
import type { Notebook } from "./notebook.ts";
import { BLANK, changesBetween, hashOf, isNarrower } from "./policy.ts";
import type { Registry } from "./registry.ts";
import type { SetupFiles } from "./setup-file.ts";
import { MAX_MESSAGE, type Steering, shown } from "./steering.ts";
import { type Wishes, wishes, withoutBlanks } from "./wishes.ts";

const MAX_AGENTS = 20;
const MOST_SHOWN = 10;
const RESERVED = /^(?:mutes?|unmute|draft|run|on|wake|pause|resume|load|journal|setup|shared)$/;
const common = {
  set: "agents",
  needs: "jobs",
  effect: "write",
  activity: "Working on an agent",
} as const;

export function agentTools(parts: {
  store: Store;
  personas: Personas;
  notebook: Notebook;
  jobs: Jobs;
  registry: Registry;
  drafting: Drafting;
  steering: Steering;
  files: SetupFiles;
}): Tool[] {
  const { store, personas, jobs, registry, notebook, drafting, steering, files } = parts;

  /** Of an agent that they have, or could make. */
  function nameFor(context: RunContext, written: string): string {
    const { person } = context;
    const known = registry.named(person.id, written);
    if (known) return known.name;
    const { scope, name } = personas.placeFor(context, spelling(written));
    if (scope !== person.id)
      throw new Problem("An agent is one person's own, and can't be shared.");
    if (agentNamed(name) || RESERVED.test(name) || /^\d+$/.test(name))
      throw new Problem(`/agents has its own use for ${code(name)}. Choose another name.`);
    if (registry.of(person.id).length < MAX_AGENTS) return name;
    throw new Problem(`You have ${MAX_AGENTS} agents, which is the most. Delete one first.`);
  }

  function propose(name: string, asked: Wishes, call: Call): Change | Question {
    const { context } = call;
    if (context.task || context.bounds || context.private)
      throw new Problem("An agent is set up only in an ordinary chat with its person.");
    const before = registry.named(context.person.id, name);
    const persona = before ? undefined : personas.get({ scope: context.person.id, name });
    const given = { instructions: persona?.instructions, tools: persona?.tools, ...asked };
    const draft = drafting.draft(before ?? { setup: BLANK }, given, call, !before);
    if ("question" in draft) return draft;
    const { setup } = draft;
    const isSame = before && hashOf(before.setup) === hashOf(setup);
    const renews = isSame && registry.isRevoked(before);
    const isFree = before !== undefined && !renews && isNarrower(setup, before.setup);
    const hasNewWords = (["instructions", "objective"] as const).some(
      (key) => asked[key] && setup[key] && setup[key] !== before?.setup[key],
    );
    // They stand among the rules of every wake, where no label can follow them.
    if (hasNewWords && (isOutside(call.label) || call.label.localOnly)) {
      throw new Problem(
        "An agent's objective and instructions can't be written in a conversation that has read outside or local-only content. They can ask again after /new.",
      );
    }
    const made =
      before && !isNarrower(before.setup, setup) ? registry.madeBy(before.job).length : 0;
    const loss = made > 0 ? "\n\nThe jobs that it has made are deleted." : "";
    return {
      target: `agent ${name}`,
      effect: isFree ? "write" : "send",
      card: cardFor(name, draft, presentOf(call), before?.setup) + loss,
      state: [
        before && hashOf(before.setup),
        hashOf(setup),
        ...draft.places.map(({ target }) => target),
      ].join(),
      commit() {
        const saved = registry.save(name, draft, context, !isFree);
        const changes = before ? changesBetween(before.setup, setup).join(", ") : "";
        const verbs = isSame ? ["Changed nothing in", "Renewed"] : ["Narrowed", "Changed"];
        const verb = before ? verbs[Number(!isFree)] : "Set up";
        const done = `${verb} the agent ${code(name)}${changes && ` (${changes})`}. It wakes ${rhythmOf(saved, presentOf(call))}`;
        return {
          ok: true,
          output: `${done}.`,
          receipt: done + (made > 0 ? ". The jobs that it made are deleted" : ""),
        };
      },
    };
  }

  const save = defineTool({
    ...common,
    name: "agent_save",
    description:
      "Set up or change an agent of the person's own. Give only what they said, or what changes.",
    arguments: z.object({ name: z.string().describe("One word"), ...wishes.shape }),
    deeds: ["saved", "scheduled"],
    takes: isAnswer,
    prepare: async ({ name, ...asked }, call) =>
      propose(nameFor(call.context, name), withoutBlanks(asked), call),
  });

  const control = defineTool({
    ...common,
    name: "agent_control",
    description:
      "Wake, pause, resume or delete an agent of the person's own, load its edited file, or make it forget.",
    arguments: z.object({
      name: z.string(),
      action: z.enum(["wake", "pause", "resume", "delete", "load", "forget"]),
      message: z
        .string()
        .trim()
        .max(MAX_MESSAGE)
        .optional()
        .describe("What to wake it with, or to forget"),
    }),
    deeds: ["ran", "scheduled", "deleted", "saved"],
    async prepare({ name: written, action, message = "" }, call) {
      const { context, label } = call;
      if (action === "load") {
        const name = nameFor(context, written);
        return propose(name, files.read(context.person.id, name), call);
      }
      const agent = registry.find(context.person.id, written);
      const { job, name } = agent;
      const isFinal = action === "delete" || action === "forget";
      const change = (card: string, act: () => string): Change => ({
        target: taskOf(job),
        card,
        // Under a limit, a run would gain all that the agent may do.
        effect: isFinal || (action !== "pause" && context.tools) ? "danger" : undefined,
        commit: () => ({ ok: true, output: "Done.", receipt: act() }),
      });
      if (action === "pause")
        return change(`Pause the agent ${code(name)}`, () => steering.pause(agent));
      if (action === "resume")
        return change(`Resume the agent ${code(name)}`, () => steering.resume(agent));
      if (action === "wake") {
        if (context.private && message)
          throw new Problem("Nothing is kept from a private conversation.");
        const card = `Wake the agent ${code(name)}${message && ` with ${code(message)}`}`;
        return change(card, steering.waker(agent, message, label, !context.task));
      }
      if (action === "forget") {
        const found = notebook.matching(job.id, repeatsOf(message, context.person, 1));
        if (found.length === 0)
          throw new Problem(
            "None of its subgoals, notes or journal entries has all of those words.",
          );
        const these = count(found.length, "item");
        const lines = found.slice(0, MOST_SHOWN).map(({ text }) => `- ${shown(text)}`);
        const card = `**Make the agent ${code(name)} forget ${these} for good?**\n\n${lines.join("\n")}`;
        const forget = () => {
          for (const entry of found) notebook.remove(entry);
          store.purge();
          return `The agent ${code(name)} forgot ${these}`;
        };
        return { ...change(card, forget), state: found.map(({ id }) => id).join() };
      }
      const card = `**Delete the agent ${code(name)} for good?** Its persona, subgoals, notes, journal and jobs go with it.`;
      return change(card, () => {
        jobs.change(job, { state: "deleted" });
        return `Deleted the agent ${code(name)}`;
      });
    },
  });

  return [save, control];
}
