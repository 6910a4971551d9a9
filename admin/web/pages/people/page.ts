/** Who is in, on which accounts, and what they have allowed. A member sees only themselves. */
import { grantsUnder } from "../../../../brain/commands/card-commands.ts";
import type { Desk } from "../../../../brain/commands/desk.ts";
import type { Grants } from "../../../../brain/gate/grants.ts";
import type { Groups } from "../../../../brain/trust/groups.ts";
import type { Household } from "../../../../brain/trust/household.ts";
import { CODE_LIFE, type Pairing } from "../../../../brain/trust/pairing.ts";
import type { People } from "../../../../brain/trust/people.ts";
import { code } from "../../../../core/markdown.ts";
import { ALLOWABLE, type Person, ROLES, type Role } from "../../../../core/person.ts";
import { Problem } from "../../../../core/problem.ts";
import { span } from "../../../../core/words.ts";
import type { Page, Visit } from "../../page.ts";
import type { SignIns } from "../../sign-ins.ts";
import { everyone } from "./everyone.ts";
import { own, sessionsFor } from "./own.ts";
import { someoneElse } from "./person.ts";

const PATH = "/people";

export function peoplePage(parts: {
  people: People;
  household: Household;
  pairing: Pairing;
  groups: Groups;
  grants: Grants;
  signIns: SignIns;
  desk: Desk;
}): Page {
  const { people, household, pairing, grants, signIns, desk } = parts;

  /** The person whom a form names: anyone for an owner, and otherwise only the visitor. */
  function subject({ person, field }: Visit): Person {
    const named = people.get(field("id"));
    if (named && (person.role === "owner" || named.id === person.id)) return named;
    throw new Problem("There is no such person.");
  }

  return {
    path: PATH,
    title: "People",
    view(visit) {
      const manages = visit.person.role === "owner";
      const chosen = manages ? people.get(visit.field("id")) : undefined;
      return chosen && chosen.id !== visit.person.id
        ? someoneElse(visit, chosen, parts)
        : [manages && everyone(visit, parts), own(visit, parts)];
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
        household.setRole(actingOwner(visit), subject(visit), roleIn(visit.field("role"))),
      allow: (visit) =>
        household.allow(actingOwner(visit), subject(visit), ALLOWABLE.filter(visit.field)),
      approver: (visit) =>
        household.appoint(
          actingOwner(visit),
          people.get(visit.field("approver")) ?? subject(visit),
          subject(visit),
        ),
      supervise(visit) {
        const [actor, supervisor] = [actingOwner(visit), people.get(visit.field("supervisor"))];
        if (!supervisor) throw new Problem("There is no such person.");
        return household.supervision.link(actor, subject(visit), supervisor);
      },
      unsupervise: (visit) =>
        household.supervision.unlink(actingOwner(visit), subject(visit), visit.field("supervisor")),
      remove: (visit) => ({ say: household.remove(actingOwner(visit), subject(visit)), go: PATH }),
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
        const session = sessionsFor(visit, signIns).find(
          ({ id }) => id === Number(visit.field("id")),
        );
        if (session) signIns.revoke(visit.person.id, session.id);
        return session ? "Signed that browser out." : "That sign-in has already ended.";
      },
    },
  };
}

function actingOwner({ person }: Visit): string {
  if (person.role === "owner") return person.id;
  throw new Problem("Only an owner can do that.");
}

function roleIn(word: string): Role {
  const role = ROLES.find((each) => each === word);
  if (role) return role;
  throw new Problem("Choose owner, member or guest.");
}
