/** Trying a model on everyday tasks. It is no condition of anything. */
import { count } from "../../../../core/words.ts";
import type { Evaluation, Progress, Standing } from "../../../eval/evaluation.ts";
import { headline, type Report, remarksOn, VERDICTS } from "../../../eval/report.ts";
import { KINDS } from "../../../eval/task.ts";
import { TASKS } from "../../../eval/tasks.ts";
import { type Content, html } from "../../html.ts";
import type { Visit } from "../../page.ts";
import { badge, button, card, choice, form, hint, rows, time } from "../../parts.ts";
import { submit } from "../settings/changing.ts";
import type { Step } from "./page.ts";

const HERE = "/setup?step=eval";
const TONES = { trusted: "good", mixed: "warn", untrusted: "bad", incomplete: "plain" } as const;

function progressOf({ total, outcomes }: Progress) {
  const passed = outcomes.filter(({ passed }) => passed).length;
  const words = `${outcomes.length} of ${total} done, ${passed} passed`;
  return { words, share: outcomes.length / total };
}

export function evalStep({ evaluation }: { evaluation: Evaluation }): Step {
  function offer(visit: Visit, standing: Standing | undefined): Content {
    const names = evaluation.names().map((name) => [name, name] as const);
    const isFirst = standing?.state !== "done";
    return card(isFirst ? "See what your model can do" : "Try again, or another model", [
      standing?.state === "failed" &&
        html`<div class="notice bad" role="alert">${visit.prose(standing.why)}</div>`,
      html`<p>Reeve gives it ${count(TASKS.length, "everyday task")}, with a made-up mailbox, calendar and web, and checks what it does. It sees nothing of yours.</p>`,
      hint(
        "That is about a hundred calls to the model, which can take an hour on a slow machine. They count towards your budget.",
      ),
      form(visit, "evaluate", {}, [
        names.length > 1 && choice("Model", "model", names),
        submit("Run the tasks", "Starting…", isFirst ? "primary" : ""),
      ]),
    ]);
  }

  return {
    name: "eval",
    title: "Try the model",
    optional: true,
    isDone: () => evaluation.standing?.state === "done",
    watch() {
      const { standing } = evaluation;
      const state = standing?.state ?? "none";
      return { state, ...(standing?.state === "running" && progressOf(standing)) };
    },
    view(visit) {
      const { standing } = evaluation;
      if (standing?.state === "running") return running(visit, standing);
      return [
        standing?.state === "done" && findings(visit, standing.report, standing.at),
        offer(visit, standing),
      ];
    },
    actions: {
      async evaluate({ field, person }) {
        await evaluation.start({ model: field("model") || undefined }, person.id);
        return { go: HERE };
      },
      async "stop-eval"() {
        await evaluation.stop();
        return { go: HERE };
      },
    },
  };
}

function running(visit: Visit, progress: Progress): Content {
  const { words, share } = progressOf(progress);
  return card(
    "See what your model can do",
    html`<div class="download stack" data-watch="/setup/watch/eval" data-state="running">
<div class="heading"><h3 id="trying">Trying ${progress.model}</h3><span class="hint" data-words>${words}</span></div>
<progress aria-labelledby="trying" value="${share}"></progress>
<div class="heading">${hint(html`It goes on if you leave. <noscript><a href="${HERE}">Look again</a></noscript>`)}${button(visit, "stop-eval", "Stop")}</div>
</div>`,
  );
}

function findings(visit: Visit, report: Report, at: number): Content {
  const list = report.kinds.map(({ kind, verdict, passed, total }) => {
    const failures = report.tasks
      .filter((task) => task.kind === kind && !task.passed)
      .map(({ say, why = "" }) => html`<li><q>${say}</q>${visit.prose(why)}</li>`);
    return {
      title: KINDS[kind].title,
      detail: [
        `Can it ${KINDS[kind].job}? It passed ${passed} of ${total}.`,
        failures.length > 0 &&
          html`<details><summary>What went wrong</summary><ul class="how">${failures}</ul></details>`,
      ],
      end: badge(TONES[verdict], VERDICTS[verdict].title),
    };
  });
  return card(
    "What it can be trusted with",
    [visit.prose(headline(report)), rows(list, ""), remarksOn(report).map(hint)],
    html`<span class="hint">${time(visit, at)}</span>`,
  );
}
