/** `/projects`. Apart from listing and binding, each form is a call of a tool, and passes the gate. */
import type { Audit } from "../../core/audit.ts";
import type { Answer, Command, Request, Shortcut } from "../../core/command.ts";
import { abilitiesOf } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { listFor } from "./keeping-tools.ts";
import type { Register } from "./register.ts";

const USAGE = `- \`/projects new shop\` makes one, and \`/projects adopt ~/code/shop\` takes one that exists
- \`/projects writable shop\`, and likewise \`read-only\`, \`archive\`, \`restore\` and \`bind\`. \`/projects unbind\`
- \`/projects check shop npm test\` sets its check
- \`/projects work shop Fix the failing test\`, or \`work shop with CODER: …\`
- \`/projects diff 3\`, \`merge 3\` and \`push 3\` go by the task's number`;

const CHANGES: Readonly<Record<string, object>> = {
  writable: { writable: true },
  "read-only": { writable: false },
  archive: { archived: true },
  restore: { archived: false },
};

function split(text: string): [first: string, rest: string] {
  const [, first = "", rest = ""] = /^(\S*)\s*(.*)$/s.exec(text) ?? [];
  return [first.toLowerCase(), rest];
}

function callIn(argument: string): Shortcut | undefined {
  const [verb, all] = split(argument);
  const [project, rest] = split(all);
  const call = (tool: string, given: object) => ({ tool, arguments: { ...given } });
  if (!all) return undefined;
  if (verb === "new") return call("project_add", { name: all, create: true });
  if (verb === "adopt") {
    const [, folder, writable] = /^["“]?(.*?)["”]?((?<!\s)\s+writable)?$/is.exec(all) ?? [];
    return call("project_add", { folder, writable: !!writable });
  }
  if (Object.hasOwn(CHANGES, verb)) return call("project_change", { project, ...CHANGES[verb] });
  if (verb === "check") return call("project_change", { project, check: rest });
  if (verb === "work" && rest) {
    const [, coder, brief = rest] = /^with ([\w-]+):\s*(.+)$/is.exec(rest) ?? [];
    return call("project_work", { project, brief, coder });
  }
  if (!["diff", "merge", "push"].includes(verb) || !/^#?\d{1,15}$/.test(all)) return undefined;
  return call(`project_${verb}`, { task: Number(all.replace("#", "")) });
}

export function projectsCommand(parts: { register: Register; audit: Audit }): Command {
  const { register, audit } = parts;

  /** No tool can do this in a group, where even the owner's turn has none that is private. */
  function bind({ person, address, audience }: Request, name: string | undefined): Answer {
    const abilities = abilitiesOf(person);
    if (!abilities.includes("manage"))
      throw new Problem("Only an owner binds a chat to a project.");
    const asker = { person, abilities, address };
    const project = name === undefined ? undefined : register.find(name, asker).name;
    register.bind(address, project);
    const outcome = project ? "bound" : "unbound";
    audit.record({ actor: person.id, action: "bind project", target: project ?? "", outcome });
    const place = `${audience === "group" ? "That" : "This"} ${address.thread ? "thread" : "chat"}`;
    if (!project) return { markdown: `${place} has no project of its own now.` };
    const seen = audience === "group" ? " Its members can now have its notes recalled there." : "";
    return { markdown: `${place} is now about ${project}.${seen}` };
  }

  return {
    name: "projects",
    summary: "List, add or work on code projects",
    needs: "files",
    run(request) {
      const { person, address, argument } = request;
      const [verb, name] = split(argument);
      if (verb === "bind" || verb === "unbind")
        return bind(request, verb === "bind" ? name : undefined);
      const call = callIn(argument);
      if (call) return call;
      if (argument) throw new Problem(`Write one of these:\n\n${USAGE}`);
      const lines = listFor(register, { person, address, abilities: abilitiesOf(person) });
      return { markdown: lines.join("\n") || `There are no projects.\n\n${USAGE}` };
    },
  };
}
