/**
 * Takes a task from its brief to its result. Each move is made in the transaction that ends a run,
 * so a crash neither loses a result nor hands one in twice.
 */
import { EventEmitter } from "node:events";
import { TERMINAL } from "../../core/channel.ts";
import { derive, isOutside, MODEL, outside } from "../../core/label.ts";
import { block } from "../../core/markdown.ts";
import { narrow } from "../../core/tool-limits.ts";
import type { Erasure } from "../conversations/erasure.ts";
import type { Grants } from "../gate/grants.ts";
import type { Turns } from "../inbox/turns.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Reach } from "../outbox/reach.ts";
import type { Background } from "../run/background.ts";
import type { Halt } from "../run/halt.ts";
import { isSpent } from "../run/loop.ts";
import { receiptsFor } from "../run/receipts.ts";
import type { Report } from "../run/replies.ts";
import type { Run, Runs } from "../run/runs.ts";
import {
  type CallStep,
  isCall,
  labelAfter,
  type NewStep,
  note,
  planned,
  type Steps,
} from "../run/steps.ts";
import type { People } from "../trust/people.ts";
import { type Board, titleOf } from "./board.ts";
import { less } from "./permit.ts";
import { type Delegated, nameOf, type Orders, type Tasks, type Verdict } from "./tasks.ts";
import type { Workers } from "./workers.ts";

export const RESULT = "task_result";
export const CHECKER = "shell_run";

const ORDERS =
  "[You are a worker, and can't reach the person. Do this task. Your answer goes to whoever asked, so say in it what you did and found.]";
const OUTPUT_KEPT = 4000;

/** Listeners run inside the transaction that ends a task, or erases it. */
export class Delegation extends EventEmitter<{ ended: [task: Delegated]; erased: [] }> {
  constructor(
    private readonly parts: {
      halt: Halt;
      people: People;
      runs: Runs;
      steps: Steps;
      grants: Grants;
      turns: Turns;
      outbox: Outbox;
      reach: Reach;
      background: Background;
      erasure: Erasure;
      tasks: Tasks;
      workers: Workers;
      board: Board;
    },
  ) {
    super();
    const { background, runs, tasks, erasure } = parts;
    background.onReport((run, report) => this.#ended(run, report));
    runs.on("ended", ({ id, state, context }) => {
      // A halt ends a turn that is in the middle of an action, but only holds its tasks.
      if (context.task || (state === "cancelled" && !parts.halt.isOn()))
        for (const task of tasks.from(id)) this.cancel(task);
    });
    erasure.on("erasing", (conversation) => {
      for (const task of tasks.askedIn(conversation)) {
        tasks.remove(task);
        parts.grants.endTask(nameOf(task));
        parts.board.close({ ...task, course: { verdict: "stopped", ...task.course } });
        for (const run of task.course.runs) erasure.dropRun(run);
        this.emit("erased");
      }
    });
  }

  /** Call it in a transaction. */
  begin({ id, conversation, context }: Run, orders: Orders): Delegated {
    const { tasks, board } = this.parts;
    const root = tasks.of(context)?.root ?? conversation;
    const task = tasks.add({ person: context.person.id, parent: id, root, orders });
    const shown = context.task ? undefined : board.open(task);
    return this.#work(tasks.change(task, { board: shown, stamp: orders.plan?.unchecked }), []);
  }

  cancel({ course }: Delegated): void {
    this.parts.background.cancel(course.runs.at(-1) ?? 0);
  }

  /** Each try begins afresh, from the brief and from how the last one ended. */
  #work(task: Delegated, since: readonly NewStep[]): Delegated {
    const { brief, label, until, plan } = task.orders;
    const check = until && `It is done when this command succeeds: ${until}`;
    const told = [
      note(ORDERS),
      ...(plan?.reading ?? []).map(({ source, content: text }): NewStep => {
        return { kind: "quote", text, source, label: derive(MODEL, [label, outside(source)]) };
      }),
      note([brief, check, plan?.guide].filter(Boolean).join("\n\n"), label),
      ...since,
    ];
    if (!plan?.work) return this.#run(task, told);
    const carried = told.map(({ text }) => text).join("\n\n");
    return this.#run(task, planned({ ...plan.work, carried }, labelAfter(MODEL, told)));
  }

  #run(task: Delegated, steps: readonly NewStep[]): Delegated {
    const { people, background, tasks } = this.parts;
    const { address, permit, approved } = task.orders;
    const person = people.get(task.person);
    if (!person) return this.#end(task, "stopped");
    const { left: allowance, runs } = task.course;
    const run = background.begin(
      { person, address, audience: "private" },
      { id: nameOf(task), title: `task ${titleOf(task)}`, delegated: true, ...approved },
      { ...permit, budget: { steps: allowance.answers, allowance } },
      steps,
    );
    return tasks.change(task, { runs: [...runs, run.id] });
  }

  #ended(run: Run, { outcome, text, remark, label }: Report): void {
    const { tasks, steps, workers } = this.parts;
    const begun = tasks.of(run.context);
    if (!begun) return;
    const own = steps.of(run.id);
    const { until, plan } = begun.orders;
    const calls = own.filter(isCall);
    const scripted = run.context.scripted ? calls.at(-1) : undefined;
    const isCheck = scripted && scripted.tool !== plan?.work?.tool;
    const before = own.slice(0, -1);
    const wasCutShort = isSpent(run, before) || workers.isSpent(run, before);
    const tried = outcome === "failed" ? outcome : wasCutShort ? "cut" : "done";
    const words = scripted?.text || [text, remark].filter(Boolean).join("\n\n");
    const stamps = [!plan && begun.course.stamp, ...calls.map(({ stamp }) => stamp)];
    const task = tasks.change(begun, {
      left: less(workers.leftFor(run, own), { answers: scripted && !isCheck ? 1 : 0, tokens: 0 }),
      stamp: [...new Set(stamps.filter(Boolean))].join("\n\n") || begun.course.stamp,
      ...(!isCheck && { result: { text: words, label }, tried }),
    });
    if (outcome === "cancelled") this.#end(task, "stopped");
    else if (isCheck) this.#checked(task, scripted);
    else if (plan) this.#run(task, planned(plan.check, label));
    else if (!until || tried === "failed") this.#end(task, tried);
    else this.#run(task, planned({ tool: CHECKER, arguments: { command: until } }, label));
  }

  #checked(begun: Delegated, check: CallStep): void {
    const { steps, tasks } = this.parts;
    const { left, tried = "done", result = { text: "", label: begun.orders.label } } = begun.course;
    if (check.state === "done" && !check.fault) {
      // A stamp names files, and the worker named them.
      const label = check.stamp ? derive(MODEL, [result.label, check.label]) : result.label;
      const verdict = begun.orders.until && tried !== "failed" ? "passed" : tried;
      return void this.#end(tasks.change(begun, { result: { ...result, label } }), verdict);
    }
    const output = steps.wholeText(check.id).slice(-OUTPUT_KEPT);
    const label = derive(MODEL, [result.label, check.label]);
    const text = `${result.text}\n\nThe check then gave:\n\n${block(output)}`;
    const task = tasks.change(begun, { result: { text, label } });
    // Only a command that ran has a source. One that was denied or refused would be so again.
    if (!check.source || tried === "failed") this.#end(task, "failed");
    else if (check.ends) this.#end(task, "stuck");
    else if (left.answers < 2 || left.tokens <= 0) this.#end(task, "spent");
    else {
      const source = isOutside(label) ? { kind: "task", name: `#${task.id}` } : undefined;
      this.#work(task, [
        note("[The check still fails. Go on from the last try:]"),
        { kind: "quote", text, label, source },
      ]);
    }
  }

  #end(begun: Delegated, verdict: Verdict): Delegated {
    const { tasks, grants, board, runs, steps } = this.parts;
    const task = tasks.change(begun, { verdict });
    grants.endTask(nameOf(task));
    board.close(task);
    const parent = runs.get(task.parent);
    const { label } = task.course.result ?? task.orders;
    const call = { tool: RESULT, arguments: { task: task.id }, carried: true };
    // From the start, so that its actions get their receipts even if that run is stopped first.
    const handing = planned(call, label).map((step) => ({
      ...step,
      ...(step.kind === "call" && { covers: task.course.runs, stamp: task.course.stamp }),
    }));
    if (parent?.context.task && parent.endedAt === undefined) {
      for (const step of handing) steps.add(parent.id, step);
      if (parent.waitingFor === "tasks") runs.wake(parent.id);
    } else if (parent && !parent.context.task && verdict !== "stopped") {
      this.#handIn(task, parent, handing);
    } else {
      this.#tellStopped(task, !parent?.context.task && !task.course.board);
    }
    this.emit("ended", task);
    return task;
  }

  /** A turn of the conversation that asked tells the person. It can't delegate again by itself. */
  #handIn(task: Delegated, parent: Run, handing: readonly NewStep[]): void {
    const { people, turns, reach } = this.parts;
    const person = people.get(task.person);
    if (!person) return;
    const { address, asker } = task.orders;
    const venue = { person, address, audience: "private" } as const;
    const now = turns.contextFor(venue);
    // A command asks no model, and is free of the limits that a persona sets on one.
    const before = parent.context.scripted ? now : parent.context;
    const context = {
      ...narrow({ ...before, person }, asker.tools),
      // Whoever asked from a terminal may have closed it since.
      address: address.channel === TERMINAL ? reach.laterPlace(venue) : address,
      abilities: now.abilities.filter((ability) => asker.abilities.includes(ability)),
      bounds: { ...before.bounds, depth: 0 },
      attended: false,
    };
    const opening = note("[A task that you delegated has ended. Tell the person what came of it.]");
    turns.begin(parent.conversation, context, [opening, ...handing]);
  }

  /** Nobody takes its result in, but what it did before it was stopped is still told. */
  #tellStopped(task: Delegated, isNews: boolean): void {
    const { steps, outbox } = this.parts;
    const { lines, buttons } = receiptsFor(steps.actionsIn(task.course.runs));
    if (lines.length === 0 && !isNews) return;
    const told = [task.course.stamp, `Task #${task.id} was stopped.`, lines.join("\n")];
    const markdown = told.filter(Boolean).join("\n\n");
    const run = task.course.runs.at(-1);
    const post = { markdown, links: [], buttons: buttons.length > 0 ? buttons : undefined, run };
    outbox.post({ ...post, to: task.orders.address, kind: "notice" });
  }
}
