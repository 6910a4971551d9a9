/** `/invite` and `/people`: the owner decides who is in, and who approves for whom. */
import type { Answer, Command } from "../../core/command.ts";
import { code, literal } from "../../core/markdown.ts";
import type { Person } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { shorten, span } from "../../core/words.ts";
import { titleOf } from "../inbox/channels.ts";
import type { Household } from "../trust/household.ts";
import { CODE_LIFE, type Pairing } from "../trust/pairing.ts";
import type { People } from "../trust/people.ts";

const ROLE =
  /(?<!\s)\s+(?:as\s+(?:an?\s+)?)?(owner|member|guest)$|^(?:as\s+)?(?:an?\s+)?(owner|member|guest)(?:\s+(?:called\s+|named\s+)?|$)/i;
const USAGE = [
  "`/invite member NAME` or `/invite guest NAME` lets someone in.",
  "`/people remove NAME` takes them out.",
  "`/people approver NAME for MEMBER` has one person approve another's actions. Name the member twice to end that.",
].join("\n");

export function householdCommands(parts: {
  people: People;
  pairing: Pairing;
  household: Household;
}): Command[] {
  const { people, pairing, household } = parts;

  function named(name: string): Person {
    const person = people.named(name);
    if (person) return person;
    throw new Problem(
      `Nobody is called ${code(shorten(name, 60))}. Send /people to see the names.`,
    );
  }

  function list(): Answer {
    const lines = people.all().map(({ id, name, role }) => {
      const channels = new Set(people.identities(id).map(({ channel }) => titleOf(channel)));
      const approver = people.approverOf(id);
      const approval = approver ? `; ${literal(approver.name)} approves` : "";
      return `- **${literal(name)}**, ${role}: ${[...channels].join(", ")}${approval}`;
    });
    return { markdown: `${lines.join("\n")}\n\n${USAGE}` };
  }

  const invite: Command = {
    name: "invite",
    summary: "Let in a member or a guest",
    needs: "manage",
    run({ person, argument }) {
      const [words = "", after, before] = ROLE.exec(argument) ?? [];
      const role = (after ?? before ?? "member").toLowerCase();
      if (role !== "member" && role !== "guest") {
        throw new Problem("An owner is made only on my machine, with `reeve pair --role owner`.");
      }
      const name = argument.replace(words, "").trim() || undefined;
      // The code would be a way into that person's conversations, which are not the owner's to read.
      const known = name && people.named(name);
      if (known)
        throw new Problem(
          `${literal(known.name)} is already here, and can add an account with /link.`,
        );
      const invitation = pairing.invite(person.id, { role, name });
      return {
        markdown:
          `Have ${name ? literal(name) : "them"} send me ${code(invitation.code)} in a direct message or a mail, ` +
          `within ${span(CODE_LIFE)}. It lets one account in as a ${role}.`,
      };
    },
  };

  const everyone: Command = {
    name: "people",
    summary: "List or remove people, or name an approver",
    needs: "manage",
    run({ person, argument }) {
      if (!argument) return list();
      const words = shorten(argument, 200).replace(/\s+/g, " ");
      const [, leaver] = /^remove (.+)$/i.exec(words) ?? [];
      if (leaver) return { markdown: household.remove(person.id, named(leaver)) };
      const [, approver, ward] = /^approver (.+) for (.+)$/i.exec(words) ?? [];
      if (!approver || !ward) throw new Problem(USAGE);
      const chosen = approver.toLowerCase() === "me" ? person : named(approver);
      return { markdown: household.appoint(person.id, chosen, named(ward)) };
    },
  };

  return [invite, everyone];
}
