/** Each person's own mailboxes and calendars. Nobody sees another's, and no credential is ever shown. */
import type { Calendars, Connector, ConnectorKind, Mailboxes } from "../../../core/connector.ts";
import { type Connectors, Credentials } from "../../../core/connectors.ts";
import { literal } from "../../../core/markdown.ts";
import { Problem } from "../../../core/problem.ts";
import type { Secrets } from "../../../core/secrets.ts";
import { type Content, html } from "../html.ts";
import type { Page, Visit } from "../page.ts";
import { badge, button, card, form, hint, inTwoSteps, labelFor } from "../parts.ts";
import { connectorFrom, fieldsFor, KINDS } from "./account-forms.ts";
import { submit } from "./settings/changing.ts";

export function accountsPage(parts: {
  connectors: Connectors;
  mailboxes: Mailboxes;
  calendars: Calendars;
  secrets: Secrets;
  signal: AbortSignal;
}): Page {
  const { connectors, mailboxes, calendars, secrets, signal } = parts;

  function chosen({ person, field }: Visit): Connector {
    const connector = connectors.of(person.id).find(({ id }) => String(id) === field("id"));
    if (connector) return connector;
    throw new Problem("That account has been removed.");
  }

  /** A server's refusal may quote what was sent to it. */
  async function check(connector: Connector, typed = new Credentials()): Promise<string> {
    const resolve = (reference: string) => typed.get(reference) ?? secrets.resolve(reference);
    try {
      return await (connector.kind === "mailbox"
        ? mailboxes.check(connector, resolve, signal)
        : calendars.check(connector, resolve, signal));
    } catch (error) {
      throw error instanceof Problem ? new Problem(typed.mask(error.message)) : error;
    }
  }

  function editor(visit: Visit, kind: ConnectorKind, connector?: Connector): Content {
    const label = connector
      ? labelFor("Save", connector.name)
      : labelFor("Connect", KINDS[kind].title);
    const fields = [fieldsFor(kind, connector), submit(label, "Signing in…")];
    return form(visit, "save", { kind, id: connector?.id ?? "" }, fields, "stack");
  }

  function accountCard(visit: Visit, connector: Connector): Content {
    const { id, name, kind, localOnly } = connector;
    const mark = localOnly ? "Allow any model" : "Make it local only";
    const removal = button(visit, "remove", labelFor("Remove", name), { id }, "danger");
    return card(
      name,
      html`<div class="stack">${[
        hint(html`${KINDS[kind].title}: <code>${placeOf(connector)}</code>`),
        html`<div class="buttons">${[
          form(visit, "test", { id }, submit(labelFor("Test", name), "Signing in…", ""), "inline"),
          button(visit, "mark", labelFor(mark, name), { id, localOnly: localOnly ? "" : "on" }),
        ]}</div>`,
        html`<details><summary>${labelFor("Settings", name)}</summary>${editor(visit, kind, connector)}</details>`,
        inTwoSteps("Remove", "Reeve forgets how to sign in. Nothing in it is deleted.", removal),
      ]}</div>`,
      localOnly && badge("good", "Local only"),
    );
  }

  return {
    path: "/accounts",
    title: "Accounts",
    needs: "accounts",
    script: "setup.js",
    style: "setup.css",
    view: (visit) => [
      hint(
        "Connect your own mail and calendars. Only you can use them, and never in a group. Reeve reads them without asking, and asks before it sends a mail or changes an event.",
      ),
      connectors.of(visit.person.id).map((connector) => accountCard(visit, connector)),
      card(
        "Add an account",
        html`<div class="stack">${Object.values(KINDS).map(
          ({ kind, title, about }) =>
            html`<details><summary>${title}</summary><div class="stack">${hint(about)}${editor(visit, kind)}</div></details>`,
        )}</div>`,
      ),
    ],
    actions: {
      async save(visit) {
        const typed = new Credentials();
        const connector = connectorFrom(
          visit,
          visit.field("id") ? chosen(visit) : undefined,
          typed,
        );
        connectors.checkRoomFor(connector);
        const found = await check(connector, typed);
        connectors.save(connector, typed);
        return `Connected ${literal(connector.name)}. ${found}`;
      },
      test: (visit) => check(chosen(visit)),
      mark(visit) {
        const localOnly = visit.field("localOnly") !== "";
        const { name } = connectors.save({ ...chosen(visit), localOnly });
        return localOnly
          ? `From now on, only a model on this machine sees what comes from ${literal(name)}.`
          : `From now on, any of Reeve's models may see what comes from ${literal(name)}.`;
      },
      remove(visit) {
        const connector = chosen(visit);
        connectors.remove(connector);
        return `Removed ${literal(connector.name)}.`;
      },
    },
  };
}

function placeOf(connector: Connector): string {
  if (connector.kind === "mailbox") return connector.address;
  return connector.kind === "feed" ? connector.host : connector.url;
}
