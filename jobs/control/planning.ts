/** Turns what was asked for into a plan, or into a question about its time. It changes nothing. */
import type { Commands } from "../../brain/commands/commands.ts";
import { permits } from "../../brain/gate/gate.ts";
import type { Toolbox } from "../../brain/tools/toolbox.ts";
import type { Shortcut } from "../../core/command.ts";
import { derive } from "../../core/label.ts";
import { code } from "../../core/markdown.ts";
import type { RunContext } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import type { Call, Question, Tool } from "../../core/tool.ts";
import { isAlwaysAllowed, toolsNamed } from "../../core/tool-limits.ts";
import { shorten } from "../../core/words.ts";
import type { Job, Plan } from "../scheduler/job.ts";
import type { Jobs } from "../scheduler/jobs.ts";
import { repeats } from "../scheduler/scheduler.ts";
import type { Trigger } from "../triggers/trigger.ts";
import { destinationsOf } from "./destinations.ts";
import { checkLineage, confined, lineageOf } from "./lineage.ts";
import { checkGap, LEEWAY, leewayOf, readingOf, runsAllDay, withSchedule } from "./timing.ts";
import type { Wishes } from "./wishes.ts";

const LOOKS = "every hour";

export class Planning {
  constructor(
    private readonly parts: {
      toolbox: Toolbox;
      commands: Commands;
      jobs: Jobs;
      triggers: readonly Trigger[];
    },
  ) {}

  /** Both throw a `Problem` for what is impossible or past a limit. */
  async create(kind: Plan["kind"], wishes: Wishes, call: Call): Promise<Plan | Question> {
    const { person, address, audience } = call.context;
    const blank: Plan = {
      person: person.id,
      kind,
      address,
      audience,
      ...lineageOf(kind, call.context, this.parts.jobs),
      text: "",
      label: call.label,
      tools: [],
      destinations: [],
      missed: "run",
      urgent: false,
    };
    const { when = "", on } = wishes;
    if (wishes.target && !on) throw new Problem("With a target, say in `on` what kind it is.");
    let timed: Plan | Question = blank;
    if (on) timed = this.#cued(blank, on, wishes, call);
    else if (kind !== "todo" || when.trim()) timed = withSchedule(blank, readingOf(when, call));
    if ("question" in timed) return timed;
    const reading = this.#usable(call.context).filter(
      ({ effect }) => effect === "read" || effect === "fetch",
    );
    const usual = {
      // Whoever names a time means that time. A rhythm that runs all day does not mean the night too.
      urgent: kind !== "task" && !on && !runsAllDay(timed, call),
      leeway: kind === "task" && repeats(timed) ? LEEWAY : undefined,
      tools: kind === "task" ? reading.map(({ name }) => name) : [],
    };
    return confined(await this.#settled({ ...timed, ...usual }, wishes, call), this.parts.jobs);
  }

  async edit(job: Job, wishes: Wishes, call: Call): Promise<Plan | Question> {
    checkLineage(job, call.context, this.parts.jobs);
    const { id, state, next, failures, ...plan } = job;
    const { when, target } = wishes;
    if (target && !plan.trigger) throw new Problem("That one has no trigger, so it has no target.");
    let timed: Plan | Question = plan;
    if (plan.trigger && (when || target))
      timed = this.#cued(plan, plan.trigger.kind, wishes, call, id);
    else if (when) timed = withSchedule(plan, readingOf(when, call, plan.schedule));
    if ("question" in timed) return timed;
    return confined(await this.#settled(timed, wishes, call), this.parts.jobs);
  }

  #cued(plan: Plan, on: string, wishes: Wishes, call: Call, job?: number): Plan | Question {
    const { when, target = plan.trigger?.target ?? "" } = wishes;
    const trigger = this.parts.triggers.find(({ kind }) => kind === on);
    if (!trigger) throw new Problem("There is no such trigger.");
    if (!trigger.looks) {
      if (when) throw new Problem("That job is set off by its trigger, so it takes no time.");
      return { ...plan, trigger: trigger.read({ target, job }, call) };
    }
    const kept = when ? undefined : plan.trigger?.looks;
    const timed = withSchedule(plan, kept ? { schedule: kept } : readingOf(when || LOOKS, call));
    if ("question" in timed) return timed;
    if (!repeats(timed)) throw new Problem(`Say how often to look, such as "${LOOKS}".`);
    checkGap({ ...timed, kind: "task" }, call);
    return { ...plan, trigger: trigger.read({ target, job, looks: timed.schedule }, call) };
  }

  async #settled(plan: Plan, wishes: Wishes, call: Call): Promise<Plan> {
    const { text = plan.text, missed = plan.missed, urgent = plan.urgent } = wishes;
    checkGap(plan, call);
    // New text may repeat the old, and keeps what was known of that.
    const written = wishes.text || wishes.target;
    const label = written ? derive(call.label.author, [plan.label, call.label]) : plan.label;
    const common = { ...plan, text, label, missed, urgent };
    if (plan.kind !== "task") {
      if (!wishes.tools?.length && !wishes.to?.length) return common;
      throw new Problem("A reminder goes to you alone, and uses no tools. Make a task instead.");
    }
    const command = this.parts.commands.callIn(text);
    if (command) return this.#scripted({ ...common, call: command }, command, call);
    const tools = wishes.tools ? this.#named(wishes.tools, call.context) : plan.tools;
    const found = tools.flatMap((name) => this.parts.toolbox.find(name) ?? []);
    const destinations = destinationsOf(common, found, wishes.to, call.context);
    return { ...common, call: undefined, tools, destinations, leeway: leewayOf(plan, wishes) };
  }

  /** Its one tool says what it would reach, and refuses now whatever it would refuse later. */
  async #scripted(plan: Plan, command: Shortcut, call: Call): Promise<Plan> {
    const { toolbox } = this.parts;
    const tool = this.#usable(call.context).find(({ name }) => name === command.tool);
    if (!tool) throw new Problem("You may not use that command here.");
    const reading = toolbox.read(tool, command.arguments);
    if ("advice" in reading) throw new Problem(reading.advice);
    const action = await tool.prepare(reading.values, { ...call, answers: [] });
    if (!("target" in action)) {
      const why = "output" in action && typeof action.output === "string" && action.output;
      throw new Problem(why || "That command doesn't work as it stands. Try it by itself first.");
    }
    const destinations = action.errand?.destinations ?? (action.scope ? [action.scope] : []);
    return { ...plan, tools: [tool.name], destinations, leeway: undefined };
  }

  #usable(context: RunContext): Tool[] {
    return this.parts.toolbox
      .all()
      .filter((tool) => permits(context, tool) && !isAlwaysAllowed(tool.name));
  }

  #named(names: readonly string[], context: RunContext): string[] {
    const usable = this.#usable(context);
    const wanted = names.filter((name) => !isAlwaysAllowed(name) && name.toLowerCase() !== "none");
    const { tools, unknown } = toolsNamed(wanted, usable);
    if (unknown[0] === undefined) return tools;
    const known = usable.map(({ name }) => code(name)).join(", ");
    throw new Problem(
      `You have no tool called ${code(shorten(unknown[0], 60))}. There are: ${known}.`,
    );
  }
}
