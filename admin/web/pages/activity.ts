/** What came in, what ran, and the audit log. Of another person's, it shows only time, outcome and cost. */
import type { Stories } from "../../../brain/commands/why.ts";
import { titleOf } from "../../../brain/inbox/channels.ts";
import type { Outbox } from "../../../brain/outbox/outbox.ts";
import type { Run, Runs } from "../../../brain/run/runs.ts";
import type { Steps } from "../../../brain/run/steps.ts";
import type { People } from "../../../brain/trust/people.ts";
import { unmarked } from "../../../core/markdown.ts";
import type { Store } from "../../../core/store.ts";
import { shorten } from "../../../core/words.ts";
import { type Content, html } from "../html.ts";
import type { Page, Visit } from "../page.ts";
import {
  badge,
  card,
  link,
  PAGE_SIZE,
  pager,
  type Row,
  rows,
  skipped,
  type Tone,
  tabs,
  time,
} from "../parts.ts";

const PATH = "/activity";
const TABS = { inbox: "Inbox", runs: "Runs", audit: "Audit log" };
const TONES: Record<Run["state"], Tone> = {
  queued: "plain",
  running: "warn",
  waiting: "warn",
  done: "good",
  failed: "bad",
  cancelled: "plain",
};
const SHOWN_LENGTH = 4000;
/** A delivery stands in a conversation as a run, but is no work. A review is for its supervisor alone. */
const RUNS = "runs WHERE active_at > 0 AND (person = ? OR context ->> '$.task.id' IS NOT 'review')";

interface Message {
  id: number;
  channel: string;
  person: string | null;
  received_at: number;
  fate: string;
  run: number | null;
}

interface Entry {
  at: number;
  actor: string;
  action: string;
  target: string;
  outcome: string;
}

export function activityPage(parts: {
  store: Store;
  people: People;
  runs: Runs;
  steps: Steps;
  outbox: Outbox;
  stories: Stories;
}): Page {
  const { store, people, runs, steps, outbox, stories } = parts;
  const nameOf = (id: string) => people.get(id)?.name ?? "A former member";
  const stateOf = ({ state }: Run) => badge(TONES[state], titleOf(state));

  /** One row more than a page, which tells whether there is another. A member gets only their own. */
  function latest<Found>(visit: Visit, from: string, whose: string, ...values: string[]): Found[] {
    const only = visit.person.role === "owner" ? null : visit.person.id;
    const sql = `SELECT * FROM ${from} AND ${whose} IS coalesce(?, ${whose}) ORDER BY id DESC LIMIT ? OFFSET ?`;
    return store.all<Found>(sql, ...values, only, PAGE_SIZE + 1, skipped(visit));
  }

  function requestOf(run: Run, message?: number): string {
    const said = steps
      .of(run.id)
      .find((step) => step.kind === "said" && (!message || step.message === message));
    return said?.text ?? "A file or a forward";
  }

  function runRow(visit: Visit, run: Run, at = run.createdAt, message?: number): Row {
    const { person, address, task } = run.context;
    const detail = html`${time(visit, at)} · ${stories.cost(run)}`;
    if (person.id !== visit.person.id)
      return { title: `For ${nameOf(person.id)}`, detail, end: stateOf(run) };
    return {
      title: link(PATH, { run: run.id }, shorten(requestOf(run, message), 140)),
      detail: html`${task ? titleOf(task.id) : titleOf(address.channel)} · ${detail}`,
      end: stateOf(run),
    };
  }

  function messageRow(
    visit: Visit,
    { id, channel, person, received_at, fate, run: number }: Message,
  ): Row {
    const run = runs.get(number ?? 0);
    if (run) return runRow(visit, run, received_at, id);
    const when = time(visit, received_at);
    if (person && person !== visit.person.id)
      return { title: `For ${nameOf(person)}`, detail: when, end: badge("plain", "Handled") };
    return {
      title: `${person ? "Your" : "A stranger's"} message: ${fate}`,
      detail: html`${titleOf(channel)} · ${when}`,
    };
  }

  function auditRow(visit: Visit, { at, actor, action, target, outcome }: Entry): Row {
    const who =
      people.get(actor)?.name ?? { "@code": "Reeve", "@cli": "The command line" }[actor] ?? actor;
    // A row by code may be about anyone's card or grant.
    const open = actor === visit.person.id || actor === "@cli";
    const what = open || actor === "@code" ? action : "";
    return {
      title: html`${who}${what && `: ${what}`} ${open && target && html`<code>${shorten(target, 160)}</code>`}`,
      detail: time(visit, at),
      end:
        (open || /^(allow|ask|approved|refuse|once|hour|deny|expired|done)$/.test(outcome)) &&
        badge(/refuse|deny/.test(outcome) ? "bad" : "plain", shorten(outcome, 30)),
    };
  }

  function one(visit: Visit, run: Run): Content {
    const reply = outbox.lastWordOf(run.id)?.markdown;
    const { task } = run.context;
    return [
      html`<p>${link(PATH, { tab: "runs" }, "← All runs")}</p>`,
      card(
        task ? titleOf(unmarked(task.id)) : "You asked",
        html`<div class="prose">${shorten(requestOf(run), SHOWN_LENGTH)}</div>`,
        time(visit, run.createdAt),
      ),
      card("Steps", visit.prose(stories.of(run).filter(Boolean).join("\n\n")), stateOf(run)),
      reply && card("Reeve said", visit.prose(shorten(reply, SHOWN_LENGTH))),
    ];
  }

  const lists: Record<keyof typeof TABS, (visit: Visit) => Row[]> = {
    inbox: (visit) =>
      latest<Message>(visit, "inbox WHERE kind = 'message'", "person").map((each) =>
        messageRow(visit, each),
      ),
    runs: (visit) =>
      latest<{ id: number }>(visit, RUNS, "person", visit.person.id).map(({ id }) =>
        runRow(visit, runs.get(id) as Run),
      ),
    audit: (visit) =>
      latest<Entry>(visit, "audit WHERE TRUE", "actor").map((each) => auditRow(visit, each)),
  };

  return {
    path: PATH,
    title: "Activity",
    view(visit) {
      const run = runs.get(Number(visit.field("run")) || 0);
      if (run?.context.person.id === visit.person.id) return one(visit, run);
      const tab =
        (["runs", "audit"] as const).find((each) => each === visit.field("tab")) ?? "inbox";
      const links = Object.entries(TABS).map(([name, title]) => ({
        title,
        href: `${PATH}?tab=${name}`,
        isOpen: name === tab,
      }));
      const found = lists[tab](visit);
      return [
        tabs("Kinds of activity", links),
        card(TABS[tab], [
          rows(found.slice(0, PAGE_SIZE), "Nothing yet."),
          pager(visit, found.length > PAGE_SIZE, { tab }),
        ]),
      ];
    },
  };
}
