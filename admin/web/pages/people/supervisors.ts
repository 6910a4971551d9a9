/** The card under People on which an owner links someone to a supervisor. */
import type { Household } from "../../../../brain/trust/household.ts";
import type { People } from "../../../../brain/trust/people.ts";
import type { Person } from "../../../../core/person.ts";
import { type Content, html } from "../../html.ts";
import type { Visit } from "../../page.ts";
import { button, card, choice, form, hint, labelFor, rows } from "../../parts.ts";

export function supervisors(
  visit: Visit,
  { id, name }: Person,
  { people, household }: { people: People; household: Household },
): Content {
  const linked = household.supervision
    .over(id)
    .flatMap((link) => people.get(link.supervisor) ?? []);
  const list = linked.map((each) => ({
    title: each.name,
    end: button(
      visit,
      "unsupervise",
      labelFor("End", `the link to ${each.name}`),
      { id, supervisor: each.id },
      "danger",
    ),
  }));
  const options = people
    .all()
    .filter((each) => each.role !== "guest" && each.id !== id && !each.supervised)
    .filter((each) => !linked.some((other) => other.id === each.id))
    .map((each) => [each.id, each.name] as const);
  return card("Supervisors", [
    rows(list, `Nobody supervises ${name}.`),
    options.length > 0 &&
      form(visit, "supervise", { id }, [
        choice("Supervisor", "supervisor", options),
        html`<button>Link, and tell ${name}</button>`,
      ]),
    hint(
      `Each night at 04:00, Reeve reviews what ${name} has said since the link was made, and tells a supervisor of distress, pressure from others, and risks to safety or money. ${name} is told at once, and can have no private conversation.`,
    ),
  ]);
}
