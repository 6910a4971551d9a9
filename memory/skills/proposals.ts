/** A skill is trusted by every run that loads it, so a new one exists only once an owner has read it. */
import { join } from "node:path";
import { stringify } from "yaml";
import { z } from "zod";
import { DAY } from "../../core/clock.ts";
import type { Asker, Card, Ending } from "../../core/decision.ts";
import { explain, fingerprint, makeFolder, readBytes, writeAtomically } from "../../core/disk.ts";
import type { Services } from "../../core/feature.ts";
import type { Source } from "../../core/label.ts";
import { block, code, literal, paragraphs } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { defineTool, failure, type Tool } from "../../core/tool.ts";
import { toolsNamed } from "../../core/tool-limits.ts";
import { nameSources } from "../memories/views.ts";
import type { Repertoire } from "./repertoire.ts";
import { readSkill, SKILL_FILE, skillName } from "./skill.ts";

interface Proposal {
  readonly name: string;
  /** The whole `SKILL.md`. */
  readonly text: string;
  readonly by: string;
  /** What had been read when it was written. */
  readonly sources: readonly Source[];
  /** The fingerprint of the file that it would replace. */
  readonly replaces?: string;
}

export function proposing(
  parts: Pick<Services, "decisions" | "people" | "notify" | "catalogue"> & {
    repertoire: Repertoire;
  },
): Tool {
  const { decisions, people, notify, catalogue, repertoire } = parts;
  const existing = (name: string) => repertoire.look().skills.find((skill) => skill.name === name);
  const folderFor = (name: string) => join(repertoire.root, existing(name)?.folder ?? name);
  const bytesOf = (name: string) => readBytes(join(folderFor(name), SKILL_FILE));

  const ask: Asker<Proposal> = decisions.define("skill", (proposal: Proposal, ending) => {
    if (ending.state !== "answered") return;
    if (ending.choice === "add" && !add(proposal, ending)) return;
    const fate = ending.choice === "add" ? "added" : "turned down";
    const markdown = `${literal(ending.by.name)} ${fate} your skill ${code(proposal.name)}.`;
    if (ending.by.id !== proposal.by && people.get(proposal.by)) notify(proposal.by, { markdown });
  });

  function offer(proposal: Proposal, to?: Card["to"], preface?: string): void {
    const { name, text, by, sources } = proposal;
    const earlier = bytesOf(name);
    const proposer = people.get(by);
    ask({
      people: to ? [by] : people.owners().map(({ id }) => id),
      to,
      life: 7 * DAY,
      markdown: paragraphs(
        preface,
        `**${earlier || existing(name) ? "Replace" : "Add"} the skill** ${code(name)}?`,
        proposer?.role !== "owner" && `${literal(proposer?.name ?? "Someone")} proposes it.`,
        block(text.trim()),
        sources.length > 0 && `⚠️ It was written after reading ${nameSources({ sources })}.`,
        "I'll follow it for everyone in the household, as if you had written it.",
      ),
      gist: "whether to add a skill",
      choices: [
        { id: "add", label: "Approve", outcome: "Approved" },
        { id: "discard", label: "Discard", outcome: "Discarded" },
      ],
      data: { ...proposal, replaces: fingerprint(earlier) },
    });
  }

  /** Written before the press is stored. After a crash the press comes again, and finds it done. */
  function add(proposal: Proposal, { by, at }: Extract<Ending, { by: unknown }>): boolean {
    if (by.role !== "owner") throw new Problem("Only an owner can approve a skill.");
    const bytes = Buffer.from(proposal.text);
    try {
      const now = fingerprint(bytesOf(proposal.name));
      if (now !== proposal.replaces && now !== fingerprint(bytes)) {
        const to = by.id === proposal.by ? at : undefined;
        offer(proposal, to, "That skill has changed meanwhile, so I'm asking again.");
        return false;
      }
      const folder = folderFor(proposal.name);
      makeFolder(folder, 0o700);
      writeAtomically(join(folder, SKILL_FILE), bytes);
      return true;
    } catch (error) {
      throw new Problem(`I couldn't write the skill. ${explain(error)}`);
    }
  }

  /** Small models repeat a call, and the owner should get one card. */
  let latest = "";

  return defineTool({
    name: "skill_propose",
    set: "skills",
    description:
      "Turn a way of working into a skill. description: when to use it. tools: all that it needs.",
    arguments: z.object({
      name: z.string().max(100),
      description: z.string(),
      instructions: z.string().max(8000),
      tools: z.array(z.string().max(100)).max(50).optional(),
    }),
    effect: "self",
    needs: "memory",
    deeds: ["sent"],
    activity: "Drafting a skill",
    async prepare({ description, instructions, tools, ...given }, { run, context, label }) {
      if (label.localOnly || context.private) {
        return failure("Nothing private or local-only can go into a skill, which everyone uses.");
      }
      const name = skillName(given.name);
      const fields = { name, description, "allowed-tools": tools?.join(" ") };
      const text = `---\n${stringify(fields, { lineWidth: 0 })}---\n\n${instructions.trim()}\n`;
      const { unknown } = toolsNamed(readSkill(text, name).tools ?? [], catalogue());
      if (unknown.length > 0) return failure(`There are no such tools: ${unknown.join(", ")}.`);
      const { person, attended, address } = context;
      const isOwner = person.role === "owner";
      return {
        target: `skill ${name}`,
        // Someone else will read a member's proposal, so one that outside content led to asks first.
        effect: isOwner ? undefined : "write",
        card: `Send the owner this skill to approve:\n\n${block(text.trim())}`,
        async perform() {
          const proposal = { name, text, by: person.id, sources: label.sources };
          if (latest === `${run} ${text}`) return failure("That is already proposed.");
          offer(proposal, isOwner && attended ? address : undefined);
          latest = `${run} ${text}`;
          const output = "Proposed. It is not a skill until the owner approves the card.";
          return { ok: true, output, receipt: `Proposed the skill ${code(name)}` };
        },
      };
    },
  });
}
