/** Who is in, on which accounts, and what they have allowed. A member sees only themselves. */
import { grantsUnder } from "../../../brain/commands/card-commands.ts";
import type { Desk } from "../../../brain/commands/desk.ts";
import type { Grants } from "../../../brain/gate/grants.ts";
import { titleOf } from "../../../brain/inbox/channels.ts";
import type { Groups } from "../../../brain/trust/groups.ts";
import type { Household } from "../../../brain/trust/household.ts";
import { CODE_LIFE, type Pairing } from "../../../brain/trust/pairing.ts";
import type { People } from "../../../brain/trust/people.ts";
import { describeQuietHours } from "../../../brain/trust/quiet-hours.ts";
import { isBuiltIn } from "../../../core/channel.ts";
import { code } from "../../../core/markdown.ts";
import { ALLOWABLE, type Person, ROLES, type Role } from "../../../core/person.ts";
import { Problem } from "../../../core/problem.ts";
import { span } from "../../../core/words.ts";
import { type Content, html } from "../html.ts";
import type { Page, Visit } from "../page.ts";
import {
  badge,
  button,
  card,
  choice,
  field,
  form,
  hint,
  inTwoSteps,
  labelFor,
  link,
  rows,
  tick,
  time,
} from "../parts.ts";
import type { SignIns } from "../sign-ins.ts";
import { supervisors } from "./supervisors.ts";

const PATH = "/people";
const ROLE_CHOICES = [
  ["member", "Member"],
  ["guest", "Guest"],
  ["owner", "Owner"],
] as const;

const LEAVES = {
  shell: "The sandboxed shell, and registered commands",
  mcp: "MCP servers",
  profile: "The owner's signed-in browser",
  desktop: "This machine's desktop",
};

export function peoplePage(parts: {
  people: People;
  household: Household;
  pairing: Pairing;
  groups: Groups;
  grants: Grants;
  signIns: SignIns;
  desk: Desk;
}): Page {
  const { people, household, pairing, groups, grants, signIns, desk } = parts;
  const accountsOf = ({ id }: Person) =>
    people.identities(id).filter(({ channel }) => !isBuiltIn(channel));
  const sessionsFor = ({ person }: Visit) =>
    signIns.sessions().filter((each) => person.role === "owner" || each.person === person.id);

  /** The person whom a form names: anyone for an owner, and otherwise only the visitor. */
  function subject({ person, field }: Visit): Person {
    const named = people.get(field("id"));
    if (named && (person.role === "owner" || named.id === person.id)) return named;
    throw new Problem("There is no such person.");
  }

  function accounts(visit: Visit, person: Person): Content {
    const own = person.id === visit.person.id;
    const list = accountsOf(person).map(({ channel, sender, home }) => ({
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

  function other(visit: Visit, person: Person): Content {
    const { id, name, role } = person;
    const approvers = people.all().filter((each) => each.role !== "guest");
    const options = approvers.map(
      (each) => [each.id, each.id === id ? "They do themselves" : each.name] as const,
    );
    return [
      html`<p>${link(PATH, {}, "← Everyone")}</p>`,
      card(name, [
        form(visit, "role", { id }, [
          choice("Role", "role", ROLE_CHOICES, role),
          html`<button>Change role</button>`,
        ]),
        role === "member" &&
          form(visit, "approver", { id }, [
            choice(
              "Who approves their actions",
              "approver",
              options,
              people.approverOf(id)?.id ?? id,
            ),
            html`<button>Change approver</button>`,
          ]),
      ]),
      role === "member" &&
        card(
          "May also use",
          form(
            visit,
            "allow",
            { id },
            [
              ALLOWABLE.map((ability) =>
                tick(LEAVES[ability], ability, person.allowed?.includes(ability)),
              ),
              html`<button>Save</button>`,
            ],
            "stack",
          ),
        ),
      role !== "owner" && supervisors(visit, person, parts),
      accounts(visit, person),
      role !== "owner" &&
        card(
          "Remove",
          inTwoSteps(
            `Remove ${name}`,
            "Their work, jobs, cards and grants end at once. Their files stay on this machine.",
            button(visit, "remove", `Yes, remove ${name}`, { id }, "danger"),
          ),
        ),
    ];
  }

  function everyone(visit: Visit): Content {
    const list = people.all().map((person) => ({
      title:
        person.id === visit.person.id
          ? `${person.name} (you)`
          : link(PATH, { id: person.id }, person.name),
      detail:
        accountsOf(person)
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

  function own(visit: Visit): Content {
    const { person, session } = visit;
    const hours = people.quietHours(person.id);
    const standing = grantsUnder(person, grants, people).map(({ id, description, expiresAt }) => ({
      title: visit.prose(`Reeve doesn't ask before: ${description}`),
      detail: expiresAt !== null && html`Until ${time(visit, expiresAt)}`,
      end: button(visit, "revoke", labelFor("Revoke", `grant ${id}`), { id }, "danger"),
    }));
    const sessions = sessionsFor(visit).map(({ id, person: holder, browser, created_at }) => ({
      title: `${people.get(holder)?.name}: ${browser}`,
      detail: html`Since ${time(visit, created_at)}`,
      end:
        id === session
          ? badge("good", "This one")
          : button(visit, "end", labelFor("Sign out", browser), { id }, "danger"),
    }));
    const setting = (command: string, label: string, value: string, example: string) =>
      form(visit, "own", { command }, [
        field(label, "value", { value, example }),
        html`<button>${labelFor("Save", label)}</button>`,
      ]);
    return html`<div class="columns">
      ${accounts(visit, person)}
      ${card("Your time", [setting("timezone", "Time zone", person.timezone, "Europe/Lisbon"), setting("quiet", "Quiet hours", hours ? describeQuietHours(hours) : "", "22:00-07:00")])}
      ${card("Grants", rows(standing, "There are none, so Reeve asks each time."))}
      ${card("Signed in", rows(sessions, ""))}
    </div>`;
  }

  return {
    path: PATH,
    title: "People",
    view(visit) {
      const manages = visit.person.role === "owner";
      const chosen = manages ? people.get(visit.field("id")) : undefined;
      return chosen && chosen.id !== visit.person.id
        ? other(visit, chosen)
        : [manages && everyone(visit), own(visit)];
    },
    actions: {
      invite({ person, field }) {
        const name = field("name").trim() || undefined;
        const role = roleIn(field("role"));
        if (role !== "owner" || person.role !== "owner")
          return desk.run(person, "invite", `${role} ${name ?? ""}`);
        if (!name || people.named(name))
          throw new Problem("A new owner needs a name that nobody here has.");
        return `Have them send ${code(pairing.invite(person.id, { role, name }).code)} to the bot within ${span(CODE_LIFE)}. It makes them an owner.`;
      },
      link: ({ person }) => desk.run(person, "link", ""),
      own: ({ person, field }) =>
        field("command") === "quiet"
          ? desk.run(person, "quiet", field("value") || "off")
          : desk.run(person, "timezone", field("value")),
      group: ({ person, field }) => desk.run(person, "groups", `${field("verb")} ${field("id")}`),
      role: (visit) =>
        household.setRole(ownerOf(visit), subject(visit), roleIn(visit.field("role"))),
      allow: (visit) =>
        household.allow(ownerOf(visit), subject(visit), ALLOWABLE.filter(visit.field)),
      approver: (visit) =>
        household.appoint(
          ownerOf(visit),
          people.get(visit.field("approver")) ?? subject(visit),
          subject(visit),
        ),
      supervise(visit) {
        const [actor, supervisor] = [ownerOf(visit), people.get(visit.field("supervisor"))];
        if (!supervisor) throw new Problem("There is no such person.");
        return household.supervision.link(actor, subject(visit), supervisor);
      },
      unsupervise: (visit) =>
        household.supervision.unlink(ownerOf(visit), subject(visit), visit.field("supervisor")),
      remove: (visit) => ({ say: household.remove(ownerOf(visit), subject(visit)), go: PATH }),
      unlink: (visit) =>
        household.unlink(
          visit.person.id,
          subject(visit),
          visit.field("channel"),
          visit.field("sender"),
        ),
      revoke({ person, field }) {
        const grant = grantsUnder(person, grants, people).find(
          ({ id }) => id === Number(field("id")),
        );
        if (grant) grants.revoke(person.id, grant);
        return grant ? "Revoked." : "That grant has already ended.";
      },
      end(visit) {
        const session = sessionsFor(visit).find(({ id }) => id === Number(visit.field("id")));
        if (session) signIns.revoke(visit.person.id, session.id);
        return session ? "Signed that browser out." : "That sign-in has already ended.";
      },
    },
  };
}

function ownerOf({ person }: Visit): string {
  if (person.role === "owner") return person.id;
  throw new Problem("Only an owner can do that.");
}

function roleIn(word: string): Role {
  const role = ROLES.find((each) => each === word);
  if (role) return role;
  throw new Problem("Choose owner, member or guest.");
}
