/** The visitor's own accounts, time, grants and sign-ins. */
import { grantsUnder } from "../../../../brain/commands/card-commands.ts";
import type { Grants } from "../../../../brain/gate/grants.ts";
import { titleOf } from "../../../../brain/inbox/channels.ts";
import type { People } from "../../../../brain/trust/people.ts";
import { describeQuietHours } from "../../../../brain/trust/quiet-hours.ts";
import { isBuiltIn } from "../../../../core/channel.ts";
import type { Person } from "../../../../core/person.ts";
import { type Content, html } from "../../html.ts";
import type { Visit } from "../../page.ts";
import { badge, button, card, field, form, labelFor, rows, time } from "../../parts.ts";
import type { SignIns } from "../../sign-ins.ts";

export function own(
  visit: Visit,
  { people, grants, signIns }: { people: People; grants: Grants; signIns: SignIns },
): Content {
  const { person, session } = visit;
  const hours = people.quietHours(person.id);
  const standing = grantsUnder(person, grants, people).map(({ id, description, expiresAt }) => ({
    title: visit.prose(`Reeve doesn't ask before: ${description}`),
    detail: expiresAt !== null && html`Until ${time(visit, expiresAt)}`,
    end: button(visit, "revoke", labelFor("Revoke", `grant ${id}`), { id }, "danger"),
  }));
  const sessions = sessionsFor(visit, signIns).map(
    ({ id, person: holder, browser, created_at }) => ({
      title: `${people.get(holder)?.name}: ${browser}`,
      detail: html`Since ${time(visit, created_at)}`,
      end:
        id === session
          ? badge("good", "This one")
          : button(visit, "end", labelFor("Sign out", browser), { id }, "danger"),
    }),
  );
  const setting = (command: string, label: string, value: string, example: string) =>
    form(visit, "own", { command }, [
      field(label, "value", { value, example }),
      html`<button>${labelFor("Save", label)}</button>`,
    ]);
  return html`<div class="columns">
      ${accountsCard(visit, person, people)}
      ${card("Your time", [setting("timezone", "Time zone", person.timezone, "Europe/Lisbon"), setting("quiet", "Quiet hours", hours ? describeQuietHours(hours) : "", "22:00-07:00")])}
      ${card("Grants", rows(standing, "There are none, so Reeve asks each time."))}
      ${card("Signed in", rows(sessions, ""))}
    </div>`;
}

export function accountsCard(visit: Visit, person: Person, people: People): Content {
  const own = person.id === visit.person.id;
  const list = chatAccounts(people, person).map(({ channel, sender, home }) => ({
    title: titleOf(channel),
    detail: sender,
    end: [
      home && badge("good", "Home chat"),
      button(
        visit,
        "unlink",
        labelFor("Unlink", titleOf(channel)),
        { id: person.id, channel, sender },
        "danger",
      ),
    ],
  }));
  return card(
    own ? "Your accounts" : "Accounts",
    rows(list, "No chat account is paired."),
    own && button(visit, "link", "Link another"),
  );
}

export function chatAccounts(people: People, { id }: Person) {
  return people.identities(id).filter(({ channel }) => !isBuiltIn(channel));
}

/** An owner sees everyone's. */
export function sessionsFor({ person }: Visit, signIns: SignIns) {
  return signIns.sessions().filter((each) => person.role === "owner" || each.person === person.id);
}
