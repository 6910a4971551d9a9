/** Sequences as a feature: browser and desktop tasks that are kept, and replayed with no model. */
import { z } from "zod";
import type { Feature, Services } from "../../core/feature.ts";
import { Library } from "../../core/library.ts";
import { code, unmarked } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { defineTool } from "../../core/tool.ts";
import { readValues } from "../../core/variables.ts";
import { takes } from "../browser/hand-over.ts";
import type { Lease } from "../desktop/lease.ts";
import type { Fence } from "../files/fence.ts";
import { outgoingShelf } from "../files/shelf.ts";
import { listSequences, sequenceCommand } from "./command.ts";
import { type Browser, browserStage } from "./in-browser.ts";
import { COMMON, keepingTools, name, pairs } from "./keeping.ts";
import { readSequence, refusal, SEQUENCES } from "./library.ts";
import { desktopStage } from "./on-desktop.ts";
import { RUN, replay } from "./replay.ts";
import { filled } from "./variables.ts";

export function createSequences(
  services: Services,
  { browser, desktop, fence }: { browser: Browser; desktop: Lease; fence: Fence },
): Feature {
  const library = new Library(fence, SEQUENCES);
  const shelf = outgoingShelf(services);

  const run = defineTool({
    ...COMMON,
    name: RUN,
    description: "Replay a saved browser or desktop task. values: name=value for its variables.",
    arguments: z.object({ name, values: pairs }),
    effect: "send",
    activity: "Replaying a sequence",
    takes,
    async prepare(args, call) {
      let about = "";
      try {
        const kept = readSequence(library, call.context.person, args.name);
        about = `I can't ${call.carried ? "go on with" : "replay"} ${code(kept.name)}. `;
        const sequence = filled(kept.content, readValues(args.values));
        return await (sequence.in === "browser"
          ? replay(kept, sequence, browserStage(browser, sequence, call), args, call)
          : replay(kept, sequence, desktopStage(desktop, shelf, sequence, call), args, call));
      } catch (error) {
        if (error instanceof Problem) return refusal(args.name, about + error.message);
        throw error;
      }
    },
  });

  const list = defineTool({
    ...COMMON,
    name: "sequence_list",
    description: "List the saved sequences. Each is a file, sequences/NAME.json.",
    arguments: z.object({}),
    effect: "read",
    activity: "Listing sequences",
    prepare: async (_none, { context }) => ({
      target: "sequences",
      card: "List your sequences",
      async perform() {
        const content = unmarked(listSequences(library, context.person));
        return { ok: true, output: { source: { kind: "folder", name: "sequences" }, content } };
      },
    }),
  });

  return {
    tools: [run, list, ...keepingTools(services, library, browser, shelf)],
    commands: [sequenceCommand(library)],
  };
}
