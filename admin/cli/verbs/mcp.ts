import { code, literal } from "../../../core/markdown.ts";
import type { Definition } from "../../../core/mcp/pins.ts";
import { type ServerState, summaryOf, textOf } from "../../../core/mcp/servers.ts";
import { count } from "../../../core/words.ts";
import { operate } from "../reeve.ts";
import { type Cli, listVerb, type Printing, verb } from "./topic.ts";

export function mcpVerbs({ program, open, print }: Cli): void {
  const mcp = program.command("mcp").description("review the tools of MCP servers, and allow them");

  listVerb(mcp, "show each server as it was last seen").action(async (options: Printing) => {
    const servers = await operate(open, "mcpServers");
    const lines = servers.map(({ name, tools }) => `${name}: ${summaryOf(tools)}`);
    const none = "There are none. Add one under `mcp` in config.yaml, or on the admin page.";
    print(options, { servers }, lines.length > 0 ? lines : [none]);
  });

  verb(mcp, "review <name>", "connect, and show the tools that wait for consent").action(
    async (name: string, options: Printing) => {
      const server = await operate(open, "mcpReview", { name });
      print(options, server, review(server));
    },
  );

  verb(mcp, "allow <name> <code> [tools...]", "consent to what the review showed").action(
    async (name: string, code: string, tools: string[], options: Printing) => {
      const result = await operate(open, "mcpAllow", { name, code, tools });
      print(options, result, [`Allowed ${count(result.allowed, "tool")}.`]);
    },
  );

  verb(mcp, "withdraw <name> [tools...]", "take consent back").action(
    async (name: string, tools: string[], options: Printing) => {
      const result = await operate(open, "mcpWithdraw", { name, tools });
      print(options, result, [`Withdrew ${count(result.withdrawn, "tool")}.`]);
    },
  );
}

/** The bar tells a server's words from Reeve's. */
function quoted(definition: Definition): string[] {
  return textOf(definition)
    .split("\n")
    .map((line) => `│ ${line.replace(/\S.*/s, literal)}`);
}

function review({ name, tools, code: seal }: ServerState): string[] {
  const lines = tools.flatMap(({ definition, state, before, readOnly }) => [
    `${code(definition.name)}: ${state}${readOnly ? ", read-only" : ""}`,
    ...(state === "allowed" ? [] : quoted(definition)),
    ...(before ? ["You had allowed:", ...quoted(before)] : []),
  ]);
  if (tools.every(({ state }) => state === "allowed")) return [...lines, "Nothing waits for you."];
  const command = code(`reeve mcp allow ${name} ${seal}`);
  return [
    ...lines,
    `The model will take these words as advice. To allow them, run ${command}. Add names to allow only those.`,
  ];
}
