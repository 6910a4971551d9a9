/** `/agents`, and the tools that do the same in plain words. */
import { z } from "zod";
import type { Answer, Command, Request, Shortcut } from "../../core/command.ts";
import type { Feature } from "../../core/feature.ts";
import { isOutside } from "../../core/label.ts";
import { code, unmarked } from "../../core/markdown.ts";
import type { Person } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { defineTool } from "../../core/tool.ts";
import type { Jobs } from "../scheduler/jobs.ts";
import { AGENT_NAMES, meansAgent } from "./agent.ts";
import { type Flagged, howToUnmute } from "./flagged.ts";
import { describeEntry, type OwnAgents, type Roster, type Wishes } from "./roster.ts";

const HISTORY = 10;
/** The most that a Telegram button carries. */
const BUTTON_BYTES = 64;
const USAGE =
  "Send `/agents triage` for its history, and add `run`, `on`, `off` or a time, as in `/agents triage every hour` or `/agents brief 7:30`. `/agents mutes` lists muted senders. An agent of your own takes `wake`, `pause`, `resume`, `journal`, `setup` or `delete`. To make one, tell me what it is for.";
const VERB_FIRST = /^(?:run|on|off|wake|pause|resume|delete|journal|setup|load)$/;
const common = { set: "agents", needs: "memory" } as const;

export function controls(parts: {
  roster: Roster;
  flagged: Flagged;
  own: OwnAgents;
  jobs: Jobs;
}): Feature {
  const { roster, flagged, own, jobs } = parts;

  function overview(person: Person): string {
    return [...roster.entries(person).map(describeEntry), roster.disclosure(person)]
      .filter(Boolean)
      .join("\n\n");
  }

  function story(person: Person, name: string): string {
    const stories = roster.named(person, name).map((entry) => {
      const passes = entry.history(HISTORY).map(({ markdown }) => `- ${markdown}`);
      const none = entry.own ? "Its journal is empty." : "No pass has had anything to look at yet.";
      const journal = passes.length > 0 && entry.own && "Journal:";
      return [
        describeEntry(entry),
        entry.about,
        entry.own?.kept(),
        journal,
        passes.join("\n") || none,
      ]
        .filter(Boolean)
        .join("\n\n");
    });
    return stories.join("\n\n");
  }

  function mutes(person: Person): string {
    const senders = flagged.mutes(person).map(code);
    return senders.length > 0 ? `Muted: ${senders.join(", ")}.` : "Nobody is muted.";
  }

  function answer(request: Request): Answer | Shortcut {
    const { person, answerAt, argument } = request;
    const [, first = "", rest = ""] = /^(shared lint|\S*)\s*(.*)$/is.exec(argument) ?? [];
    const verb = first.toLowerCase();
    if (verb === "") return { markdown: `${overview(person)}\n\n${USAGE}`, ...runButtons(person) };
    if (verb === "mutes")
      return { markdown: `${mutes(person)} \`/agents unmute\` and an address lifts one.` };
    if (verb === "draft")
      return { markdown: flagged.draft({ ...request, address: answerAt }, rest) };
    if (verb === "mute" || verb === "unmute") {
      const sender = flagged.senderOf(person, rest);
      const news = flagged.setMuted(person, sender, verb === "mute");
      return { markdown: verb === "mute" ? `${news} ${howToUnmute(sender)}` : news };
    }
    const [name, wish] = VERB_FIRST.test(verb) && rest ? [rest, verb] : [first, rest];
    if (wish === "") return { markdown: story(person, name), ...runButtons(person, name) };
    const answered = own.answer(person, name, wish);
    if (answered) return answered;
    if (/^(?:run|wake)( now)?$/i.test(wish)) return { markdown: roster.runner(person, name)() };
    return { markdown: roster.set(person, name, roster.settingsFor(person, name, wishesIn(wish))) };
  }

  function runButtons(person: Person, only?: string): Pick<Answer, "buttons"> {
    const entries = only ? roster.named(person, only) : roster.entries(person);
    const buttons = entries
      .filter(({ runnable }) => runnable)
      .map(({ name, own }) => ({
        label: `${own ? "Wake" : "Run"}${only ? "" : ` ${name}`} now`,
        data: `agent:${name}`,
      }))
      .filter(({ data }) => Buffer.byteLength(data) <= BUTTON_BYTES);
    return buttons.length > 0 ? { buttons } : {};
  }

  const command: Command = {
    name: "agents",
    summary: "See or change the agents that watch for you",
    needs: "memory",
    run: answer,
  };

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
          ? story(person, name) + setup
          : `${overview(person)}\n\n${mutes(person)}`;
        // A server may have worded a fault, and a sender their own address.
        const isForeign =
          (its ? isOutside(its.label()) : name) ||
          flagged.mutes(person).length > 0 ||
          roster.entries(person).some(({ troubled, own }) => troubled && !own);
        const source = { kind: "list of agents", name: "with text from others" };
        return {
          ok: true,
          output: isForeign ? { source, content } : content,
          localOnly: its?.label().localOnly,
        };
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
    description: "Run an agent now. It reports in a message of its own.",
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

  return {
    commands: [command],
    tools: [list, change, run, mute],
    buttons: [
      flagged,
      {
        prefix: "agent",
        press({ person, argument }) {
          const woken = own.answer(person, argument, "wake");
          return woken && "markdown" in woken
            ? unmarked(woken.markdown)
            : roster.runner(person, argument)();
        },
      },
    ],
    explain({ person, argument }) {
      if (!meansAgent(argument, jobs.of(person.id)) && !roster.ownNamed(person, argument))
        return undefined;
      const runs = roster.named(person, argument).flatMap((entry) => entry.history(HISTORY));
      return { markdown: story(person, argument), run: runs.find(({ run }) => run)?.run };
    },
  };
}

/** Whoever names a time wants it to run. */
function wishesIn(words: string): Wishes {
  if (/^(on|off|resume|pause)$/i.test(words)) return { on: /^(on|resume)/i.test(words) };
  const place = /^place\b\s*(.*)$/is.exec(words)?.[1];
  if (place === "") throw new Problem("Add a town, as in `/agents brief place Porto`, or `none`.");
  return place ? { place } : { on: true, when: words };
}
