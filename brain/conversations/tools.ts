/** What `/private`, `/recall` and `/conversations` do, in plain words. */
import { z } from "zod";
import { isOutside, MODEL } from "../../core/label.ts";
import { defineTool, failure, type Tool } from "../../core/tool.ts";
import type { Conversations } from "../run/conversations.ts";
import type { Erasure } from "./erasure.ts";
import type { Listing } from "./listing.ts";

const common = { set: "conversations", needs: "memory" } as const;
const LIST = { kind: "list of conversations", name: "with text from others" };

export function conversationTools(parts: {
  conversations: Conversations;
  listing: Listing;
  erasure: Erasure;
}): Tool[] {
  const { conversations, listing, erasure } = parts;

  const list = defineTool({
    ...common,
    name: "conversation_list",
    description: "List the person's conversations, newest first.",
    arguments: z.object({ page: z.int().min(1).max(9999).optional() }),
    effect: "read",
    activity: "Listing conversations",
    prepare: async ({ page = 1 }, { context }) => ({
      target: "conversations",
      card: "List your conversations",
      async perform() {
        const { markdown, labels, more } = listing.page(context, page);
        const content = (markdown || "None.") + (more ? `\nPage ${page + 1} has more.` : "");
        const own = [context.person.id, MODEL];
        const foreign = labels.some((label) => isOutside(label) || !own.includes(label.author));
        const localOnly = labels.some((label) => label.localOnly);
        return { ok: true, output: foreign ? { source: LIST, content } : content, localOnly };
      },
    }),
  });

  const remove = defineTool({
    ...common,
    name: "conversation_delete",
    description: "Delete a conversation for good.",
    arguments: z.object({
      which: z.string().trim().describe('"this", or its number from conversation_list'),
    }),
    effect: "danger",
    deeds: ["deleted"],
    activity: "Deleting a conversation",
    async prepare({ which }, { context, run }) {
      const { token, card } = listing.choose(context, which);
      return {
        target: `conversation ${token.slice(0, 8)}`,
        card,
        state: token,
        async perform() {
          erasure.erase(token, context.person.id, run);
          return { ok: true, output: "Deleted.", receipt: "Deleted the conversation" };
        },
      };
    },
  });

  const privately = defineTool({
    ...common,
    name: "conversation_private",
    needs: "private",
    description: "Start or end a private conversation, which is not remembered.",
    arguments: z.object({ on: z.boolean() }),
    effect: "write",
    activity: "Changing the conversation",
    async prepare({ on }, { context }) {
      if (on === conversations.isPrivate(context)) {
        return failure(on ? "This one is private already." : "This one is not private.");
      }
      const output = on
        ? "Done. It begins with their next message: this one is still remembered."
        : "Done. Their next message begins an ordinary conversation.";
      return {
        target: "this conversation",
        // Ending one erases it for good.
        effect: on ? undefined : "danger",
        card: on ? "Start a private conversation" : "End this private conversation and erase it",
        async perform() {
          conversations.makePrivate(context, on);
          const receipt = on
            ? "Private from your next message, until `/private off` or /new erases it"
            : "Ended and erased the private conversation";
          return { ok: true, output, receipt };
        },
      };
    },
  });

  function setRecall(conversation: number, on: boolean): string {
    conversations.change(conversation, { unrecalled: !on || undefined });
    return `Switched recall ${on ? "on" : "off"} for this conversation`;
  }

  const recall = defineTool({
    ...common,
    name: "conversation_recall",
    description: "Switch the use of memory on or off in this conversation.",
    arguments: z.object({ on: z.boolean() }),
    effect: "write",
    activity: "Changing the conversation",
    prepare: async ({ on }, { context }) => ({
      target: "this conversation",
      card: `Switch recall ${on ? "on" : "off"} for this conversation`,
      async perform() {
        const conversation = conversations.current(context);
        const undo = JSON.stringify([
          conversation,
          !conversations.settings(conversation).unrecalled,
        ]);
        const output = "Done. It holds from their next message.";
        return { ok: true, output, receipt: setRecall(conversation, on), undo };
      },
    }),
    undo: (token) => setRecall(...(JSON.parse(token) as [number, boolean])),
  });

  return [list, remove, privately, recall];
}
