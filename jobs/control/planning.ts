/** Turns what was asked for into a plan, or into a question about its time. It changes nothing. */
import { z } from "zod";
import type { Commands } from "../../brain/commands/commands.ts";
import { permits } from "../../brain/gate/gate.ts";
import type { Toolbox } from "../../brain/tools/toolbox.ts";
import { DAY, MINUTE } from "../../core/clock.ts";
import type { Shortcut } from "../../core/command.ts";
import { derive } from "../../core/label.ts";
import { findLinks, normalizeUrl } from "../../core/links.ts";
import { code } from "../../core/markdown.ts";
import type { RunContext } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import type { Call, Destination, Question, Tool } from "../../core/tool.ts";
import { isAlwaysAllowed, toolsNamed } from "../../core/tool-limits.ts";
import { count, shorten, span } from "../../core/words.ts";
import { type Job, MISSED_RULES, type Plan } from "../scheduler/job.ts";
import type { Jobs } from "../scheduler/jobs.ts";
import { repeats } from "../scheduler/scheduler.ts";
import { shortestGap } from "../time/next.ts";
import { moved, readWhen } from "../time/read.ts";
import type { Present, Reading, Schedule } from "../time/schedule.ts";
import type { Trigger } from "../triggers/trigger.ts";
import { checkLineage, confined, lineageOf } from "./lineage.ts";

const MAX_TEXT = 4000;
const LEAST_GAP = { task: 5 * MINUTE, remind: MINUTE, todo: MINUTE };
export const LEEWAY = { soonest: LEAST_GAP.task, latest: 7 * DAY };
const LOOKS = "every hour";

export const jobText = z
  .string()
  .trim()
  .min(1)
  .max(MAX_TEXT, `at most ${count(MAX_TEXT, "character")}`);
const minutes = z
  .int()
  .min(LEAST_GAP.task / MINUTE)
  .max((366 * DAY) / MINUTE);

export const settings = z.object({
  when: z.string().optional().describe("In the person's words, or a cron line"),
  tools: z
    .array(z.string())
    .max(50)
    .optional()
    .describe("Tools that it needs. Default: reading only"),
  to: z.array(z.string()).max(20).optional().describe("People, groups or folders that it sends to"),
  missed: z.enum(MISSED_RULES).optional(),
  urgent: z.boolean().optional().describe("Delivered in quiet hours too"),
  soonest: minutes.optional().describe("Minutes: how soon it may put its own next run"),
  latest: minutes.optional(),
});

export type Wishes = z.output<typeof settings> & {
  readonly text?: string;
  readonly on?: string;
  readonly target?: string;
};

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
      ...{ person: person.id, kind, address, audience },
      ...lineageOf(kind, call.context, this.parts.jobs),
      ...{ text: "", label: call.label, tools: [], destinations: [], missed: "run", urgent: false },
    };
    const { when = "", on } = wishes;
    if (wishes.target && !on) throw new Problem("With a target, say in `on` what kind it is.");
    const undated = kind === "todo" && !when.trim();
    const timed = on
      ? this.#cued(blank, on, wishes, call)
      : undated
        ? blank
        : withSchedule(blank, readWhen(when, presentOf(call), { answers: call.answers }));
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
    const timed =
      plan.trigger && (when || target)
        ? this.#cued(plan, plan.trigger.kind, wishes, call, id)
        : when
          ? withSchedule(plan, rescheduled(plan.schedule, when, call))
          : plan;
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
    const timed = withSchedule(
      plan,
      kept
        ? { schedule: kept }
        : readWhen(when || LOOKS, presentOf(call), { answers: call.answers }),
    );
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

/** Those that were named, each tool's own usual one, and the addresses in the text. */
export function destinationsOf(
  plan: Pick<Plan, "text" | "destinations">,
  tools: readonly Tool[],
  to: readonly string[] | undefined,
  context: RunContext,
): Destination[] {
  const meant = (name: string) => tools.flatMap((tool) => tool.destination?.(name, context) ?? []);
  const named = to?.flatMap((name) => {
    const found = meant(name);
    if (found.length > 0) return found;
    throw new Problem(
      `None of its tools can send to ${code(shorten(name, 60))}. Check the name, or add the tool.`,
    );
  });
  const addresses = findLinks(tools.some(({ effect }) => effect === "fetch") ? plan.text : "")
    .flatMap(({ start, end }) => normalizeUrl(plan.text.slice(start, end)) ?? [])
    .map((target) => ({ target, name: target }));
  const kept = plan.destinations.filter(({ target, name }) => target !== name);
  const all = [...(named ?? kept), ...meant(""), ...addresses];
  return [...new Map(all.map((each) => [each.target, each])).values()];
}

/** As of the call, so that "in an hour" means the same when its card is answered later. */
export function presentOf({ at, context }: Call): Present {
  return { now: at, zone: context.person.timezone };
}

function rescheduled(schedule: Schedule | undefined, when: string, call: Call): Reading {
  return schedule
    ? moved(schedule, when, presentOf(call), call.answers)
    : readWhen(when, presentOf(call), { answers: call.answers });
}

function withSchedule(plan: Plan, reading: Reading): Plan | Question {
  if ("refusal" in reading) throw new Problem(reading.refusal);
  return "schedule" in reading ? { ...plan, ...reading } : { ...reading, amends: true };
}

function runsAllDay({ schedule }: Plan, call: Call): boolean {
  return schedule !== undefined && shortestGap(schedule, presentOf(call)) <= DAY / 6;
}

export function checkGap({ kind, schedule }: Pick<Plan, "kind" | "schedule">, call: Call): void {
  const least = LEAST_GAP[kind];
  if (!schedule || shortestGap(schedule, presentOf(call)) >= least) return;
  const what = kind === "task" ? "A job runs" : "A reminder repeats";
  throw new Problem(`${what} at most once every ${span(least)}. Choose a longer gap.`);
}

function leewayOf(plan: Plan, { soonest, latest }: Wishes): Plan["leeway"] {
  if (!soonest && !latest) return plan.leeway;
  const before = plan.leeway ?? LEEWAY;
  const leeway = {
    soonest: soonest ? soonest * MINUTE : before.soonest,
    latest: latest ? latest * MINUTE : before.latest,
  };
  if (leeway.soonest <= leeway.latest) return leeway;
  throw new Problem("Its soonest next run can't be later than its latest.");
}
