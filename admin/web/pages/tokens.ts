/** Tokens for the API. Everyone makes their own, and an owner can revoke anyone's. */
import type { People } from "../../../brain/trust/people.ts";
import { block, code } from "../../../core/markdown.ts";
import type { Person } from "../../../core/person.ts";
import { Problem } from "../../../core/problem.ts";
import { type Api, V1 } from "../../api/api.ts";
import { USUAL_DAYS } from "../../api/tokens.ts";
import { html } from "../html.ts";
import type { Page } from "../page.ts";
import { badge, button, card, field, form, hint, labelFor, rows, tick, time } from "../parts.ts";

export function tokensPage({ api: { tokens }, people }: { api: Api; people: People }): Page {
  const seenBy = ({ id, role }: Person) =>
    tokens.all().filter(({ person }) => role === "owner" || person === id);

  return {
    path: "/tokens",
    title: "API",
    view(visit) {
      const list = seenBy(visit.person).map((token) => {
        const { id, name, person, agent, expires_at, used_at } = token;
        const isExpired = tokens.isExpired(token);
        return {
          title: person === visit.person.id ? name : `${name}, ${people.get(person)?.name}'s`,
          detail: html`${isExpired ? "Expired" : "Expires"} ${time(visit, expires_at)} · ${used_at ? html`last used ${time(visit, used_at)}` : "never used"}`,
          end: [
            agent === 1 && badge("plain", "Agent"),
            isExpired && badge("warn", "Expired"),
            button(visit, "revoke", labelFor("Revoke", name), { id }, "danger"),
          ],
        };
      });
      const making = [
        field("Name", "name", { required: true, example: "editor" }),
        field("Days until it expires", "days", { type: "number", value: String(USUAL_DAYS) }),
        tick("A program writes the requests, so treat them as outside content", "agent"),
        html`<div><button class="primary">Make a token</button></div>`,
      ];
      const address = visit.origin + V1;
      return [
        card("Tokens", [
          hint(
            html`An OpenAI client takes the address <code>${address}</code> and the model <code>reeve</code>. An MCP client takes <code>${address}/mcp</code>, and can only read.`,
          ),
          rows(list, "There are none yet."),
        ]),
        card("A new token", [
          hint("Whoever holds it acts as you. Approvals still come to your chat."),
          form(visit, "create", {}, making),
        ]),
      ];
    },
    actions: {
      create({ person, field }) {
        const { name, secret } = tokens.create(person.id, person, {
          name: field("name"),
          days: Number(field("days") || USUAL_DAYS),
          agent: field("agent") !== "",
        });
        return `Made ${code(name)}. Copy it now: it isn't shown again.\n\n${block(secret)}`;
      },
      revoke({ person, field }) {
        const token = seenBy(person).find(({ id }) => id === Number(field("id")));
        if (!token) throw new Problem("That token has gone already.");
        tokens.revoke(person.id, token);
        return `Revoked ${code(token.name)}.`;
      },
    },
  };
}
