/** `/private`, `/recall` and `/conversations`. */
import type { Command, Request } from "../../core/command.ts";
import { Problem } from "../../core/problem.ts";
import type { Decisions } from "../decisions/decisions.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Reach } from "../outbox/reach.ts";
import type { Conversations } from "../run/conversations.ts";
import type { Erasure } from "./erasure.ts";
import type { Listing } from "./listing.ts";

const HOW_TO_DELETE = "To delete one, send `/conversations delete` and its number, or `this`.";

export function conversationCommands(parts: {
  conversations: Conversations;
  listing: Listing;
  erasure: Erasure;
  decisions: Decisions;
  outbox: Outbox;
  reach: Reach;
}): Command[] {
  const { conversations, listing, erasure, decisions, outbox, reach } = parts;

  const privately: Command = {
    name: "private",
    summary: "Start a conversation that I won't remember",
    needs: "private",
    public: true,
    run(request) {
      const wanted = switchIn(request) ?? true;
      const changed = conversations.makePrivate(request, wanted);
      if (!wanted) {
        const erased = "The private conversation is over, and I erase it. This is a new one.";
        return { markdown: changed ? erased : "This conversation isn't private." };
      }
      const opening = changed ? "Started a private conversation." : "This one is private already.";
      const unread = request.argument && switchIn(request) === undefined;
      const rest = unread ? " Send the rest as a message of its own." : "";
      return {
        markdown: `${opening} I won't remember it, search it or learn from it. When you end it with \`/private off\` or /new, I erase it, with any files that you sent.${rest}`,
      };
    },
  };

  const recall: Command = {
    name: "recall",
    summary: "Switch my memory off or on for this conversation",
    needs: "memory",
    public: true,
    run(request) {
      const wanted = switchIn(request);
      if (request.argument && wanted === undefined) {
        throw new Problem(
          "Send `/recall off` or `/recall on`. To search, just ask me, or see /memory.",
        );
      }
      const conversation = conversations.current(request);
      if (request.argument)
        conversations.change(conversation, { unrecalled: !wanted || undefined });
      return {
        markdown: conversations.settings(conversation).unrecalled
          ? "Recall is off: I use nothing from memory or other conversations until `/recall on` or /new. What you say is still kept; for that, see /private."
          : "Recall is on. Send `/recall off` to have me answer without my memory.",
      };
    },
  };

  const confirm = decisions.define("delete conversation", (token: string, ending) => {
    if (ending.state !== "answered" || ending.choice !== "delete") return;
    erasure.erase(token, ending.by.id);
    const markdown = "Deleted that conversation.";
    if (ending.at) outbox.post({ to: ending.at, kind: "reply", markdown });
  });

  const list: Command = {
    name: "conversations",
    summary: "List your conversations, or delete one",
    needs: "talk",
    run(request) {
      const { person, audience, argument, message } = request;
      if (audience === "group" && person.role !== "owner") {
        throw new Problem(
          "Only an owner can list or delete a group's conversations. For your own, send /conversations here.",
        );
      }
      const which = /^delete\b\s*(.*)$/is.exec(argument)?.[1];
      if (which !== undefined) {
        const { token, card } = listing.choose(request, which);
        const choices = [
          { id: "delete", label: "Delete for good", outcome: "Deleted" },
          { id: "keep", label: "Keep it", outcome: "Kept" },
        ];
        const gist = "whether to delete a conversation";
        confirm({
          ...reach.cardPlace(request, message),
          markdown: card,
          gist,
          choices,
          data: token,
        });
        return undefined;
      }
      const page = argument ? Number(/^page\s+([1-9]\d{0,3})$/i.exec(argument)?.[1]) : 1;
      if (!page) throw new Problem(`Send /conversations to list them. ${HOW_TO_DELETE}`);
      const { markdown, more } = listing.page(request, page);
      if (!markdown) return { markdown: `There are no ${page > 1 ? "more " : ""}conversations.` };
      const older = more ? ` For older ones, send \`/conversations page ${page + 1}\`.` : "";
      const there = audience === "group" ? " These are the group's, so send it there." : "";
      return { markdown: `${markdown}\n\n${HOW_TO_DELETE}${there}${older}` };
    },
  };

  return [privately, recall, list];
}

function switchIn({ argument }: Request): boolean | undefined {
  const word = /^(on|off)\W*$/i.exec(argument)?.[1];
  return word ? word.toLowerCase() === "on" : undefined;
}
