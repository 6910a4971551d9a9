/** Changes to who is in the household, for the chat, the admin page and the CLI. Each returns Markdown. */
import type { Audit } from "../../core/audit.ts";
import { literal } from "../../core/markdown.ts";
import type { ALLOWABLE, Person, Role } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import type { Store } from "../../core/store.ts";
import { titleOf } from "../inbox/channels.ts";
import type { Reach } from "../outbox/reach.ts";
import type { Conversations } from "../run/conversations.ts";
import type { People } from "./people.ts";
import { Supervision } from "./supervision.ts";

export class Household {
  readonly supervision: Supervision;

  constructor(
    private readonly parts: {
      store: Store;
      audit: Audit;
      people: People;
      reach: Reach;
      conversations: Conversations;
    },
  ) {
    this.supervision = new Supervision(parts);
  }

  remove(actor: string, person: Person): string {
    if (person.role === "owner")
      throw new Problem(
        "An owner can't be removed. Give them another role first, on the admin page or with `reeve people role`.",
      );
    return this.#recorded(actor, "remove", person, person.role, () => {
      const heirs = this.#passOnWards(actor, person);
      this.parts.people.remove(person);
      return `Removed ${literal(person.name)}, and ended their work, cards and grants. Their files stay on my machine.${heirs}`;
    });
  }

  setRole(actor: string, person: Person, role: Role): string {
    const { people } = this.parts;
    const news = `${literal(person.name)} is now ${role === "owner" ? "an" : "a"} ${role}.`;
    if (role === person.role) return news;
    if (person.role === "owner" && people.owners().length === 1)
      throw new Problem("That is the only owner. Make someone else an owner first.");
    return this.#recorded(actor, "role", person, role, () => {
      people.setRole(person, role);
      return news + (role === "guest" ? this.#passOnWards(actor, person) : "");
    });
  }

  allow(actor: string, member: Person, allowed: readonly (typeof ALLOWABLE)[number][]): string {
    if (member.role !== "member") throw new Problem("That can be allowed only to a member.");
    return this.#recorded(actor, "allow", member, allowed.join(" "), () => {
      this.parts.people.setAllowed(member, allowed);
      return `Beyond what any member may, ${literal(member.name)} may now use: ${allowed.join(", ") || "nothing"}.`;
    });
  }

  appoint(actor: string, approver: Person, ward: Person): string {
    const { people, reach } = this.parts;
    if (ward.role !== "member")
      throw new Problem(`Only a member has an approver, and ${literal(ward.name)} is not one.`);
    if (approver.role === "guest") throw new Problem("A guest can't approve for anyone.");
    const own = approver.id === ward.id;
    const markdown = own
      ? "You approve your own actions from now on."
      : `${literal(approver.name)} approves your actions from now on, and sees each one that needs approval.`;
    return this.#recorded(actor, "approver", ward, approver.id, () => {
      reach.notify(ward.id, { kind: "notice", markdown });
      people.setApprover(ward.id, own ? undefined : approver.id);
      return `${literal(approver.name)} now approves ${own ? "their own" : `${literal(ward.name)}'s`} actions.`;
    });
  }

  unlink(actor: string, person: Person, channel: string, sender: string): string {
    const { people } = this.parts;
    const identity = people
      .identities(person.id)
      .find((each) => each.channel === channel && each.sender === sender);
    if (!identity) throw new Problem("That account isn't linked.");
    return this.#recorded(actor, "unlink", person, channel, () => {
      people.unlink(person, identity);
      return `Unlinked that ${titleOf(channel)} account. It is a stranger's from now on.`;
    });
  }

  /** Nobody is left to approve for themselves because their approver has gone. */
  #passOnWards(actor: string, leaver: Person): string {
    const { people } = this.parts;
    const heir = people.get(actor) ?? (people.owners()[0] as Person);
    const who = heir.id === actor ? "You now approve" : `${literal(heir.name)} now approves`;
    const wards = people.wardsOf(leaver.id);
    for (const ward of wards) this.appoint(actor, heir, ward);
    return wards.map(({ name }) => ` ${who} for ${literal(name)}.`).join("");
  }

  #recorded(
    actor: string,
    action: string,
    { id }: Person,
    outcome: string,
    change: () => string,
  ): string {
    const { store, audit } = this.parts;
    return store.transaction(() => {
      const news = change();
      audit.record({ actor, action, target: id, outcome });
      return news;
    });
  }
}
