/** Stores how a pass ended. The cursor, the report and the history change in one transaction. */
import type { Background } from "../../brain/run/background.ts";
import type { Steps } from "../../brain/run/steps.ts";
import { HOUR, MINUTE } from "../../core/clock.ts";
import type { Services } from "../../core/feature.ts";
import { CODE, isOutside, trusted } from "../../core/label.ts";
import { paragraphs } from "../../core/markdown.ts";
import type { Faults, Outcome, Report } from "./agent.ts";
import { type Duty, type Rota, timeAfter } from "./rota.ts";
import type { PassRecord, Watches } from "./watches.ts";

/** The key of the fault that failed a whole pass. */
export const WHOLE = "pass";
/** After so many in a row a fault is taken to last, and is told. */
export const LASTING = 3;
const FIRST_RETRY = 15 * MINUTE;
/** An agent that is due more often than this waits this long at most. */
const LONGEST_WAIT = 4 * HOUR;
const REPORT = { kind: "your report", name: "which quotes others" };
const WITHHELD = "[It holds local-only text, so it is not shown here. They can reply to it.]";

interface Occasion {
  /** Without one, it ended at the look. */
  readonly pass?: PassRecord;
  readonly asked?: boolean;
  readonly isLocal?: boolean;
}

export class Endings {
  constructor(
    private readonly parts: Pick<Services, "store" | "clock" | "notify"> & {
      steps: Steps;
      background: Background;
      watches: Watches;
      rota: Rota;
    },
  ) {}

  /** A look that found nothing, and that nobody asked for, leaves no row in the history. */
  succeed(id: number, outcome: Outcome<unknown>, { pass, isLocal, ...occasion }: Occasion): void {
    const { store, clock, notify, watches, rota } = this.parts;
    const asked = occasion.asked ?? pass?.asked === 1;
    store.transaction(() => {
      const duty = rota.dutyOf(watches.get(id));
      if (!duty) return;
      const { cursor, troubles = {}, more } = outcome;
      const now = clock.now();
      const faults = this.#count(duty, troubles, asked);
      const retry = more ? now + MINUTE : undefined;
      watches.change(duty.watch, { cursor, faults, retry, since: now, lastPass: now });
      const record = pass?.id ?? (asked ? watches.open(duty.watch, asked, null) : undefined);
      if (record === undefined) return;
      const report = outcome.report?.(record);
      const summary = [outcome.summary, ...Object.values(troubles)].join(" ");
      watches.close(record, report ? "reported" : "silent", summary);
      if (report && pass?.run) this.#deliver(duty, report, pass.run, { asked, isLocal });
      if (asked && (!report || summary !== outcome.summary))
        notify(duty.person.id, { markdown: `**${duty.title}:** ${summary}` }, true);
    });
  }

  fail(id: number, why: string, { pass, ...occasion }: Occasion): void {
    const { store, clock, notify, watches, rota } = this.parts;
    const asked = occasion.asked ?? pass?.asked === 1;
    store.transaction(() => {
      if (pass) watches.close(pass.id, "failed", why);
      const duty = rota.dutyOf(watches.get(id));
      if (!duty) return;
      const { watch, person, settings, title } = duty;
      if (!pass) watches.close(watches.open(watch, asked, null), "failed", why);
      const faults = { ...watch.faults, ...this.#count(duty, { [WHOLE]: why }, asked) };
      const now = clock.now();
      const longest = Math.max(now + LONGEST_WAIT, timeAfter(settings, now, person.timezone) ?? 0);
      const doubled = FIRST_RETRY * 2 ** ((faults[WHOLE]?.count ?? 1) - 1);
      watches.change(watch, { faults, retry: Math.min(now + doubled, longest) });
      if (asked) notify(person.id, { markdown: `**${title}** failed. ${why}` }, true);
    });
  }

  #count(duty: Duty, troubles: Readonly<Record<string, string>>, asked: boolean): Faults {
    const { watch, person, title } = duty;
    const faults = Object.entries(troubles).map(([key, why]) => {
      const count = (watch.faults[key]?.count ?? 0) + 1;
      const markdown = `**${title}** has had trouble ${LASTING} times in a row. ${why}\n\nI'll keep trying, less often, and catch up once it works. /agents shows how it stands.`;
      if (count === LASTING && !asked) this.parts.notify(person.id, { markdown });
      return [key, { count, why }] as const;
    });
    return Object.fromEntries(faults);
  }

  #deliver({ agent, person }: Duty, report: Report, run: number, how: Occasion): void {
    const { steps, background } = this.parts;
    const { label, aside, ...post } = report;
    // A reply to the report reopens it under the labels of this run.
    steps.add(run, { kind: "note", text: "[Reported.]", label });
    // Local-only text would stop the whole chat, if no model runs on this machine.
    const withheld = label.localOnly && !how.isLocal;
    background.deliver(background.homeOf(person), {
      text: withheld ? WITHHELD : paragraphs(post.markdown, aside),
      label: withheld ? trusted(CODE) : label,
      source: !withheld && isOutside(label) ? REPORT : undefined,
      post: { ...post, links: [], run },
      from: `the ${agent.title.toLowerCase()}`,
      urgent: how.asked || agent.punctual,
      unrecorded: true,
    });
  }
}
