/** The tools that list, add and change projects. None of them can widen the fence. */
import { basename } from "node:path";
import { z } from "zod";
import type { Address } from "../../core/channel.ts";
import { isOutside } from "../../core/label.ts";
import { code } from "../../core/markdown.ts";
import type { RunContext } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { defineTool, failure, type Success, type Tool } from "../../core/tool.ts";
import type { Reader, Workbench } from "../../core/workbench.ts";
import { orGitsWords } from "./assignment.ts";
import { LESSON_LENGTH, type Notes } from "./notes.ts";
import { nameFrom, type Project, type Register } from "./register.ts";

const MAX_PROJECTS = 100;
const project = z.string().optional();
const check = z.string().trim().max(1000).optional().describe("Its test command");

export function describe({ name, path, writable, checked_by, archived }: Project): string {
  const state = archived ? "archived" : writable ? "writable" : "read-only";
  return `**${name}**, ${state}, in ${code(path)}${checked_by ? `, checked by ${code(checked_by)}` : ""}`;
}

export function listFor(register: Register, asker: Reader & Pick<RunContext, "address">): string[] {
  const bound = register.boundAt(asker.address)?.name;
  return [
    ...register
      .seenBy(asker)
      .map(
        (each) => `- ${describe(each)}${each.name === bound ? ". This chat is bound to it" : ""}`,
      ),
    ...register
      .unmerged(asker.person.id)
      .map(({ task, project }) => `- Task #${task} in ${project} has changes that aren't merged`),
  ];
}

export function keepingTools(parts: {
  register: Register;
  notes: Notes;
  bench: Workbench;
}): Tool[] {
  const { register, notes, bench } = parts;
  const common = { set: "projects", needs: "manage", activity: "Seeing to a project" } as const;

  const list = defineTool({
    ...common,
    needs: "files",
    name: "project_list",
    description: "List the projects, and the work on them that waits to be merged.",
    arguments: z.object({}),
    effect: "read",
    prepare: async (_none, { context }) => ({
      target: "projects",
      card: "List the projects",
      async perform() {
        return { ok: true, output: listFor(register, context).join("\n") || "There are none." };
      },
    }),
  });

  const add = defineTool({
    ...common,
    name: "project_add",
    description: "Adopt a folder as a project, or with `create` make a new git repository.",
    arguments: z.object({
      name: z.string().optional(),
      folder: z.string().optional(),
      create: z.boolean().optional(),
      writable: z.boolean().optional(),
      check,
    }),
    // What it stores is later read as trusted, and its check is run, so a person sees it first.
    effect: "send",
    deeds: ["saved"],
    async prepare({ folder, create = !folder, writable = create, ...given }, call) {
      const name = nameFrom(given.name || basename(folder ?? ""));
      if (!name || name.length > 40)
        throw new Problem("Give the project a name of up to 40 letters and digits.");
      const use = writable || create ? "write" : "read";
      const ground = bench.ground(folder || `projects/${name}`, use, call.context);
      const { path, holds } = ground;
      if (holds === "nothing" && !create) throw new Problem("There is no folder at that path.");
      const all = register.all();
      const twin = all.find((each) => each.path === path);
      if (twin && !(twin.archived && twin.name === name))
        throw new Problem(`That folder is the project ${twin.name} already.`);
      if (all.some((each) => each.name === name && !each.archived))
        throw new Problem(`There is a project called ${name} already. Choose another name.`);
      if (all.length >= MAX_PROJECTS) throw new Problem(`There can be ${MAX_PROJECTS} projects.`);
      const begins = create && holds !== "repository";
      if (begins) await bench.ready();
      const added = {
        name,
        path,
        writable: +writable,
        checked_by: given.check || null,
        archived: 0,
      };
      async function perform(): Promise<Success> {
        if (begins) await bench.create(ground, call.signal);
        register.put(added);
        return {
          ok: true,
          output: `${name} is a project now.`,
          receipt: `Added ${describe(added)}`,
        };
      }
      return {
        target: path,
        card: `**${begins ? "Make a git repository for" : "Adopt"} this project?**\n\n${describe(added)}`,
        perform: () => orGitsWords(perform()),
      };
    },
  });

  const change = defineTool({
    ...common,
    name: "project_change",
    description: "Archive a project, make it writable, set its check, or bind this chat to it.",
    arguments: z.object({
      project,
      archived: z.boolean().optional(),
      writable: z.boolean().optional(),
      check,
      bound: z.boolean().optional(),
    }),
    effect: "write",
    deeds: ["saved"],
    async prepare({ project: name, archived, writable, check, bound }, { context, label }) {
      const before = register.find(name, context, true);
      const after = {
        ...before,
        archived: Number(archived ?? before.archived),
        writable: Number(writable ?? before.writable),
        checked_by: check === undefined ? before.checked_by : check || null,
      };
      const widens = after.writable > before.writable;
      if (widens) register.ground(after, context, "write");
      if (bound && after.archived) throw new Problem("That project is archived. Restore it first.");
      const binding = bound === undefined ? "" : `. This chat is ${bound ? "" : "not "}bound to it`;
      return {
        target: before.name,
        // A check is later read as trusted, so a person has to see one that came from outside.
        effect: widens || (check && isOutside(label)) ? "send" : "write",
        card: `**Change the project to this?**\n\n${describe(after)}${binding}`,
        commit() {
          const its = register.boundAt(context.address)?.name;
          // To say that the chat is not about this project leaves it bound to any other.
          const rebinds = bound || (bound === false && its === after.name);
          const undo = JSON.stringify([before, after, ...(rebinds ? [context.address, its] : [])]);
          register.put(after);
          if (rebinds) register.bind(context.address, bound ? after.name : undefined);
          return {
            ok: true,
            output: "Changed.",
            receipt: `Now ${describe(after)}${binding}`,
            undo,
          };
        },
      };
    },
    undo(token) {
      const [before, after, chat, its] = JSON.parse(token) as [Project, Project, Address?, string?];
      if (JSON.stringify(register.get(after.name)) !== JSON.stringify(after))
        throw new Problem("That project has changed since, so I left it as it is.");
      register.put(before);
      if (chat) register.bind(chat, its);
      return `The project is as it was: ${describe(before)}`;
    },
  });

  const lesson = defineTool({
    ...common,
    needs: "shell",
    name: "project_lesson",
    description: "Propose a lesson learned for a project's notes.",
    arguments: z.object({ project, text: z.string().trim().min(1).max(LESSON_LENGTH) }),
    effect: "self",
    async prepare({ project: name, text }, { context, label }) {
      if (context.private) throw new Problem("Nothing of a private conversation is kept.");
      const found = register.find(name, context);
      return {
        target: found.name,
        card: `Propose a lesson for ${found.name}?`,
        commit() {
          const whyNot = notes.propose(found, text, label, context.person);
          const receipt = `Proposed a lesson for ${found.name}`;
          return whyNot ? failure(whyNot) : { ok: true, output: "A card now asks.", receipt };
        },
      };
    },
  });

  return [list, add, change, lesson];
}
