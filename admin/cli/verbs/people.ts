import { Argument } from "commander";
import { titleOf } from "../../../brain/inbox/channels.ts";
import { literal } from "../../../core/markdown.ts";
import { ROLES } from "../../../core/person.ts";
import { operate } from "../reeve.ts";
import { type Cli, listVerb, type Printing, verb } from "./topic.ts";

export function peopleVerbs({ program, open, print }: Cli): void {
  const people = program.command("people").description("list people, change a role, or remove one");

  listVerb(people, "show everyone").action(async (options: Printing) => {
    const everyone = await operate(open, "people");
    const lines = everyone.map(({ name, role, channels, approver }) => {
      const accounts = channels.map(titleOf).join(", ") || "no account";
      return `${literal(name)}, ${role}: ${accounts}${approver ? `; ${literal(approver)} approves` : ""}`;
    });
    const nobody = "Nobody is here yet. `reeve pair` lets the owner in.";
    print(options, { people: everyone }, lines.length > 0 ? lines : [nobody]);
  });

  verb(people, "role <name>", "give someone another role")
    .addArgument(new Argument("<role>").choices(ROLES))
    .action(async (name: string, role: string, options: Printing) => {
      const { news, ...result } = await operate(open, "setRole", { name, role });
      print(options, result, [news]);
    });

  verb(people, "remove <name>", "take someone out; their files stay").action(
    async (name: string, options: Printing) => {
      const { news, ...result } = await operate(open, "removePerson", { name });
      print(options, result, [news]);
    },
  );
}
