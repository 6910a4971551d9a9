/** For an owner: the household, invitations and groups. */
import { titleOf } from "../../../../brain/inbox/channels.ts";
import type { Groups } from "../../../../brain/trust/groups.ts";
import type { People } from "../../../../brain/trust/people.ts";
import { type Content, html } from "../../html.ts";
import type { Visit } from "../../page.ts";
import {
  badge,
  button,
  card,
  choice,
  field,
  form,
  hint,
  labelFor,
  link,
  rows,
} from "../../parts.ts";
import { chatAccounts } from "./own.ts";

export const ROLE_CHOICES = [
  ["member", "Member"],
  ["guest", "Guest"],
  ["owner", "Owner"],
] as const;

export function everyone(
  visit: Visit,
  { people, groups }: { people: People; groups: Groups },
): Content {
  const list = people.all().map((person) => ({
    title:
      person.id === visit.person.id
        ? `${person.name} (you)`
        : link(visit.path, { id: person.id }, person.name),
    detail:
      chatAccounts(people, person)
        .map(({ channel }) => titleOf(channel))
        .join(", ") || "No chat account",
    end: [
      person.supervised && badge("warn", "Supervised"),
      badge(person.role === "owner" ? "good" : "plain", titleOf(person.role)),
    ],
  }));
  const inviting = [
    field("Name", "name"),
    choice("Role", "role", ROLE_CHOICES),
    html`<button class="primary">Make a code</button>`,
  ];
  const enabled = groups.enabled().map(({ id, title, channel, reads_shared }) => ({
    title,
    detail: `${titleOf(channel)}${reads_shared ? ", reads shared memory" : ""}`,
    end: [
      button(visit, "group", labelFor(reads_shared ? "Stop sharing" : "Share memory", title), {
        id,
        verb: reads_shared ? "unshare" : "share",
      }),
      button(visit, "group", labelFor("Switch off", title), { id, verb: "off" }, "danger"),
    ],
  }));
  return [
    card("Household", rows(list, "")),
    card("Invite someone", [
      form(visit, "invite", {}, inviting),
      hint(
        "A member has their own memory, files and jobs. A guest can talk and search. An owner can do everything.",
      ),
    ]),
    card(
      "Groups",
      rows(
        enabled,
        "No group is enabled. Add the bot to one and mention it there, and it asks you.",
      ),
    ),
  ];
}
