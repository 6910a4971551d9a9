/** What `/agents` does, in plain words. */
import { z } from "zod";
import { derive, isOutside, MODEL, outside } from "../../core/label.ts";
import { code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { defineTool, type Tool } from "../../core/tool.ts";
import { AGENT_NAMES } from "./agent.ts";
import { describeMutes, type Flagged } from "./flagged.ts";
import type { Roster } from "./roster.ts";

const common = { set: "agents", needs: "memory" } as const;

export function rosterTools({ roster, flagged }: { roster: Roster; flagged: Flagged }): Tool[] {
  const list = defineTool({
    ...common,
    name: "agent_list",
    description: "Show the background agents and muted senders, or one agent's history.",
    arguments: z.object({ name: z.string().optional() }),
    effect: "read",
    activity: "Listing agents",
    prepare: async ({ name }, { context: { person } }) => ({
      target: name ?? "agents",
      card: "List your agents",
      async perform() {
        const its = name ? roster.ownNamed(person, name)?.own : undefined;
        const setup = its ? `\n\n${its.setup()}` : "";
        const content = name
          ? roster.story(person, name) + setup
          : `${roster.overview(person)}\n\n${describeMutes(flagged.mutes(person))}`;
        // A server may have worded a fault, and a sender their own address.
        const isForeign =
          (its ? isOutside(its.label()) : name) ||
          flagged.mutes(person).length > 0 ||
          roster.entries(person).some(({ troubled, own }) => troubled && !own);
        const source = { kind: "list of agents", name: "with text from others" };
        // A model wrote its notes, so an address in them is not one that was merely read.
        const label = its && derive(MODEL, [its.label(), ...(isForeign ? [outside(source)] : [])]);
        return { ok: true, output: isForeign ? { source, content } : content, label };
      },
    }),
  });

  const change = defineTool({
    ...common,
    name: "agent_change",
    description:
      "Switch mail triage, a memory lint or the morning brief on or off, or set when it runs.",
    arguments: z.object({
      name: z.enum(AGENT_NAMES),
      on: z.boolean().optional(),
      when: z.string().optional().describe('Such as "every hour" or "7:30"'),
      place: z.string().optional().describe("For the weather in the brief"),
    }),
    effect: "write",
    deeds: ["scheduled"],
    activity: "Changing an agent",
    async prepare({ name, on, when, place }, { context: { person }, label }) {
      const wishes = {
        on: on ?? (when ? true : undefined),
        when: when || undefined,
        place: place || undefined,
      };
      if (place && label.localOnly)
        throw new Problem(
          "The place goes to the weather service, and I've read something local only. Send `/agents brief place` and the town.",
        );
      const chosen = roster.settingsFor(person, name, wishes);
      const terms = [
        wishes.on !== undefined && (wishes.on ? "on" : "off"),
        when && code(when),
        place && `weather for ${code(place)}`,
      ];
      const what = terms.filter(Boolean).join(", ");
      if (!what) throw new Problem("Say what to change: on, when or place.");
      return {
        target: name,
        card: `Change the agent ${code(name)}: ${what}`,
        commit() {
          const undo = JSON.stringify([name, roster.settingsFor(person, name, {})]);
          roster.set(person, name, chosen);
          return {
            ok: true,
            output: "Done.",
            receipt: `Changed the agent ${code(name)}: ${what}`,
            undo,
          };
        },
      };
    },
    undo(token, { person }) {
      const [name, chosen] = JSON.parse(token);
      return roster.set(person, name, chosen);
    },
  });

  const run = defineTool({
    ...common,
    name: "agent_run",
    description: "Run mail triage, a lint or the brief now. It reports in a message of its own.",
    arguments: z.object({ name: z.enum(AGENT_NAMES) }),
    effect: "write",
    deeds: ["ran"],
    activity: "Starting an agent",
    async prepare({ name }, { context }) {
      const start = roster.runner(context.person, name);
      return {
        target: name,
        card: `Run the agent ${code(name)} now`,
        commit: () => ({ ok: true, output: start(), receipt: `Started the agent ${code(name)}` }),
      };
    },
  });

  const mute = defineTool({
    ...common,
    name: "agent_mute",
    description: "Mute or unmute a sender's address in triage and the brief.",
    arguments: z.object({ sender: z.string().trim(), muted: z.boolean() }),
    effect: "write",
    activity: "Muting a sender",
    async prepare({ sender: named, muted }, { context: { person } }) {
      const sender = flagged.senderOf(person, named);
      return {
        target: sender,
        card: `${muted ? "Mute" : "Unmute"} ${code(sender)}`,
        commit() {
          const undo = JSON.stringify([sender, flagged.isMuted(person, sender)]);
          return {
            ok: true,
            output: "Done.",
            receipt: flagged.setMuted(person, sender, muted),
            undo,
          };
        },
      };
    },
    undo: (token, { person }) =>
      flagged.setMuted(person, ...(JSON.parse(token) as [string, boolean])),
  });

  return [list, change, run, mute];
}
