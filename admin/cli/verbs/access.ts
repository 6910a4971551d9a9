/** Who may get in, and with what. */
import { InvalidArgumentError, Option } from "commander";
import { CODE_LIFE } from "../../../brain/trust/pairing.ts";
import { openHome } from "../../../core/home.ts";
import { literal } from "../../../core/markdown.ts";
import { ROLES } from "../../../core/person.ts";
import { count, span } from "../../../core/words.ts";
import { LINK_LIFE } from "../../web/sign-ins.ts";
import { operate } from "../reeve.ts";
import { setSecret } from "../secret.ts";
import { type Cli, type Printing, verb } from "./topic.ts";

export function accessVerbs({ program, open, io, print }: Cli): void {
  verb(program, "pair", "print a code that pairs a chat account")
    .addOption(
      new Option("--role <role>", "the new person's role (default: the owner)").choices(ROLES),
    )
    .option("--name <name>", "their name; a known one links one more account", notBlank)
    .action(async ({ json, ...wanted }: Printing) => {
      const invitation = await operate(open, "pair", wanted);
      const { code, role, name } = invitation;
      const whom = [name && literal(name), role === "owner" ? "the owner" : `a ${role}`]
        .filter(Boolean)
        .join(", ");
      const how = `Send it to Reeve in a direct message to pair as ${whom}.`;
      print({ json }, invitation, [code, `${how} It works once, for ${span(CODE_LIFE)}.`]);
    });

  verb(program, "admin", "print a link that signs you in to the admin page")
    .option("--revoke", "sign everyone out instead")
    .action(async (options: Printing & { revoke?: boolean }) => {
      if (options.revoke) {
        const result = await operate(open, "signOut");
        return print(options, result, [`Signed out ${count(result.ended, "browser")}.`]);
      }
      const { url, running } = await operate(open, "signInLink");
      const first = running ? "" : " Reeve isn't running, so run `reeve start` first.";
      print(options, { url }, [literal(url), `It works once, for ${span(LINK_LIFE)}.${first}`]);
    });

  const secret = program.command("secret").description("credentials, kept encrypted");
  verb(secret, "set <name>", "store a secret, read from standard input").action(
    async (name: string, options: Printing) => {
      await setSecret(openHome(process.env), name, io);
      print(options, { name }, [`Stored. Refer to it in config.yaml as "secret:${name}".`]);
    },
  );
}

function notBlank(value: string): string {
  if (value.trim() === "") throw new InvalidArgumentError("It can't be empty.");
  return value.trim();
}
