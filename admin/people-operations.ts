/** The household, for `reeve people`. Each change returns Markdown. */
import { z } from "zod";
import type { Brain } from "../brain/brain.ts";
import type { People } from "../brain/trust/people.ts";
import { code } from "../core/markdown.ts";
import { type Person, ROLES } from "../core/person.ts";
import { Problem } from "../core/problem.ts";
import { shorten } from "../core/words.ts";

const whom = z.object({ name: z.string() });
const whatRole = whom.extend({ role: z.enum(ROLES) });

/** By their name or their id. */
export function personCalled(people: People, name: string): Person {
  const person = people.named(name) ?? people.get(name);
  if (person) return person;
  throw new Problem(
    `Nobody is called ${code(shorten(name, 60))}. \`reeve people\` lists the names.`,
  );
}

export function peopleOperations({ people, household }: Brain["parts"], actor: string) {
  return {
    people: async () =>
      people.all().map(({ id, name, role }) => ({
        id,
        name,
        role,
        channels: [...new Set(people.identities(id).map(({ channel }) => channel))],
        approver: people.approverOf(id)?.name,
      })),

    async setRole(input: unknown) {
      const { name, role } = whatRole.parse(input);
      const person = personCalled(people, name);
      return { id: person.id, role, news: household.setRole(actor, person, role) };
    },

    async removePerson(input: unknown) {
      const person = personCalled(people, whom.parse(input).name);
      return { id: person.id, removed: true, news: household.remove(actor, person) };
    },
  };
}
