/** Tokens, for `reeve token`. */
import { z } from "zod";
import type { People } from "../../brain/trust/people.ts";
import { code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { shorten } from "../../core/words.ts";
import { personCalled } from "../people-operations.ts";
import type { Token, Tokens } from "./tokens.ts";

const which = z.object({ name: z.string(), person: z.string().optional() });
const wishes = which.extend({ days: z.number().optional(), agent: z.boolean().optional() });

export function tokenOperations(tokens: Tokens, people: People, actor: string) {
  function personFor(name: string | undefined) {
    if (name === undefined) return people.owner();
    return personCalled(people, name);
  }

  const date = (at: number) => new Date(at).toISOString();
  const shown = (token: Token) => ({
    name: token.name,
    person: people.get(token.person)?.name ?? token.person,
    agent: token.agent === 1,
    createdAt: date(token.created_at),
    expiresAt: date(token.expires_at),
    expired: tokens.isExpired(token),
    usedAt: token.used_at === null ? null : date(token.used_at),
  });

  return {
    tokens: async () => tokens.all().map(shown),

    async createToken(input: unknown) {
      const { person, ...wanted } = wishes.parse(input);
      const made = tokens.create(actor, personFor(person), wanted);
      return { token: made.secret, ...shown(made) };
    },

    async revokeToken(input: unknown) {
      const { name, person } = which.parse(input);
      const [token, other] = (person === undefined ? people.all() : [personFor(person)]).flatMap(
        (each) => tokens.named(each, name) ?? [],
      );
      const called = `called ${code(shorten(name, 60))}`;
      if (!token)
        throw new Problem(`There is no token ${called}. \`reeve token list\` shows them.`);
      if (other) throw new Problem(`Several people have a token ${called}. Add \`--person NAME\`.`);
      tokens.revoke(actor, token);
      return { ...shown(token), revoked: true };
    },
  };
}
