/** The visitor's own agents, with their settings and history. Every change is the command that a chat has. */
import type { Desk } from "../../../brain/commands/desk.ts";
import type { Runs } from "../../../brain/run/runs.ts";
import { block, code, unmarked } from "../../../core/markdown.ts";
import type { Entry } from "../../../jobs/system/entry.ts";
import type { SystemAgents } from "../../../jobs/system/system-agents.ts";
import { type Content, html } from "../html.ts";
import type { Page, Visit } from "../page.ts";
import { badge, button, card, field, form, hint, labelFor, link, rows } from "../parts.ts";

const HISTORY = 10;

export function agentsPage(parts: { agents: SystemAgents; desk: Desk; runs: Runs }): Page {
  const { agents, desk, runs } = parts;
  const { roster, flagged } = agents;

  function history(visit: Visit, entry: Entry, heading: string): Content {
    const list = entry.history(HISTORY).map(({ markdown, run }) => ({
      title: visit.prose(markdown),
      end: run && runs.get(run) && link("/activity", { run }, labelFor("Steps", `of run ${run}`)),
    }));
    return (
      list.length > 0 && html`<details><summary>${heading}</summary>${rows(list, "")}</details>`
    );
  }

  function theirs(visit: Visit, entry: Entry, own: NonNullable<Entry["own"]>): Content {
    const { name, on, when } = entry;
    const act = (wish: string, label: string, looks?: "primary" | "danger") =>
      button(visit, "change", labelFor(label, name), { name, wish }, looks);
    const kept = own.kept();
    const state = !on ? "Paused" : own.met ? "Finished" : "On";
    return card(
      name,
      [
        visit.prose(entry.about),
        hint(`It wakes ${when}.`),
        entry.standing && visit.prose(entry.standing),
        on &&
          form(visit, "change", { name, wish: "wake" }, [
            field("Tell it something", "value"),
            html`<button>${labelFor("Wake", name)}</button>`,
          ]),
        html`<div class="buttons">${state === "On" ? act("pause", "Pause") : act("resume", "Resume", "primary")}${act("delete", "Delete…", "danger")}</div>`,
        kept && html`<details><summary>Subgoals and notes</summary>${visit.prose(kept)}</details>`,
        history(visit, entry, "Journal"),
        html`<details><summary>Setup</summary><div class="stack">${visit.prose(`${block(own.setup())}\n\nIts file is ${code(own.path)}.`)}${act("load", "Load the file")}</div></details>`,
      ],
      entry.troubled
        ? badge("warn", "Needs a look")
        : badge(state === "On" ? "good" : "plain", state),
    );
  }

  function one(visit: Visit, entry: Entry): Content {
    if (entry.own) return theirs(visit, entry, entry.own);
    const { name, on, when, place, changeable } = entry;
    const title = unmarked(entry.title);
    const act = (wish: string, label: string, looks?: "primary") =>
      button(visit, "change", labelFor(label, title), { name, wish }, looks);
    const setting = (wish: string, label: string, value: string, example: string) =>
      form(visit, "change", { name, wish }, [
        field(label, "value", { value, example, required: wish === "" }),
        html`<button>${labelFor("Save", `${label}, ${title}`)}</button>`,
      ]);
    return card(
      title,
      [
        hint(entry.about),
        !changeable && html`<p>It runs ${when}.</p>`,
        entry.standing && visit.prose(entry.standing),
        changeable && on && setting("", "When", when, "every day at 7:30"),
        on && place !== undefined && setting("place", "Weather for", place, "Porto, Portugal"),
        changeable &&
          html`<div class="buttons">${entry.runnable && act("run", "Run now")}${on ? act("off", "Switch off") : act("on", "Switch on", "primary")}</div>`,
        history(visit, entry, "History"),
      ],
      entry.troubled
        ? badge("warn", "In trouble")
        : badge(on ? "good" : "plain", on ? "On" : "Off"),
    );
  }

  return {
    path: "/agents",
    title: "Agents",
    view(visit) {
      const { person } = visit;
      const disclosure = roster.disclosure(person);
      const muted = flagged.mutes(person).map((sender) => ({
        title: sender,
        end: button(visit, "unmute", labelFor("Unmute", sender), { sender }),
      }));
      return [
        hint(
          "The built-in agents only read and report, and stay silent when there is nothing to say. To make one of your own, say in a chat what it is for.",
        ),
        disclosure && card("Conversation review", visit.prose(disclosure)),
        html`<div class="columns">${roster.entries(person).map((entry) => one(visit, entry))}</div>`,
        muted.length > 0 && card("Muted senders", rows(muted, "")),
      ];
    },
    actions: {
      change({ person, field }) {
        const [name, wish] = [field("name"), field("wish")];
        const value = field("value").trim() || (wish === "place" ? "none" : "");
        return desk.run(person, "agents", `${name} ${wish} ${value}`);
      },
      unmute: ({ person, field }) => desk.run(person, "agents", `unmute ${field("sender")}`),
    },
  };
}
