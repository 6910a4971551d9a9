/** `workflow_show`: a person's workflows and how each stands, or one of them whole. */
import { z } from "zod";
import { decodeText } from "../../core/decode.ts";
import { fingerprint } from "../../core/disk.ts";
import { CODE, derive, isOutside, outside, trusted } from "../../core/label.ts";
import type { Library } from "../../core/library.ts";
import { block, literal, paragraphs, unmarked } from "../../core/markdown.ts";
import { type Call, defineTool, type Tool } from "../../core/tool.ts";
import { signatureOf } from "../../core/variables.ts";
import { shorten } from "../../core/words.ts";
import type { Approved } from "./approved.ts";
import { choices } from "./choices.ts";
import { USAGE } from "./command.ts";
import { COMMON, type Files, refusing } from "./files.ts";
import type { Outings } from "./outings.ts";
import type { Telling } from "./telling.ts";
import { titleOf } from "./workflow.ts";

const MAX_LISTED = 50;
const NONE = "You have no workflows yet. Ask me to write one.";

export function showingTool(parts: {
  library: Library;
  files: Files;
  approved: Approved;
  outings: Outings;
  telling: Telling;
}): Tool {
  const { library, files, approved, outings, telling } = parts;

  /** A file is outside content until a card has shown it. */
  async function describe(name: string, call: Call, shown?: Buffer) {
    const { id: person } = call.context.person;
    const outing = outings.latest(person, name);
    const found = await refusing(name, () => files.examine(name, call));
    const standing = outing ? ` Its latest run ${telling.standing(outing)}.` : "";
    const unseen = approved.labelOf(person, name, outside({ kind: "workflow", name }));
    if ("ok" in found) return { line: `${found.shown}${standing}`, label: unseen, steps: [] };
    const { workflow, label } = found;
    // A command may be rewriting the file, so the bytes that are shown must be the approved ones.
    const isApproved = found.isApproved && (!shown || fingerprint(shown) === found.hash);
    const about = workflow.description ? `${literal(shorten(workflow.description, 100))}, ` : "";
    return {
      line: `${signatureOf(name, workflow.variables)}: ${about}${isApproved ? "approved" : "not approved yet"}.${standing}`,
      label: isApproved ? label : unseen,
      steps: workflow.steps.map(({ line }, at) => `- Line ${line} is ${titleOf(workflow, at)}`),
    };
  }

  return defineTool({
    ...COMMON,
    name: "workflow_show",
    description: "List the workflows and how they stand, or show one's file.",
    arguments: z.object({ name: choices.name.optional() }),
    effect: "read",
    activity: "Looking at workflows",
    prepare: async ({ name }, call) => ({
      target: "workflows",
      card: "Look at your workflows",
      async perform() {
        const { person } = call.context;
        const running = outings.open(person.id).map((outing) => outing.name);
        const names = name ? [name] : [...new Set([...running, ...files.names(person)])];
        const bytes = name ? library.bytes(person, name) : undefined;
        const file = bytes && decodeText(bytes).trim();
        const all = await Promise.all(
          names.slice(0, MAX_LISTED).map((each) => describe(each, call, bytes)),
        );
        const lines = all.flatMap(({ line, steps }) => (name ? [line, "", ...steps] : `- ${line}`));
        if (names.length > MAX_LISTED) lines.push(`- And ${names.length - MAX_LISTED} more`);
        const list = lines.join("\n") || NONE;
        const marked = { ...trusted(CODE), localOnly: library.isLocalOnly(person) };
        const label = derive(CODE, [marked, ...all.map((each) => each.label)]);
        const content = paragraphs(file, unmarked(list));
        const source = { kind: "workflow", name: name ?? "list" };
        const shown = file ? `${block(file)}\n\n${list}` : `${list}\n\n${USAGE}`;
        return { ok: true, output: isOutside(label) ? { source, content } : content, label, shown };
      },
    }),
  });
}
