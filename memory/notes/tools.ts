/** The `notes` set. A page's name is outside content whenever the page is. */
import { z } from "zod";
import { mayShow } from "../../core/channel.ts";
import { fingerprint } from "../../core/disk.ts";
import { block, code } from "../../core/markdown.ts";
import type { RunContext } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { type Action, type Call, defineTool, failure, type Tool } from "../../core/tool.ts";
import { count } from "../../core/words.ts";
import { pieceFor } from "../recall/piece.ts";
import { SHARED, scopesOf } from "../scope.ts";
import type { Changes } from "./changes.ts";
import { type Place, titleOf } from "./names.ts";
import type { Page } from "./page.ts";
import type { Entry } from "./pages.ts";
import type { Versions } from "./versions.ts";
import { type Plan, receiptFor, type Wiki } from "./wiki.ts";

export const PRIVATE = "This conversation is private, so nothing from it goes into the notes.";
export const page = z.string().trim().min(1).max(300);
const text = z.string().max(100_000);

export function noteTools(parts: { wiki: Wiki; changes: Changes; versions: Versions }): Tool[] {
  const { wiki, changes, versions } = parts;
  const reading = {
    set: "notes",
    effect: "read",
    needs: "shared",
    activity: "Reading notes",
  } as const;
  const writing = {
    set: "notes",
    effect: "write",
    needs: "memory",
    activity: "Writing a note",
    undo: (token: string, { person }: RunContext) => changes.undo(person, token),
  } as const;

  const listFor = (context: RunContext) => wiki.list(scopesOf(context));
  const need = (context: RunContext, title: string, entries = listFor(context)) =>
    wiki.need(entries, title, harmless(context, entries));

  /** `plan` runs again at the moment of writing, so that no edit made meanwhile is lost. */
  function action({ context }: Call, plan: () => Plan, card: (title: string) => string): Action {
    const shown = plan();
    if (context.private && shown.bytes) throw new Problem(PRIVATE);
    const state = fingerprint(shown.earlier);
    const target = `note ${shown.scope}/${shown.file}`;
    const isShared = shown.scope === SHARED;
    return {
      target,
      effect: isShared ? "send" : "write",
      card: `${card(code(titleOf(shown)))}${isShared ? "\n\nThe whole household shares that page." : ""}`,
      state,
      scope: { target, name: `the note ${titleOf(shown)}` },
      async perform() {
        await versions.settled();
        const now = plan();
        if (fingerprint(now.earlier) !== state) {
          return failure("The page changed just now, so nothing was done. Read it again first.");
        }
        const undo = changes.make(now);
        if (changes.isWaiting(now)) return failure("The disk refused. They have been told.");
        return { ok: true, output: "Done.", receipt: receiptFor(now), undo };
      },
    };
  }

  const list = defineTool({
    ...reading,
    name: "note_list",
    description: "List the note pages. To search them, use recall.",
    arguments: z.object({}),
    prepare: async (_, { context }) => ({
      target: "notes",
      card: "List the notes",
      async perform() {
        const entries = listFor(context).filter(({ label }) => mayShow(context.address, label));
        const lines = entries.map(
          (entry) => `${titleOf(entry)}: ${entry.problem ? "(can't be read)" : entry.summary}`,
        );
        const content = [`${count(entries.length, "page")}.`, ...lines].join("\n");
        const isForeign = entries.some((entry) => sourceOf(context, entry));
        const source = { kind: "list", name: "of notes" };
        const localOnly = entries.some(({ label }) => label.localOnly);
        return { ok: true, output: isForeign ? { source, content } : content, localOnly };
      },
    }),
  });

  const read = defineTool({
    ...reading,
    name: "note_read",
    description: "Read a note page, or the page that a [[link]] names.",
    arguments: z.object({ page }),
    async prepare({ page }, { context }) {
      const entries = listFor(context);
      const entry = need(context, page, entries);
      return {
        target: `note ${entry.scope}/${entry.file}`,
        card: `Read the note ${code(titleOf(entry))}`,
        async perform() {
          const { text, label } = wiki.read(entry);
          const from = harmless(context, wiki.linkingTo(entries, entry)).map(titleOf);
          const links = from.length > 0 ? `\n\nLinked from: ${from.join(", ")}` : "";
          const content = (text.trim() || "The page is empty.") + links;
          const source = sourceOf(context, { ...entry, label });
          const output = source ? { source, content } : content;
          return { ok: true, output, localOnly: label.localOnly };
        },
      };
    },
  });

  const write = defineTool({
    ...writing,
    name: "note_write",
    description:
      'Add Markdown to a note page, making it if needed. Link with [[Page]]. "shared/Name" is for the household.',
    arguments: z.object({ page, text: text.trim().min(1), replace: z.boolean().optional() }),
    deeds: ["saved", "remembered"],
    async prepare({ page, text, replace }, call) {
      const { context, label } = call;
      const { person } = context;
      const place = wiki.placeFor(listFor(context), person, page);
      return action(
        call,
        () => wiki[replace ? "replace" : "add"](place, text, { person, label }),
        (title) => `${replace ? "Rewrite" : "Add to"} the note ${title}:\n\n${block(text)}`,
      );
    },
  });

  const edit = defineTool({
    ...writing,
    name: "note_edit",
    description: "Change exact text in a note page. Leave out new to remove it.",
    arguments: z.object({ page, old: text.min(1), new: text.optional() }),
    deeds: ["saved", "deleted"],
    async prepare({ page, old, new: text = "" }, call) {
      const { context, label } = call;
      const entry = need(context, page);
      const instead = text && `\n\nand put in its place:\n\n${block(text)}`;
      return action(
        call,
        () => wiki.edit(entry, old, text, { person: context.person, label }),
        (title) => `In the note ${title}, take out:\n\n${block(old)}${instead}`,
      );
    },
  });

  const remove = defineTool({
    ...writing,
    name: "note_delete",
    description: "Delete a note page.",
    arguments: z.object({ page }),
    deeds: ["deleted"],
    async prepare({ page }, call) {
      const entry = need(call.context, page);
      const plan = () => wiki.remove(entry, call.context.person);
      return action(call, plan, (title) => `Delete the note ${title}`);
    },
  });

  return [list, read, write, edit, remove];
}

/** Set if the page is outside content to this reader. */
function sourceOf({ person }: RunContext, page: Place & Pick<Page, "label">) {
  return pieceFor(person, page, "", { kind: "note", name: titleOf(page) }).source;
}

/** Those that a prompt may name without being exposed or kept local for it. */
function harmless(context: RunContext, entries: readonly Entry[]): Entry[] {
  return entries.filter((entry) => !entry.label.localOnly && !sourceOf(context, entry));
}
