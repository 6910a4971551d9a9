import { z } from "zod";
import { type Clock, systemClock } from "../../core/clock.ts";
import { explain, explained, fingerprint } from "../../core/disk.ts";
import type { ReadDocument } from "../../core/document.ts";
import type { Home } from "../../core/home.ts";
import { code } from "../../core/markdown.ts";
import type { Openers } from "../../core/openers.ts";
import {
  defineTool,
  type Failure,
  failure,
  leaving,
  type Result,
  type Tool,
} from "../../core/tool.ts";
import { createFence, type Fence, type Place, type Visitor } from "./fence.ts";
import { type FileRules, fromHome, grantsOf, NO_RULES } from "./grants.ts";
import { listFolder, readFile } from "./reading.ts";
import { attach } from "./sending.ts";
import { outgoingShelf } from "./shelf.ts";
import { openVersions } from "./versions.ts";
import { describe, folderFor, plan, save, takeBack, UNMARKED } from "./writing.ts";

export interface FileParts {
  readonly home: Home;
  /** What `~` stands for. */
  readonly userHome: string;
  readonly document: ReadDocument;
  readonly clock?: Clock;
  readonly rules?: () => FileRules;
}

export function fileTools({
  home,
  userHome,
  document,
  clock = systemClock,
  rules = () => NO_RULES,
}: FileParts): Tool[] {
  const fence = createFence(home, userHome, rules);
  const grantedTo = ({ person }: Visitor) =>
    grantsOf(person, rules(), userHome).map(({ path }) => fromHome(path, userHome));
  const versions = openVersions(home, clock);
  const outgoing = outgoingShelf({ home, clock });

  const fileRead = defineTool({
    name: "file_read",
    set: "files",
    description:
      "Read a text file, document or picture. page: one page of a PDF. raw: HTML or CSV as saved, to edit it.",
    arguments: z.object({
      path: z.string(),
      page: z.int().min(1).optional(),
      raw: z.boolean().optional(),
    }),
    effect: "read",
    needs: "files",
    activity: "Reading a file",
    prepare({ path, page, raw }, { context, signal }) {
      const reader = { timezone: context.person.timezone, signal, page, raw };
      return look(fence, path, context, (place) =>
        readFile(place, (file) => document(file, reader), outgoing),
      );
    },
  });

  const fileList = defineTool({
    name: "file_list",
    set: "files",
    description: "List a folder. With no path: the workspace, and what is granted.",
    arguments: z.object({ path: z.string().optional() }),
    effect: "read",
    needs: "files",
    activity: "Looking in a folder",
    prepare: ({ path = "" }, { context }) =>
      look(fence, path, context, (place) => listFolder(place, grantedTo(context))),
  });

  const fileWrite = defineTool({
    name: "file_write",
    destination: (named, context) => folderFor(named, context, fence),
    set: "files",
    description: "Save a text file, or append lines. A relative path is in the workspace.",
    arguments: z.object({ path: z.string(), content: z.string(), append: z.boolean().optional() }),
    effect: "write",
    needs: "files",
    deeds: ["saved"],
    activity: "Saving a file",
    prepare: (write, call) =>
      attempt(() => {
        const { context } = call;
        const shown = describe(write, plan(write, context, fence));
        const perform = () => {
          const now = plan(write, context, fence);
          if (now.place.path !== shown.target || fingerprint(now.earlier) !== shown.state) {
            return failure("The file changed just now, so nothing was saved. Read it again first.");
          }
          return save(write, now, context.person.id, versions);
        };
        return {
          ...shown,
          ...leaving(call, shown.card, UNMARKED),
          perform: () => attempt(perform),
        };
      }),
    undo: (token, context) => explained(() => takeBack(token, context, fence, versions)),
  });

  const fileSend = defineTool({
    name: "file_send",
    set: "files",
    description: "Give the person a file from the workspace, with your reply.",
    arguments: z.object({ path: z.string() }),
    // The file goes to the requester alone, and only once the reply does.
    effect: "read",
    needs: "files",
    deeds: ["sent"],
    activity: "Attaching a file",
    prepare: ({ path }, { context, uploadLimit }) =>
      look(fence, path, context, (place) => attach(place, uploadLimit, outgoing)),
  });

  return [fileRead, fileWrite, fileList, fileSend];
}

export function fileOpener({ home, userHome, rules, document }: FileParts): Openers["file"] {
  const fence = createFence(home, userHome, rules);
  return (path, reader, signal = new AbortController().signal) => {
    const { timezone } = reader.person;
    return look(fence, path, reader, (place) =>
      readFile(place, (file) => document(file, { timezone, signal })),
    );
  };
}

function look(
  fence: Fence,
  path: string,
  reader: Visitor,
  see: (at: Place) => Result | Promise<Result>,
) {
  return attempt(() => {
    const place = fence(path, "read", reader);
    return {
      target: place.path,
      card: `Read ${place.name ? code(place.name) : "your workspace"}`,
      perform: () => attempt(() => see(fence(path, "read", reader))),
    };
  });
}

/** A refusal or a disk error becomes a result that the model can read. */
async function attempt<Value>(work: () => Value | Promise<Value>): Promise<Value | Failure> {
  try {
    return await work();
  } catch (error) {
    return failure(explain(error));
  }
}
