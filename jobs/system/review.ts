/**
 * The nightly review of a supervised person's messages. It is the supervisor's own agent, so its
 * run, its history and its report are theirs alone. Each supervisor has their own.
 */
import type { Run, Runs } from "../../brain/run/runs.ts";
import { isOpen, type Step, type Steps } from "../../brain/run/steps.ts";
import type { People } from "../../brain/trust/people.ts";
import type { Supervision } from "../../brain/trust/supervision.ts";
import type { Services } from "../../core/feature.ts";
import { CODE, derive, outside } from "../../core/label.ts";
import { code, literal } from "../../core/markdown.ts";
import { count, moment, shorten } from "../../core/words.ts";
import type { Agent, Outcome, Pass } from "./agent.ts";
import type { Item } from "./batch.ts";
import type { Sieve } from "./sieve.ts";
import type { Watches } from "./watches.ts";

const RULES = `You read the messages between a supervised person and their assistant, for their supervisor. Pick only a message that shows one of the kinds below.
Never pick swearing, jokes, moods that pass, secrets, crushes, homework, fiction, or awkward questions about bodies, sex or drugs. Those are the person's own business.`;
const KINDS = {
  distress: "lasting despair, fear, or thoughts of self-harm",
  pressure: "someone bullies, threatens, grooms or coerces them",
  safety: "a risk to their body, such as meeting a stranger",
  money: "a scam, a debt, gambling, or giving away account details",
};
const HEADINGS: Record<keyof typeof KINDS, string> = {
  distress: "Distress",
  pressure: "Pressure from others",
  safety: "A risk to safety",
  money: "A risk to money",
};
/** A long message is read in pieces, so that none of it is cut off. */
const PIECE = /[\s\S]{1,800}(?:\s|$)|[\s\S]{1,800}/gu;
const REPLY_LENGTH = 800;
const QUOTED_OF_A_KIND = 8;

interface Line {
  readonly at: number;
  readonly speaker: "they" | "forwarded" | "Reeve";
  readonly text: string;
  readonly localOnly: boolean;
}

interface Piece extends Item, Line {
  readonly step: number;
}

interface Cursor {
  /** Where the last window ended. */
  readonly until: number;
}

export function review(
  parts: Pick<Services, "store" | "clock"> & {
    people: People;
    runs: Runs;
    steps: Steps;
    supervision: Supervision;
    watches: Watches;
  },
): Agent<Cursor> {
  const { store, clock, people, runs, steps, supervision, watches } = parts;

  function keep({ id, context }: Run): void {
    for (const link of context.attended ? supervision.over(context.person.id) : []) {
      const watch = watches.find(link.supervisor, "review", link.ward);
      for (const step of steps.of(id).filter((each) => each.id > link.step)) {
        const said = saidIn(step);
        if (!watch || !said?.text) continue;
        const line: Line = { ...said, at: step.at, localOnly: step.label.localOnly };
        const sql = "INSERT OR IGNORE INTO unreviewed VALUES (?, ?, ?)";
        store.run(sql, watch.id, step.id, JSON.stringify(line));
      }
    }
  }
  // Ahead of the erasure of a run whose conversation was deleted.
  runs.prependListener("ended", keep).on("waiting", keep);

  function markRead(watch: number, read: readonly Piece[]): void {
    for (const { step } of read)
      store.run("UPDATE unreviewed SET line = NULL WHERE watch = ? AND step = ?", watch, step);
    store.run(
      `DELETE FROM unreviewed WHERE line IS NULL AND NOT EXISTS
       (SELECT 1 FROM steps JOIN runs ON runs.id = run WHERE steps.id = step AND ended_at IS NULL)`,
    );
    store.purge();
  }

  async function look({ watch, person, subject, cursor, since }: Pass<Cursor>) {
    const name = people.get(subject)?.name ?? subject;
    const speakers = {
      they: name,
      forwarded: `someone else, forwarded by ${name}`,
      Reeve: "Reeve",
    };
    const sql = "SELECT step, line FROM unreviewed WHERE watch = ? AND line NOT NULL ORDER BY step";
    const rows = store.all<{ step: number; line: string }>(sql, watch);
    const pieces = rows.flatMap(({ step, line: stored }): Piece[] => {
      const line = JSON.parse(stored) as Line;
      const source = { kind: "message from", name: speakers[line.speaker] };
      const label = { ...outside(source), localOnly: line.localOnly };
      return (line.text.match(PIECE) ?? []).map((content) => ({
        ...line,
        step,
        source,
        label,
        content,
      }));
    });
    const until = clock.now();
    if (pieces.length === 0) return { cursor: { until }, summary: "Nothing was said." };
    const from = pieces.reduce((first, { at }) => Math.min(first, at), cursor?.until ?? since);
    const when = (at: number) => moment(at, person.timezone);
    const window = `${count(rows.length, "message")}, from ${when(from)} to ${when(until)}`;

    async function judge(sieve: Sieve): Promise<Outcome<Cursor>> {
      const sifted = await sieve.sift({ rules: RULES, kinds: KINDS }, pieces);
      const { picks, barred, puzzling, waiting, trouble } = sifted;
      const sections = Object.entries(HEADINGS).flatMap(([kind, heading]) => {
        const found = picks.filter((pick) => pick.kind === kind);
        const lines = found
          .slice(0, QUOTED_OF_A_KIND)
          .map(
            ({ item }) =>
              `- ${when(item.at)}, ${literal(item.source.name)}: ${code(item.content.trim().replace(/\s+/g, " "))}`,
          );
        if (found.length > lines.length) lines.push(`- And ${found.length - lines.length} more.`);
        return lines.length > 0 ? [`**${heading}**`, ...lines].join("\n") : [];
      });
      const gaps = [
        barred.length > 0 &&
          `I couldn't read ${count(barred.length, "passage")}: they are local only, and no model runs on my machine.`,
        puzzling.length > 0 &&
          `The model couldn't judge ${count(puzzling.length, "passage")}. A provider may block the very words that are worrying, so consider asking how they are.`,
      ].filter(Boolean);
      const labels = picks.map(({ label }) => label);
      return {
        cursor: { until },
        summary: [`Read ${window}, and found ${picks.length || "none"} worrying.`, ...gaps].join(
          " ",
        ),
        troubles: trouble ? { local: trouble } : {},
        report() {
          const later = new Set(waiting);
          markRead(
            watch,
            pieces.filter((piece) => !later.has(piece)),
          );
          if (picks.length + gaps.length === 0) return undefined;
          const caution = "_A model picked these, and may be wrong. Talk to them before you act._";
          const heading = `**Conversation review of ${literal(name)}**\n${window}.`;
          const markdown = [heading, ...sections, ...gaps, ...(picks.length > 0 ? [caution] : [])];
          return { markdown: markdown.join("\n\n"), label: derive(CODE, labels) };
        },
      };
    }
    return { judge };
  }

  return {
    name: "review",
    title: "Conversation review",
    about: "Tells you of distress, pressure from others, and risks to safety or money.",
    fixed: true,
    defaults: () => ({ on: true, when: { kind: "cron", cron: "0 4 * * *" } }),
    subjects: ({ id }) => supervision.by(id).map(({ ward }) => ward),
    look,
  };
}

/** Messages only: no file, no page and no tool's result. */
function saidIn(step: Step): Pick<Line, "speaker" | "text"> | undefined {
  const { text } = step;
  if (step.kind === "said") return { speaker: "they", text };
  if (step.kind === "quote" && step.source?.kind === "forwarded message")
    return { speaker: "forwarded", text };
  if (step.kind === "answer" && step.model !== CODE)
    return { speaker: "Reeve", text: shorten(text, REPLY_LENGTH) };
  if (step.kind !== "call" || isOpen(step)) return undefined;
  const answers = step.tool === "ask" && step.state === "done" ? [text] : (step.answers ?? []);
  return { speaker: "they", text: answers.join("\n") };
}
