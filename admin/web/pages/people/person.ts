/** For an owner: one other person's role, leave, supervisors and accounts. */
import type { Household } from "../../../../brain/trust/household.ts";
import type { People } from "../../../../brain/trust/people.ts";
import { ALLOWABLE, type Person } from "../../../../core/person.ts";
import { type Content, html } from "../../html.ts";
import type { Visit } from "../../page.ts";
import { button, card, choice, form, inTwoSteps, link, tick } from "../../parts.ts";
import { ROLE_CHOICES } from "./everyone.ts";
import { accountsCard } from "./own.ts";
import { supervisors } from "./supervisors.ts";

const LEAVES = {
  shell: "The sandboxed shell, and registered commands",
  mcp: "MCP servers",
  profile: "The owner's signed-in browser",
  desktop: "This machine's desktop",
};

export function someoneElse(
  visit: Visit,
  person: Person,
  parts: { people: People; household: Household },
): Content {
  const { people } = parts;
  const { id, name, role } = person;
  const approvers = people.all().filter((each) => each.role !== "guest");
  const options = approvers.map(
    (each) => [each.id, each.id === id ? "They do themselves" : each.name] as const,
  );
  return [
    html`<p>${link(visit.path, {}, "← Everyone")}</p>`,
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
    accountsCard(visit, person, people),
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
