/** Waking, pausing and looking at an agent. The command, the tools and the page all come here. */
import type { Halt } from "../../brain/run/halt.ts";
import { type Runs, WAITS } from "../../brain/run/runs.ts";
import type { Answer, Shortcut } from "../../core/command.ts";
import { derive, type Label, MODEL, trusted } from "../../core/label.ts";
import { block, code } from "../../core/markdown.ts";
import type { Person } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { count, moment, shorten } from "../../core/words.ts";
import type { Views } from "../control/views.ts";
import type { Dispatch } from "../scheduler/dispatch.ts";
import type { Jobs } from "../scheduler/jobs.ts";
import type { Occurrences } from "../scheduler/occurrences.ts";
import type { Scheduler } from "../scheduler/scheduler.ts";
import type { Entry, OwnAgents } from "../system/entry.ts";
import { describeMoment } from "../time/describe.ts";
import { rhythmOf, stampOf } from "./card.ts";
import { KINDS, type Notebook } from "./notebook.ts";
import type { Agent, Registry } from "./registry.ts";
import { type SetupFiles, writeSetup } from "./setup-file.ts";

export const MAX_MESSAGE = 2000;
const JOURNAL_SHOWN = 30;

export const shown = (text: string) => code(shorten(text.replace(/\s+/g, " "), 400));

export class Steering implements OwnAgents {
  constructor(
    private readonly parts: {
      halt: Halt;
      runs: Runs;
      jobs: Jobs;
      occurrences: Occurrences;
      scheduler: Scheduler;
      dispatch: Dispatch;
      views: Views;
      registry: Registry;
      notebook: Notebook;
      files: SetupFiles;
    },
  ) {}

  entries(person: Person): Entry[] {
    return this.parts.registry.of(person.id).map((agent) => this.#entry(agent, person));
  }

  answer(person: Person, name: string, wish: string): Answer | Shortcut | undefined {
    const { registry, files } = this.parts;
    const [, first = "", rest = ""] = /^([^\s:]*)[\s:]*(.*)$/s.exec(wish) ?? [];
    const verb = first.toLowerCase();
    if (verb === "load") return { tool: "agent_control", arguments: { name, action: verb } };
    const agent = registry.named(person.id, name);
    if (!agent) return undefined;
    if (verb === "delete") return { tool: "agent_control", arguments: { name, action: verb } };
    if (verb === "forget")
      return { tool: "agent_control", arguments: { name, action: verb, message: rest } };
    if (verb === "wake" || verb === "run")
      return {
        markdown: `${this.waker(agent, rest.replace(/^now$/i, ""), trusted(person.id), true)()}.`,
      };
    if (verb === "pause" || verb === "off") return { markdown: `${this.pause(agent)}.` };
    if (verb === "resume" || verb === "on") return { markdown: `${this.resume(agent)}.` };
    if (verb === "journal") {
      const lines = this.#entry(agent, person).history(JOURNAL_SHOWN);
      return {
        markdown:
          lines.map(({ markdown }) => `- ${markdown}`).join("\n") || "Its journal is empty.",
      };
    }
    if (verb === "setup" || verb === "file") {
      const where = `This is in force, as ${stampOf(agent.setup)}. Its file is ${code(files.pathOf(person.id, agent.name))}.`;
      return { markdown: `${where}\n\n${block(writeSetup(agent.name, agent.setup))}` };
    }
    throw new Problem(
      "After its name, write `wake`, `pause`, `resume`, `journal`, `setup`, `load`, `forget` or `delete`. To change it, tell me what you want.",
    );
  }

  /** Throws a `Problem` if it can't be woken now. Otherwise returns what wakes it, in a transaction. */
  waker(
    { name, job, setup }: Agent,
    message: string,
    label: Label,
    awaited: boolean,
  ): () => string {
    const { halt, dispatch, runs, occurrences, notebook } = this.parts;
    const [running] = occurrences.open("running", job.id);
    const asks = runs.get(running?.run ?? 0)?.waitingFor === "person";
    const hint = asks ? " It waits for an answer: see /pending" : "";
    const command = (words: string) => code(`/agents ${name} ${words}`);
    const isIdle = !setup.objective && !message && notebook.read(job.id, "subgoals").length === 0;
    const bar =
      (job.state === "paused" && `It is paused. Send ${command("resume")} first.`) ||
      (halt.isOn() && "I'm halted, so no agent runs. The owner can end that with /resume.") ||
      (!awaited && !setup.autonomy && "It may not act unasked, so only the person can wake it.") ||
      (running && !message && `It is awake already.${hint}`) ||
      (isIdle && `It has no objective, so tell it what to do: ${command("wake …")}.`) ||
      (message.length > MAX_MESSAGE && `Tell it at most ${count(MAX_MESSAGE, "character")}.`);
    if (bar) throw new Problem(bar);
    const carries = message ? { source: { kind: "message", name }, content: message } : undefined;
    const words = `${awaited ? "the person" : "a job"} asked for it`;
    return () => {
      if (!dispatch.setOff(job, { words, awaited, carries, label }))
        throw new Problem("Too many wakes are waiting already. Try again once they are over.");
      return running
        ? `The agent ${code(name)} will wake again once this wake is over${hint && `.${hint}`}`
        : `Woke the agent ${code(name)}`;
    };
  }

  pause({ name, job }: Agent): string {
    if (job.state === "paused") throw new Problem("It is paused already.");
    this.parts.jobs.change(job, { state: "paused" });
    return `Paused the agent ${code(name)}`;
  }

  resume(agent: Agent): string {
    const { registry, scheduler } = this.parts;
    const { name, job, met } = agent;
    if (job.state !== "paused" && !met) throw new Problem("It isn't paused.");
    scheduler.resume(met ? registry.setMet(agent, false) : job);
    return `Resumed the agent ${code(name)}`;
  }

  #entry(agent: Agent, person: Person): Entry {
    const { runs, occurrences, views, registry, notebook, files } = this.parts;
    const { name, job, setup, met } = agent;
    const present = views.present(person);
    const on = job.state === "active";
    const [running] = occurrences.open("running", job.id);
    const [last] = occurrences.latest(job.id, 1);
    const waits = runs.get(running?.run ?? 0)?.waitingFor;
    const load = code(`/agents ${name} load`);
    const troubles = [
      job.failures > 0 && `It has failed ${count(job.failures, "time")} in a row.`,
      registry.isRevoked(agent) &&
        `Its grant was revoked, so it asks each time. ${load} renews it.`,
      files.differs(person.id, name, setup) &&
        `Its file has been edited, which counts only after ${load}.`,
    ].filter(Boolean);
    const isAdrift = setup.autonomy && setup.objective && !met && !running;
    const standing = [
      met && `Its objective is met. ${code(`/agents ${name} resume`)} takes it up again.`,
      running && (waits ? `It waits for ${WAITS[waits]}.` : "It is awake."),
      last?.outcome === "skipped" && `Its last wake was skipped, because ${last.reason}.`,
      on &&
        (job.next
          ? `Next ${describeMoment(Math.max(job.next, present.now), present)}.`
          : isAdrift && "It has set no next wake."),
      ...troubles.map((trouble) => `⚠️ ${trouble}`),
    ];
    const lines = (kind: "subgoals" | "notes") =>
      notebook
        .read(job.id, kind)
        .map(({ topic, text }) => `- ${shown(topic ? `${topic}: ${text}` : text)}`);
    return {
      name,
      title: "Your agent",
      on,
      when: rhythmOf(agent, present),
      about: setup.objective ? `Objective: ${shown(setup.objective)}` : "It has no objective.",
      standing: standing.filter(Boolean).join(" "),
      troubled: troubles.length > 0,
      changeable: false,
      runnable: on && !running && setup.objective !== "",
      history: (limit) =>
        notebook.read(job.id, "journal", limit).map(({ at, text, run }) => ({
          markdown: `${moment(at, person.timezone)}: ${shown(text)}`,
          run: run ?? undefined,
        })),
      own: {
        met,
        path: files.pathOf(person.id, name),
        setup: () => writeSetup(name, setup),
        kept: () =>
          Object.entries({ Subgoals: lines("subgoals"), Notes: lines("notes") })
            .flatMap(([heading, list]) =>
              list.length > 0 ? `${heading}:\n\n${list.join("\n")}` : [],
            )
            .join("\n\n"),
        label: () =>
          derive(
            MODEL,
            KINDS.flatMap((kind) => notebook.read(job.id, kind)).map(({ label }) => label),
          ),
      },
    };
  }
}
