/** `/agents`, its buttons, and `/why` for an agent. */
import type { Answer, Command, Request, Shortcut } from "../../core/command.ts";
import type { Feature } from "../../core/feature.ts";
import { unmarked } from "../../core/markdown.ts";
import type { Person } from "../../core/person.ts";
import type { Jobs } from "../scheduler/jobs.ts";
import { meansAgent } from "./agent.ts";
import { lastRunOf, type OwnAgents } from "./entry.ts";
import { describeMutes, type Flagged, howToUnmute } from "./flagged.ts";
import type { Roster } from "./roster.ts";
import { wishesIn } from "./wishes.ts";

/** The most that a Telegram button carries. */
const BUTTON_BYTES = 64;
const USAGE =
  "Send `/agents triage` for its history, and add `run`, `on`, `off` or a time, as in `/agents triage every hour` or `/agents brief 7:30`. `/agents mutes` lists muted senders. An agent of your own takes `wake`, `pause`, `resume`, `journal`, `setup`, `forget` or `delete`. To make one, tell me what it is for.";
const VERB_FIRST = /^(?:run|on|off|wake|pause|resume|delete|journal|setup|load)$/;

export function controls(parts: {
  roster: Roster;
  flagged: Flagged;
  own: OwnAgents;
  jobs: Jobs;
}): Feature {
  const { roster, flagged, own, jobs } = parts;

  function answer(request: Request): Answer | Shortcut {
    const { person, answerAt, argument } = request;
    const [, first = "", rest = ""] = /^(shared lint|\S*)\s*(.*)$/is.exec(argument) ?? [];
    const verb = first.toLowerCase();
    if (verb === "")
      return { markdown: `${roster.overview(person)}\n\n${USAGE}`, ...runButtons(person) };
    if (verb === "mutes")
      return {
        markdown: `${describeMutes(flagged.mutes(person))} \`/agents unmute\` and an address lifts one.`,
      };
    if (verb === "draft")
      return { markdown: flagged.draft({ ...request, address: answerAt }, rest) };
    if (verb === "mute" || verb === "unmute") {
      const sender = flagged.senderOf(person, rest);
      const news = flagged.setMuted(person, sender, verb === "mute");
      return { markdown: verb === "mute" ? `${news} ${howToUnmute(sender)}` : news };
    }
    const [, second = "", more = ""] = /^([^\s:]*)[\s:]*(.*)$/is.exec(rest) ?? [];
    const isVerbFirst = VERB_FIRST.test(verb) && rest !== "";
    const [name, wish] = !isVerbFirst
      ? [first, rest]
      : roster.ownNamed(person, second)
        ? [second, `${verb} ${more}`]
        : [rest, verb];
    if (wish === "") return { markdown: roster.story(person, name), ...runButtons(person, name) };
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

  return {
    commands: [command],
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
      return {
        markdown: roster.story(person, argument),
        run: lastRunOf(roster.named(person, argument)),
      };
    },
  };
}
