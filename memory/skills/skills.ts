/** Skills: a matching description is mentioned in the prompt, and the body is loaded by a tool. */
import { z } from "zod";
import type { Feature, Services } from "../../core/feature.ts";
import { code, paragraphs } from "../../core/markdown.ts";
import type { RunContext } from "../../core/person.ts";
import { defineTool } from "../../core/tool.ts";
import { describeLimit, toolsNamed } from "../../core/tool-limits.ts";
import { shorten } from "../../core/words.ts";
import { skillArchive } from "./archive.ts";
import { skillsCommand } from "./command.ts";
import { matching } from "./matching.ts";
import { proposing } from "./proposals.ts";
import { filesIn, Repertoire, type Skill, textIn } from "./repertoire.ts";

const SET = "skills";
const FILES_NAMED = 30;
/** In tokens. With less, a suggestion and its tools would crowd out the request itself. */
const LEAST_ROOM = 2400;

export function createSkills(services: Services) {
  const repertoire = new Repertoire(services);
  const common = {
    set: SET,
    effect: "read",
    needs: "shared",
    activity: "Reading a skill",
  } as const;

  const list = defineTool({
    ...common,
    name: "skill_list",
    description: "List the skills.",
    arguments: z.object({}),
    async prepare() {
      const skills = repertoire.look().skills.filter(({ unlisted }) => !unlisted);
      const output = skills.map(lineFor).join("\n");
      return { target: SET, card: "List the skills", perform: async () => ({ ok: true, output }) };
    },
  });

  const read = defineTool({
    ...common,
    name: "skill_read",
    description: "Load a skill's instructions, or one of its files.",
    arguments: z.object({ name: z.string().max(100), file: z.string().max(300).optional() }),
    async prepare({ name, file }) {
      const skill = repertoire.need(name);
      const narrows = skill.tools && toolsNamed(skill.tools, services.catalogue()).tools;
      const output = file ? textIn(skill.path, file) : instructionsOf(skill, narrows);
      const receipt = `Used the skill ${code(skill.name)}`;
      return {
        target: `skill ${skill.name}${file ? `/${file}` : ""}`,
        card: `Load the skill ${code(skill.name)}`,
        perform: async () => ({ ok: true, output, narrows, receipt }),
      };
    },
  });

  const feature: Feature = {
    tools: [list, read, proposing({ ...services, repertoire })],
    commands: [skillsCommand({ ...services, repertoire })],
    start: () => void repertoire.look(),
  };

  return {
    feature,
    archivePart: skillArchive(repertoire.root, services.store),
    /** Lines for the prompt, and the sets to open, for what the requester typed. */
    suggest({ abilities }: RunContext, words: string, room: number) {
      if (room < LEAST_ROOM) return { notes: [], sets: [] };
      const skills = abilities.includes("shared") ? matching(repertoire.look().skills, words) : [];
      if (skills.length === 0) return { notes: [], sets: /\bskills?\b/i.test(words) ? [SET] : [] };
      const heading = "If one of these skills fits, call skill_read with its name first:";
      return { notes: [heading, ...skills.map(lineFor)], sets: [SET] };
    },
  };
}

function lineFor({ name, description }: Skill): string {
  return `- ${name}: ${shorten(description, 300)}`;
}

function instructionsOf({ body, path }: Skill, limit: readonly string[] | undefined): string {
  const files = filesIn(path).filter((file) => !/^skill\.md/i.test(file));
  return paragraphs(
    body,
    files.length > 0 && `Its files, for skill_read: ${files.slice(0, FILES_NAMED).join(", ")}`,
    limit && `For the rest of this turn you have ${describeLimit(limit)}.`,
  );
}
