/** `/jobs`, `/remind`, `/todo` and `/snooze`. A change is made by the tool that a model would call. */
import type { Clock } from "../../core/clock.ts";
import type { Answer, Command, Shortcut } from "../../core/command.ts";
import type { Person } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { count } from "../../core/words.ts";
import type { Job } from "../scheduler/job.ts";
import type { Jobs } from "../scheduler/jobs.ts";
import type { Occurrences } from "../scheduler/occurrences.ts";
import type { Snoozing } from "../scheduler/snoozing.ts";
import { titleOf } from "../scheduler/wording.ts";
import { describeMoment } from "../time/describe.ts";
import { momentOf } from "../time/once.ts";
import { isWhen, readWhen } from "../time/read.ts";
import { reminderIn } from "../time/request.ts";
import { splitWhen } from "../time/split.ts";
import { TRIGGER_KINDS } from "../triggers/trigger.ts";
import type { Views } from "./views.ts";

const PAGE = 30;
const USAGE =
  "`/jobs 3` shows one. Before a number, write `pause`, `resume`, `delete`, `run` or `dry-run`. To " +
  "change one: `/jobs edit 3 when 5pm`, or `text`, `target`, `tools`, `to`, `missed` or `urgent` in place of `when`.";
const ADD = "`/jobs add every day at 8: what to do`";
const ADD_ON =
  "For a trigger, put one of these in place of the time: `on page ADDRESS every hour`, `on feed " +
  "ADDRESS`, `on file FOLDER`, `on message WORDS`, `on job 3` or `on webhook`. Write `add notice` to be told with no model.";
const ON = new RegExp(`^on\\s+(${TRIGGER_KINDS.join("|")})(?:\\s+(.*))?$`, "is");

const VERBS: Record<string, (job: string) => Shortcut> = {
  pause: (job) => ({ tool: "job_pause", arguments: { job } }),
  resume: (job) => ({ tool: "job_resume", arguments: { job } }),
  delete: (job) => ({ tool: "job_delete", arguments: { job } }),
  run: (job) => ({ tool: "job_run", arguments: { job } }),
  "dry-run": (job) => ({ tool: "job_run", arguments: { job, dry: true } }),
  edit,
  add,
  token: (job) => ({ tool: "job_token", arguments: { job } }),
};
const SYNONYMS: Record<string, string> = {
  cancel: "delete",
  remove: "delete",
  dry: "dry-run",
  dryrun: "dry-run",
  move: "edit",
};

/** A message that asks for a reminder and nothing else. */
export function reminderShortcut(message: string): Shortcut | undefined {
  const reminder = reminderIn(message);
  return reminder && { tool: "schedule", arguments: { ...reminder, kind: "remind" } };
}

export function jobCommands(parts: {
  clock: Clock;
  jobs: Jobs;
  occurrences: Occurrences;
  snoozing: Snoozing;
  views: Views;
}): Command[] {
  const { clock, jobs, occurrences, snoozing, views } = parts;

  function list(
    those: readonly Job[],
    person: Person,
    page: number,
    command: string,
    usage: string,
  ): Answer {
    const lines = those
      .slice((page - 1) * PAGE, page * PAGE)
      .map((job) => `- ${views.line(job, person)}`);
    const rest = those.length - page * PAGE;
    const more =
      rest > 0 ? `\`/${command} page ${page + 1}\` has ${count(rest, "more", "more")}. ` : "";
    return { markdown: `${lines.join("\n") || "That page is empty."}\n\n${more}${usage}` };
  }

  const all: Command = {
    name: "jobs",
    summary: "List, change or run your reminders and jobs",
    needs: "jobs",
    run({ person, address, argument }) {
      const page = pageIn(argument);
      if (page) {
        const theirs = jobs.of(person.id);
        if (theirs.length > 0) return list(theirs, person, page, "jobs", USAGE);
        return {
          markdown: `You have no reminders or jobs. Try "remind me in 20 minutes to call Sam", or ${ADD}.`,
        };
      }
      const [, first = "", rest = ""] = /^(\S+)\s*(.*)$/s.exec(argument) ?? [];
      const word = first.toLowerCase();
      const verb = Object.entries(VERBS).find(([name]) => name === word || name === SYNONYMS[word]);
      if (verb && !rest && word !== "add") throw new Problem(USAGE);
      if (verb) return verb[1](rest);
      return { markdown: views.story(views.find({ person, address }, argument), person) };
    },
  };

  const remind: Command = {
    name: "remind",
    summary: "Set a reminder",
    needs: "schedule",
    public: true,
    run({ argument }) {
      const { when, text } = reminderIn(`remind ${argument}`) ?? splitWhen(argument);
      if (!text) throw new Problem("Say when and what, as in `/remind in 20 minutes call Sam`.");
      return { tool: "schedule", arguments: { when, text, kind: "remind" } };
    },
  };

  const todo: Command = {
    name: "todo",
    summary: "Show your to-do list, or add to it",
    needs: "jobs",
    run({ person, argument }) {
      const page = pageIn(argument);
      const usage = "`/todo buy milk by Friday` adds one, and `/todo done 3` ticks it off.";
      if (page) {
        const open = jobs.of(person.id).filter(({ kind }) => kind === "todo");
        return open.length > 0
          ? list(open, person, page, "todo", usage)
          : { markdown: `Your list is empty. ${usage}` };
      }
      const [done, job = ""] = /^done(?:\s+(.*))?$/is.exec(argument) ?? [];
      if (done) return { tool: "todo_done", arguments: { job } };
      const { when, text } = splitWhen(argument.replace(/^add\s+/i, ""));
      if (!text) throw new Problem(usage);
      return { tool: "todo_add", arguments: { text, when } };
    },
  };

  const snooze: Command = {
    name: "snooze",
    summary: "Hear your last reminder again later",
    needs: "jobs",
    run({ person, argument }) {
      const occurrence = occurrences.lastDeliveredTo(person.id);
      const job = occurrence && jobs.get(occurrence.job);
      if (!occurrence || !job || occurrence.outcome === "done")
        throw new Problem("There's no reminder to snooze.");
      if (job.state === "paused")
        throw new Problem(`That reminder is paused. Send \`/jobs resume ${job.id}\` first.`);
      const present = { now: clock.now(), zone: person.timezone };
      const words = argument.replace(/^for\s+/i, "") || "10 minutes";
      const at = momentOf(readWhen(`in ${words}`, present)) ?? momentOf(readWhen(words, present));
      if (!at)
        throw new Problem(
          "Give one clear time to come, as in `/snooze 2 hours` or `/snooze tomorrow at 9am`.",
        );
      const until = snoozing.snooze(job, occurrence, at).next ?? at;
      return { markdown: `Snoozed ${titleOf(job)} until ${describeMoment(until, present)}.` };
    },
  };

  return [all, remind, todo, snooze];
}

function pageIn(argument: string): number | undefined {
  const match = /^(?:list|page\s+([1-9]\d{0,3}))?$/i.exec(argument);
  return match ? Number(match[1] ?? 1) : undefined;
}

function add(words: string): Shortcut {
  const [, notice, head = "", text] =
    /^(notice\s+)?(.{1,2200}?)(?<!\s(?:from|in)):\s+(.+)$/is.exec(words) ?? [];
  if (!text) throw new Problem(`Write it like this: ${ADD}. ${ADD_ON}`);
  const kind = notice ? "remind" : "task";
  const [, given, rest = ""] = ON.exec(head.trim()) ?? [];
  const on = given?.toLowerCase();
  if (!on) return { tool: "schedule", arguments: { when: head, text, kind } };
  const [, target = rest, when] =
    ((on === "page" || on === "feed") && /^(\S+)\s+(.+)$/s.exec(rest)) || [];
  return { tool: "job_create", arguments: { on, target, text, kind, ...(when && { when }) } };
}

function edit(words: string): Shortcut {
  const [, job, given = "when", value = ""] =
    /^(\S+)\s+(?:(when|text|target|tools|to|missed|urgent|soonest|latest)\s+)?(.+)$/is.exec(
      words,
    ) ?? [];
  if (!job) throw new Problem(USAGE);
  const field = given.toLowerCase();
  // "move 3 to 5pm" names a time, and "edit 3 to Ben" a destination.
  if (field === "to" && isWhen(value)) return { tool: "job_edit", arguments: { job, when: value } };
  const list =
    (field === "tools" || field === "to") &&
    value.split(field === "to" ? /(?:(?<!\s)\s+)?,\s*/ : /[\s,]+/);
  const flag =
    field === "urgent"
      ? { yes: true, on: true, no: false, off: false }[value.toLowerCase()]
      : undefined;
  return { tool: "job_edit", arguments: { job, [field]: list || (flag ?? value) } };
}
