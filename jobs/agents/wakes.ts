/** Whether an agent may wake, what it is told when it does, and what its journal then says. */

import type { Background } from "../../brain/run/background.ts";
import type { Report } from "../../brain/run/replies.ts";
import type { Run } from "../../brain/run/runs.ts";
import { type CallStep, isCall, type NewStep, type Steps } from "../../brain/run/steps.ts";
import type { People } from "../../brain/trust/people.ts";
import { parseQuietHours, quietUntil } from "../../brain/trust/quiet-hours.ts";
import { type Clock, DAY } from "../../core/clock.ts";
import type { Services } from "../../core/feature.ts";
import { CODE, isOutside, trusted } from "../../core/label.ts";
import { code, unmarked } from "../../core/markdown.ts";
import type { Store } from "../../core/store.ts";
import { count, shorten } from "../../core/words.ts";
import type { Keeper } from "../scheduler/dispatch.ts";
import type { Job } from "../scheduler/job.ts";
import type { Jobs } from "../scheduler/jobs.ts";
import type { Cause } from "../scheduler/occurrences.ts";
import { KINDS, type Notebook } from "./notebook.ts";
import type { Agent, Registry } from "./registry.ts";

/** Tokens. Together they leave a window of 8,192 room for the tools and for the work. */
const SHARES = { subgoals: 450, notes: 650, journal: 700 };
const ENTRY_LENGTH = 1500;
const ORDERS =
  "You will remember only your subgoals, notes and journal, so keep them up to date. Your answer is " +
  "sent to the person. If there is nothing worth telling them, call nothing_to_report.";

export class Wakes implements Keeper {
  constructor(
    private readonly parts: Pick<Services, "notify"> & {
      store: Store;
      clock: Clock;
      people: People;
      steps: Steps;
      background: Background;
      jobs: Jobs;
      registry: Registry;
      notebook: Notebook;
    },
  ) {
    // Before the scheduler hears of it, so that a wake which waits behind this one reads its entry.
    parts.background.onReport((run, report) => this.#record(run, report), "first");
  }

  hold(job: Job, { awaited }: Cause): ReturnType<Keeper["hold"]> {
    const { clock, registry, notebook } = this.parts;
    if (awaited || !(job.agent || job.keptBy)) return undefined;
    const agent = registry.get(job.keptBy ?? job.id);
    const whose = job.agent ? "it" : "its agent";
    if (agent?.job.state !== "active") return { reason: `${whose} was paused` };
    const { autonomy, objective, quiet, wakes } = agent.setup;
    if (!autonomy) return { reason: `${whose} may not act unasked` };
    if (agent.met) return { reason: `${whose} had met its objective` };
    if (job.agent && !objective && notebook.read(job.id, "subgoals").length === 0)
      return { reason: "it had no objective, and nothing to follow up" };
    const hours = parseQuietHours(quiet);
    const morning = hours && quietUntil(hours, this.#zoneOf(job), clock.now());
    if (morning) return { reason: `${whose} was in its quiet hours`, until: morning };
    const until = this.#spentUntil(agent);
    return until
      ? { reason: `${whose} had had its ${count(wakes, "wake")} for the day`, until }
      : undefined;
  }

  brief(job: Job, { words, carries, label = trusted(CODE) }: Cause): NewStep[] {
    const { registry, notebook } = this.parts;
    const timing =
      job.leeway && job.next === undefined ? " You wake again only if you call run_next." : "";
    const kept = KINDS.flatMap(
      (kind) => notebook.excerpt(job.id, kind, this.#zoneOf(job), SHARES[kind]) ?? [],
    );
    return [
      {
        kind: "note",
        text: `[You are awake, because ${words}. ${ORDERS}${timing}]`,
        label: trusted(CODE),
      },
      ...kept.map((excerpt): NewStep => ({ kind: "quote", ...excerpt })),
      carries
        ? {
            kind: "said",
            text: carries.content,
            label: isOutside(label) ? label : { ...label, author: job.person },
          }
        : { kind: "said", text: aimOf(registry.get(job.id)), label: trusted(job.person) },
    ];
  }

  /** The runs of the jobs that it made count as wakes. */
  #spentUntil({ job, setup }: Agent): number | undefined {
    const { store, clock } = this.parts;
    const oldest = store.get<{ at: number }>(
      `SELECT at FROM occurrences
       WHERE job IN (SELECT id FROM jobs WHERE person = ? AND ? IN (id, plan ->> 'keptBy'))
         AND run NOT NULL AND cause ->> 'awaited' IS NOT 1 AND at > ? AND at <= ?
       ORDER BY at DESC LIMIT 1 OFFSET ?`,
      ...[job.person, job.id, clock.now() - DAY, clock.now(), setup.wakes - 1],
    );
    return oldest && oldest.at + DAY;
  }

  /** Code writes what was asked, answered and done, so that a later wake need not do it again. */
  #record(run: Run, { outcome, text, remark, label }: Report): void {
    const { steps, jobs, registry, notebook, notify } = this.parts;
    const agent = registry.get(jobs.ofTask(run.context.task?.id)?.id);
    if (!agent) return;
    const own = steps.of(run.id);
    const calls = own.filter(isCall);
    const facts = calls.flatMap(({ tool, arguments: given, state, receipt, text }) => {
      if (tool === "ask" && typeof given !== "string")
        return `Asked "${shorten(String(given.question), 200)}" ${shorten(text, 300) || "No answer."}`;
      if (state === "denied" || state === "unknown") return `${tool}: ${text}`;
      // Not its receipt, which may quote outside or local-only text that no label of the run covers.
      return state === "done" && receipt && tool !== "agent_note" ? deedOf(tool, given) : [];
    });
    const said = own.find(({ kind }) => kind === "said")?.text ?? "";
    const asked = said !== aimOf(agent);
    const ending = {
      done: text || "Nothing to report.",
      failed: `Failed. ${unmarked(remark)}`,
      cancelled: "Stopped.",
    };
    const entry = [asked && `Was told "${shorten(said, 200)}"`, ...facts, ending[outcome]]
      .filter(Boolean)
      .join(" ");
    notebook.add(agent.job.id, "journal", {
      text: shorten(entry, ENTRY_LENGTH),
      label,
      run: run.id,
    });
    if (text || outcome !== "done") return;
    const name = code(agent.name);
    if (calls.some(({ tool, state }) => tool === "agent_finish" && state === "done"))
      notify(agent.job.person, {
        markdown: `The agent ${name} has met its objective, and wakes no more.`,
      });
  }

  #zoneOf({ person }: Job): string {
    return this.parts.people.get(person)?.timezone ?? "UTC";
  }
}

function deedOf(tool: string, given: CallStep["arguments"]): string {
  const values = typeof given === "string" ? [given] : Object.values(given);
  const shown = values.map((value) => shorten(JSON.stringify(value) ?? "", 100));
  return `Did ${tool}(${shown.join(", ")}).`;
}

function aimOf(agent: Agent | undefined): string {
  const objective = agent?.setup.objective;
  return objective
    ? `Go on with your objective: ${objective}`
    : "Follow up on your subgoals, and do nothing else.";
}
