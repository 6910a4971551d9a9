/** The one message in which a person follows a task, and the words for how one stands. */
import { type Cancel, type Clock, SECOND } from "../../core/clock.ts";
import { code } from "../../core/markdown.ts";
import { count, shorten } from "../../core/words.ts";
import type { Channels } from "../inbox/channels.ts";
import type { Outbox } from "../outbox/outbox.ts";
import { type Runs, WAITS } from "../run/runs.ts";
import type { Delegated, Tasks, Verdict } from "./tasks.ts";

export const CANCEL = "task";
const EDIT_EVERY = 3 * SECOND;

export const VERDICTS: Readonly<Record<Verdict, string>> = {
  done: "finished",
  passed: "finished, and its check passed",
  cut: "ran out of steps, so its work may be unfinished",
  spent: "used up its budget, and its check still fails",
  stuck: "got no further, and its check still fails",
  failed: "failed",
  stopped: "was stopped",
};

export function titleOf({ id, orders }: Delegated): string {
  return `#${id}, ${code(shorten(orders.brief.replace(/\s+/g, " "), 80))}`;
}

export class Board {
  /** The newest words for each task whose message was edited a moment ago. */
  readonly #held = new Map<number, string | undefined>();
  readonly #timers = new Set<Cancel>();

  constructor(
    private readonly parts: {
      clock: Clock;
      channels: Channels;
      outbox: Outbox;
      runs: Runs;
      tasks: Tasks;
    },
  ) {
    const { runs, tasks } = parts;
    runs.on("busy", ({ context }, activity) => this.#show(tasks.of(context), `${activity}…`));
    runs.on("waiting", ({ context, waitingFor = "person" }) =>
      this.#show(tasks.of(context), `Waiting for ${WAITS[waitingFor]}`),
    );
  }

  /** Where a message can't be edited, the receipt says that the task has begun. */
  open(task: Delegated): number | undefined {
    const { channels, outbox } = this.parts;
    const to = task.orders.address;
    if (!channels.get(to.channel)?.capabilities.edits) return undefined;
    const buttons = [{ label: "Cancel", data: `${CANCEL}:${task.id}` }];
    const markdown = `Task ${titleOf(task)}`;
    return outbox.post({ to, kind: "notice", markdown, links: [], buttons, run: task.parent });
  }

  close({ orders, course: { board, verdict } }: Delegated): void {
    if (board && verdict)
      this.parts.outbox.annotate(board, orders.address, `It ${VERDICTS[verdict]}`);
  }

  /** Words that follow its title. */
  standing({ orders, course }: Delegated): string {
    if (course.verdict) return VERDICTS[course.verdict];
    const waitingFor = this.parts.runs.get(course.runs.at(-1) ?? 0)?.waitingFor;
    const checks = Math.floor((course.runs.length - 1) / 2);
    const tries = orders.until && checks > 0 ? `, after ${count(checks, "failed check")}` : "";
    return (waitingFor ? `waits for ${WAITS[waitingFor]}` : "is under way") + tries;
  }

  #show(task: Delegated | undefined, words: string): void {
    const { clock, outbox, tasks } = this.parts;
    if (!task?.course.board || task.course.verdict) return;
    if (this.#held.has(task.id)) return void this.#held.set(task.id, words);
    outbox.annotate(task.course.board, task.orders.address, words, "keeping its buttons");
    this.#held.set(task.id, undefined);
    const cancel = clock.after(EDIT_EVERY, () => {
      const newer = this.#held.get(task.id);
      this.#held.delete(task.id);
      this.#timers.delete(cancel);
      if (newer && newer !== words) this.#show(tasks.get(task.id), newer);
    });
    this.#timers.add(cancel);
  }

  stop(): void {
    for (const cancel of this.#timers) cancel();
  }
}
