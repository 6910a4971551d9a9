/** A person's workflow files: reading and checking one, and the card that approves it. */
import type { Choices } from "../../brain/models/choices.ts";
import type { Toolbox } from "../../brain/tools/toolbox.ts";
import { fingerprint } from "../../core/disk.ts";
import { type Library, refusal } from "../../core/library.ts";
import { code } from "../../core/markdown.ts";
import type { Person } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import type { Call, Failure } from "../../core/tool.ts";
import type { Approved } from "./approved.ts";
import { cardFor } from "./card.ts";
import { WORKFLOWS } from "./workflow.ts";

export const NOT_IN_PRIVATE = "A private conversation can't use workflows.";
export const COMMON = { set: "workflows", needs: "jobs", effect: "write" } as const;

/** A `Problem` may quote the file, which anything may have written. */
export async function refusing<Outcome>(
  called: string,
  work: () => Outcome,
): Promise<Awaited<Outcome> | Failure> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Problem) return refusal(WORKFLOWS, called, error.message);
    throw error;
  }
}

export class Files {
  constructor(
    private readonly parts: {
      library: Library;
      toolbox: Toolbox;
      approved: Approved;
      choices: Choices;
    },
  ) {}

  names(person: Person): string[] {
    return this.parts.library.names(person);
  }

  hashOf(person: Person, name: string): string {
    return fingerprint(this.parts.library.bytes(person, name));
  }

  /** The saved file, or else a `draft` that would take its place. Throws a `Problem` with the lines to mend. */
  async examine(called: string, call: Call, draft?: string) {
    const { library, toolbox, approved, choices } = this.parts;
    const { person } = call.context;
    if (call.context.private) throw new Problem(NOT_IN_PRIVATE);
    const { hash, content: text } =
      draft === undefined
        ? library.read(person, called, String)
        : { hash: fingerprint(Buffer.from(draft)), content: draft };
    const { parseWorkflow } = await import("./format.ts");
    const { termsOf } = await import("./terms.ts");
    try {
      const workflow = parseWorkflow(text);
      const terms = await termsOf(workflow, toolbox.all(), call, choices);
      const version = { person: person.id, name: called, hash };
      const label = approved.labelOf(
        person.id,
        called,
        ...(draft === undefined ? [] : [call.label]),
      );
      return {
        workflow,
        hash,
        terms,
        isApproved: approved.holds(version),
        label: { ...label, localOnly: label.localOnly || library.isLocalOnly(person) },
        card: (heading: string) => cardFor(heading, text, workflow, terms),
        approve: () => approved.add(version, workflow.phrase, terms, label),
      };
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      throw new Problem(
        `The workflow ${code(called)} can't be ${draft === undefined ? "run" : "saved"} as it is.\n${error.message}`,
      );
    }
  }
}
