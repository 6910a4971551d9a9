/** How Reeve is doing, and what waits for the visitor. */

import type { Budget } from "../../../brain/budget/budget.ts";
import type { Desk } from "../../../brain/commands/desk.ts";
import type { Report, Status } from "../../../brain/commands/status.ts";
import type { Decisions } from "../../../brain/decisions/decisions.ts";
import { titleOf } from "../../../brain/inbox/channels.ts";
import type { People } from "../../../brain/trust/people.ts";
import { isBuiltIn } from "../../../core/channel.ts";
import type { Store } from "../../../core/store.ts";
import { count, span } from "../../../core/words.ts";
import { type Content, html } from "../html.ts";
import type { Page, Visit } from "../page.ts";
import { button, card, hint, type Row, rows, stateBadge } from "../parts.ts";
import type { SignIns } from "../sign-ins.ts";
import { cardList, decide } from "./cards.ts";
import { usageCard } from "./usage.ts";

export function homePage(parts: {
  store: Store;
  status: Status;
  decisions: Decisions;
  desk: Desk;
  signIns: SignIns;
  budget: Budget;
  people: People;
}): Page {
  const { store, status, decisions, desk, signIns } = parts;

  /** Addresses and the reasons for a fault are the owner's business. */
  function healthRow(visit: Visit, title: string, state: string, detail: string): Row {
    return {
      title,
      detail: visit.person.role === "owner" && detail && visit.prose(detail),
      end: stateBadge(state),
    };
  }

  function work(visit: Visit, { halted, uptime, runs, undelivered }: Report): Content {
    const owner = visit.person.role === "owner";
    if (halted)
      return html`<div class="notice warn"><p><strong>Halted.</strong> No action, job or reminder runs.</p>${owner && button(visit, "resume", "Resume")}</div>`;
    const busy = `${count(runs.active, "run")} under way, ${runs.waiting} waiting, ${count(undelivered, "message")} undelivered.`;
    return (
      owner &&
      html`<div class="heading">${hint(`Up for ${span(uptime)}. ${busy}`)}${button(visit, "halt", "Halt everything", {}, "danger")}</div>`
    );
  }

  return {
    path: "/",
    title: "Home",
    view(visit) {
      const report = status.report();
      const models = report.models.map(({ name, model, state, detail }) =>
        healthRow(visit, model || name, state, detail),
      );
      const channels = report.channels
        .filter(({ channel }) => !isBuiltIn(channel))
        .map(({ channel, state, detail }) => healthRow(visit, titleOf(channel), state, detail));
      return [
        work(visit, report),
        card("Waiting for you", cardList(visit, decisions.pendingFor(visit.person.id))),
        html`<div class="columns">${card("Models", rows(models, ""))}${card("Channels", rows(channels, "No chat app is connected."))}</div>`,
        usageCard(visit, parts),
      ];
    },
    actions: {
      decide: (visit) => decide(visit, store, decisions),
      halt: ({ person }) => desk.run(person, "halt", ""),
      resume: ({ person }) => desk.run(person, "resume", ""),
      "sign-out"({ person, session }) {
        signIns.revoke(person.id, session);
        return { go: "/" };
      },
    },
  };
}
