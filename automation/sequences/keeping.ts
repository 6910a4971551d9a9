/** The tools that make and remove a sequence. None replaces a file, and each can be undone. */
import { readFileSync } from "node:fs";
import { z } from "zod";
import { fingerprint } from "../../core/disk.ts";
import type { Services } from "../../core/feature.ts";
import type { Library } from "../../core/library.ts";
import { block, code } from "../../core/markdown.ts";
import type { RunContext } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { type Action, type Call, defineTool, failure, type Tool } from "../../core/tool.ts";
import { readValues } from "../../core/variables.ts";
import { count } from "../../core/words.ts";
import type { Lease } from "../browser/broker.ts";
import { takeBack, takes } from "../browser/hand-over.ts";
import { loginsAt } from "../browser/logins.ts";
import type { Shelf } from "../files/shelf.ts";
import { draftOf, latestTask } from "./drafting.ts";
import { type Draft, parseSequence, writeSequence } from "./format.ts";
import { type Browser, toolFor } from "./in-browser.ts";
import { fileOf } from "./library.ts";
import { Recording } from "./recording.ts";
import { withVariables } from "./variables.ts";

export const COMMON = { set: "sequences", needs: "files" } as const;
export const name = z.string().trim();
export const pairs = z.array(z.string()).max(50).optional();

const RECORD = "sequence_record";
const RECORDING =
  "Reeve is recording what you do here. Say Done in the chat when you have finished.";

export function keepingTools(
  { tracesOf }: Pick<Services, "tracesOf">,
  library: Library,
  browser: Browser,
  shelf: Shelf,
): Tool[] {
  const recordings = new WeakMap<Lease, Recording>();

  function saving(called: string, draft: Draft, { context }: Call, remark = ""): Action {
    const text = writeSequence(draft);
    const bytes = Buffer.from(text);
    parseSequence(text);
    const saved = `the sequence ${code(called)}, of ${count(draft.steps.length, "step")}`;
    return {
      target: fileOf(called),
      effect: "write",
      card: `**Save** ${saved}?\n${block(text)}`,
      async perform() {
        library.add(context.person, called, bytes);
        const shown = `It is in ${code(fileOf(called))}. ${code(`/sequence run ${called}`)} replays it.${remark}`;
        const undo = JSON.stringify([called, fingerprint(bytes)]);
        return { ok: true, output: shown, shown, receipt: `Saved ${saved}`, undo };
      },
    };
  }

  function unsave(token: string, { person }: RunContext): string {
    const [called, hash] = JSON.parse(token) as [string, string];
    if (fingerprint(library.bytes(person, called)) !== hash) {
      throw new Problem("That sequence has been changed since, so I left it.");
    }
    library.remove(person, called);
    return `Removed the sequence ${code(called)}`;
  }

  const save = defineTool({
    ...COMMON,
    name: "sequence_save",
    description:
      "Save the latest browser or desktop task, to replay. variables: name=value for each value it used that may vary.",
    arguments: z.object({ name, variables: pairs }),
    effect: "write",
    deeds: ["saved"],
    activity: "Saving a sequence",
    undo: unsave,
    async prepare(args, call) {
      const { person } = call.context;
      library.checkFree(person, args.name);
      const draft = draftOf(latestTask(tracesOf(person.id)));
      return saving(args.name, withVariables(draft, readValues(args.variables)), call);
    },
  });

  const record = defineTool({
    ...COMMON,
    name: RECORD,
    description: "Open a page, and record the person's own clicks there as a sequence.",
    arguments: z.object({
      name,
      url: z.string(),
      profile: z.enum(["fresh", "signed-in"]).optional(),
    }),
    effect: "write",
    deeds: ["saved"],
    activity: "Recording a sequence",
    takes,
    undo: unsave,
    async prepare(args, call) {
      const { browsing } = browser;
      const { url, profile = "fresh" } = args;
      library.checkFree(call.context.person, args.name);
      if (!call.context.attended) return failure("A recording needs the person to be there.");
      if (!call.carried) {
        const opening = await toolFor(browser, "open", call).prepare({ url, profile }, call);
        if (!("perform" in opening)) return opening;
        const secretAt = (address: string) => {
          const [login, another] = loginsAt(address, browsing.settings().logins, call.context);
          return another ? undefined : login?.password;
        };
        const perform: Action["perform"] = async () => {
          const opened = await opening.perform();
          if (!("ok" in opened) || !opened.ok || !opened.trace) return opened;
          const lease = browsing.lease(call);
          recordings.set(lease, new Recording(lease, opened.trace, secretAt));
          const next = { tool: RECORD, arguments: args, carried: true };
          return {
            ok: true,
            output: "The page is open.",
            receipt: opened.receipt,
            deeds: [],
            next,
          };
        };
        return { ...opening, perform };
      }

      const lease = browsing.broker.held(call.run);
      const recording = lease && recordings.get(lease);
      if (!recording)
        return failure("The browser has closed, and the recording with it. Begin again.");
      if (call.answers.length === 0) {
        lease.handOver = { task: RECORDING, onTouch: (...seen) => recording.note(...seen) };
        const question =
          "I'm recording. Send /admin and follow its link, then do the task on the Browser page. What you do there really happens. Then tell me here.";
        return { question, options: ["Done", "Give up"], amends: true };
      }
      if (takeBack(lease, call)) return failure("The recording was dropped.");
      const { traces, missed } = recording;
      if (traces.length < 2) return failure("Nothing was done on the page, so nothing was saved.");
      const remark = missed
        ? ` I left out ${count(missed, "move")} that I couldn't tie to a named control.`
        : "";
      return saving(args.name, withVariables(draftOf(traces), new Map()), call, remark);
    },
  });

  const remove = defineTool({
    ...COMMON,
    name: "sequence_remove",
    description: "Remove a sequence.",
    arguments: z.object({ name }),
    effect: "write",
    deeds: ["deleted"],
    activity: "Removing a sequence",
    async prepare(args, { context: { person } }) {
      const bytes = library.bytes(person, args.name);
      return {
        target: fileOf(args.name),
        card: `**Remove** the sequence ${code(args.name)}?`,
        state: fingerprint(bytes),
        async perform() {
          const undo = JSON.stringify([args.name, shelf.put(bytes).token]);
          library.remove(person, args.name);
          const receipt = `Removed the sequence ${code(args.name)}`;
          return { ok: true, output: "Removed.", receipt, undo };
        },
      };
    },
    undo(token, { person }) {
      const [called, copy] = JSON.parse(token) as [string, string];
      const path = shelf.find(copy);
      if (!path) throw new Problem("Its copy was kept for a week, and is gone now.");
      library.add(person, called, readFileSync(path));
      return `Brought back the sequence ${code(called)}`;
    },
  });

  return [save, record, remove];
}
