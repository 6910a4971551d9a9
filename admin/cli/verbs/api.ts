import { code, literal } from "../../../core/markdown.ts";
import { MAX_DAYS, USUAL_DAYS } from "../../api/tokens.ts";
import { operate } from "../reeve.ts";
import { type Cli, listVerb, type Printing, upTo, verb } from "./topic.ts";

const day = (date: string) => date.slice(0, 10);

export function apiVerbs({ program, open, print }: Cli): void {
  const token = program.command("token").description("tokens for the API and the MCP server");

  verb(token, "create <name>", "make a token, and print it once")
    .option("--person <name>", "whose it is (default: the owner)")
    .option("--days <days>", `how long it lasts (default: ${USUAL_DAYS})`, upTo(MAX_DAYS))
    .option("--agent", "a program writes the requests, so treat them as outside content")
    .action(async (name: string, { json, ...wanted }: Printing) => {
      const made = await operate(open, "createToken", { name, ...wanted });
      const how = `Copy it now: it isn't shown again. It acts as ${literal(made.person)} until ${day(made.expiresAt)}, at \`/v1\` on the admin port, with the model \`reeve\`.`;
      print({ json }, made, [made.token, how]);
    });

  listVerb(token, "show the tokens").action(async (options: Printing) => {
    const tokens = await operate(open, "tokens");
    const lines = tokens.map(({ name, person, agent, expired, expiresAt, usedAt }) => {
      const life = `${expired ? "expired" : "expires"} ${day(expiresAt)}`;
      const use = usedAt ? `last used ${day(usedAt)}` : "never used";
      return `${code(name)}, ${literal(person)}'s${agent ? ", for an agent" : ""}: ${life}, ${use}`;
    });
    const none = "There are none, so the API is off. `reeve token create NAME` makes one.";
    print(options, { tokens }, lines.length > 0 ? lines : [none]);
  });

  verb(token, "revoke <name>", "end a token, and stop what it began")
    .option("--person <name>", "whose it is, if several have that name")
    .action(async (name: string, { json, ...whose }: Printing) => {
      const result = await operate(open, "revokeToken", { name, ...whose });
      print({ json }, result, [`Revoked ${code(result.name)}.`]);
    });
}
