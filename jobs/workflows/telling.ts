/** What a person hears of a workflow: one message that is edited as it goes, and then its ending. */
import { less } from "../../brain/delegation/permit.ts";
import type { Channels } from "../../brain/inbox/channels.ts";
import type { Outbox } from "../../brain/outbox/outbox.ts";
import type { Background } from "../../brain/run/background.ts";
import { aboveReceipts, receiptsFor } from "../../brain/run/receipts.ts";
import { type Runs, WAITS } from "../../brain/run/runs.ts";
import { isCall, planned, type Steps } from "../../brain/run/steps.ts";
import { MINUTE, SECOND } from "../../core/clock.ts";
import type { Timetable } from "../../core/due.ts";
import type { Services } from "../../core/feature.ts";
import { CODE, derive, isOutside, MODEL, trusted } from "../../core/label.ts";
import { code, paragraphs, unmarked } from "../../core/markdown.ts";
import type { Result } from "../../core/tool.ts";
import { moment } from "../../core/words.ts";
import { isOver, type Outing, type Outings } from "./outings.ts";
import { isSkippable, RUN, titleOf } from "./workflow.ts";

export const BUTTON = "workflow";
const EDIT_EVERY = 3 * SECOND;
/** Whoever started it this recently is still awake, whatever their quiet hours. */
const AWAITED = 10 * MINUTE;

export class Telling {
  readonly #edits: Timetable;

  constructor(
    private readonly parts: Pick<Services, "clock" | "due" | "people"> & {
      channels: Channels;
      outbox: Outbox;
      runs: Runs;
      steps: Steps;
      background: Background;
      outings: Outings;
    },
  ) {
    const { due, runs, outings } = parts;
    this.#edits = due.timetable("workflow progress", (id) => this.#show(outings.get(Number(id))));
    runs.on("waiting", ({ context }) => this.progress(outings.of(context)));
  }

  /** It is shown a moment later, so quick steps make one edit, and a quick workflow no message. */
  progress(outing: Outing | undefined): void {
    const { clock, channels } = this.parts;
    if (!outing || outing.course.parent || this.#edits.get(String(outing.id))) return;
    if (channels.get(outing.orders.address.channel)?.capabilities.edits)
      this.#edits.set(String(outing.id), clock.now() + EDIT_EVERY);
  }

  /** Markdown that follows its name. */
  standing({ person, orders, course }: Outing): string {
    const { runs, people } = this.parts;
    const step = titleOf(orders.workflow, course.at);
    if (course.state === "done") return "finished";
    if (course.state === "failed") return `failed at ${step}`;
    if (course.state === "stopped") return `was stopped at ${step}`;
    if (course.state === "paused") return `is paused ${course.busy ? "after" : "before"} ${step}`;
    const { until, run = 0 } = course.busy ?? {};
    const waitingFor = runs.get(run)?.waitingFor;
    const wait = until
      ? `until ${moment(until, people.get(person)?.timezone ?? "UTC")}`
      : waitingFor && `for ${WAITS[waitingFor]}`;
    return `is at ${step}${wait ? `, and waits ${wait}` : ""}`;
  }

  /** Background work that started it gets its ending, and tells the person by its own rules. */
  ending(outing: Outing): void {
    const { clock, people, outbox, runs, steps, background } = this.parts;
    const { id, name, orders, course } = outing;
    this.#edits.clear(String(id));
    if (course.board)
      outbox.annotate(course.board, orders.address, `It ${unmarked(this.standing(outing))}`);
    const parent = runs.get(course.parent ?? 0);
    if (parent && parent.endedAt === undefined) {
      const spent = less(orders.allowance, course.left);
      for (const step of planned({ tool: RUN, arguments: { name }, carried: id }, trusted(CODE)))
        steps.add(parent.id, step.kind === "call" ? { ...step, covers: course.runs, spent } : step);
      if (parent.waitingFor === "workflow") runs.wake(parent.id);
      return;
    }
    const person = people.get(outing.person);
    const { lines, buttons } = receiptsFor(steps.actionsIn(course.runs));
    if (!person || (parent && lines.length === 0)) return;
    const { text, label, links, files } = this.#outcome(outing);
    const post = {
      markdown: paragraphs(text, lines.join("\n")),
      links,
      ...(buttons.length > 0 && { buttons }),
      ...(files.length > 0 && { files }),
      run: course.runs.at(-1),
    };
    const urgent = !parent && clock.now() - course.since < AWAITED;
    const source = isOutside(label) ? { kind: "workflow", name } : undefined;
    background.deliver(
      { person, address: orders.address, audience: "private" },
      { from: "a workflow", text, label, source, post, urgent },
    );
  }

  /** For the run that waited. One that said and did nothing is no news. */
  result(outing: Outing): Result {
    const { course } = outing;
    const { text, label, files } = this.#outcome(outing);
    const output = isOutside(label)
      ? { source: { kind: "task", name: outing.name }, content: text }
      : text;
    const receipt = `The workflow ${code(outing.name)} ${this.standing(outing)}`;
    const actions = this.parts.steps.actionsIn(course.runs);
    if (course.state !== "done") return { ok: false, output, label, files, shown: text };
    const deeds = actions.flatMap((call) => (call.state === "done" && call.deeds) || []);
    const shown =
      course.words?.text || (actions.length + files.length > 0 ? "Finished." : undefined);
    return { ok: true, output, label, files, shown, receipt, deeds };
  }

  #outcome(outing: Outing) {
    const { name, orders, course } = outing;
    const words = course.state === "stopped" ? undefined : course.words;
    const skip = isSkippable(orders.workflow.steps[course.at])
      ? `, and ${code(`/workflow skip ${name}`)} goes on without it`
      : "";
    const repeats = course.hasActed ? ", repeating whatever it did" : "";
    const remedy =
      course.state === "failed" &&
      `${code(`/workflow resume ${name}`)} takes that step again${repeats}${skip}.`;
    const text = paragraphs(
      `The workflow ${code(name)} ${this.standing(outing)}.`,
      words && aboveReceipts(words.text),
      remedy,
    );
    return {
      text,
      label: derive(MODEL, [orders.label, words?.label ?? orders.label]),
      links: words ? words.links : [],
      files: course.runs
        .flatMap((run) => this.parts.steps.of(run).filter(isCall))
        .flatMap((call) => call.files ?? []),
    };
  }

  #show(outing: Outing | undefined): void {
    const { outbox, outings } = this.parts;
    if (!outing || isOver(outing)) return;
    const { id, name, orders, course } = outing;
    const buttons = ["Pause", "Resume", "Stop"].map((label) => ({
      label,
      data: `${BUTTON}:${label.toLowerCase()}:${id}`,
    }));
    const markdown = `Workflow ${code(name)}`;
    course.board ??= outbox.post({
      to: orders.address,
      kind: "notice",
      markdown,
      links: [],
      buttons,
    });
    outings.save(outing);
    outbox.annotate(
      course.board,
      orders.address,
      `It ${unmarked(this.standing(outing))}`,
      "keeping its buttons",
    );
  }
}
