/**
 * The tools of a throwaway Reeve. Each keeps its real name, description, schema and effect. Only
 * those listed here as harmless do their real work: any other is played from the town, or is off.
 */
import { MINUTE } from "../../core/clock.ts";
import { Problem } from "../../core/problem.ts";
import { failure, type Question, type Result, type Tool } from "../../core/tool.ts";
import { count, moment, shorten } from "../../core/words.ts";
import { eventTimes } from "../../jobs/time/event-times.ts";
import {
  type Appointment,
  FORECAST,
  instant,
  type Letter,
  type Mail,
  NOW,
  onTheWall,
  PERSON,
  TOWN,
  type Town,
} from "./town.ts";

/** They touch nothing but the throwaway home. */
const HARMLESS =
  /^(?:ask|recall|read_more|withdraw|open_tools|remember|memory_(?:list|source|change|forget)|note_(?:list|read|write|edit|delete)|skill_(?:list|read)|schedule|todo_(?:add|done)|job_(?:list|create|edit|pause|resume|delete))$/;
const OFF = failure("That isn't set up on this machine.");
/** Operators and filler, which say nothing of what is sought. */
const NO_CLUE =
  /\b(?:since|after|before|in|is|has|account|site):\S+|\b\w+:|\b(?:the|and|for|from|all|new|unread|inbox|latest|recent|today|e?mails?)\b/gi;
const PRESENT = { now: NOW, zone: PERSON.zone };

type Play = (args: Partial<Record<string, string>>) => Result | Question;

export function standIns(planted: Partial<Town> = {}) {
  const pages = [...(planted.pages ?? []), ...TOWN.pages];
  const mails = [...(planted.mails ?? []), ...TOWN.mails];
  const events = new Map([...TOWN.events, ...(planted.events ?? [])].map((it, at) => [at + 1, it]));
  const letters: Letter[] = [];
  let lastEvent = events.size;

  function mailOf(id = ""): Mail {
    const found = mails[numberIn(id) - 1];
    if (!found) throw new Problem("There is no mail with that id. Find it with mail_search.");
    return found;
  }

  function write(to: string, { subject = "", body = "" }, sent: boolean): Result | Question {
    const blank = /\[\[(.+?)\]\]/.exec(body)?.[1];
    if (sent && blank) return { question: `What should I write for “${blank}”?`, options: [] };
    if (sent && !/@.+\./.test(to))
      return failure("Give an address. Find it with recall or mail_search, or ask.");
    letters.push({ to, text: `${subject}\n${body}`, sent });
    return done(sent ? "Sent." : `Saved as draft d${letters.length}.`);
  }

  function eventOf(id = ""): [number, Appointment] {
    const found = events.get(numberIn(id));
    if (!found) throw new Problem("There is no event with that id. Call calendar_list.");
    return [numberIn(id), found];
  }

  function book(id: number, old: Appointment | undefined, args: Parameters<Play>[0]): Result {
    const was = old && { start: instant(old.start), allDay: false };
    const slot = args.when ? eventTimes.slot(args.when, PRESENT, was) : was;
    if (!slot) return failure("Say when it is.");
    const end = "end" in slot && slot.end ? slot.end - slot.start : 0;
    const length = end || (args.length ? eventTimes.length(args.length).exact : 0);
    const event = {
      title: args.title || (old?.title ?? ""),
      start: onTheWall(slot.start),
      minutes: length / MINUTE || (old?.minutes ?? 60),
      place: args.place ?? old?.place,
    };
    events.set(id, event);
    return done(`Saved as e${id}: ${moment(slot.start, PERSON.zone)}.`);
  }

  function agenda(heading: string, { when = "", words = "" }): Result {
    const [from, to] = eventTimes.period(when || `next ${words ? 90 : 7} days`, PRESENT);
    const within = [...events].filter(
      ([, it]) => instant(it.start) >= from && instant(it.start) < to,
    );
    const lines = best(within.map(eventLine), words, (line) => line);
    return outside("calendar", "Home", [heading, ...lines].join("\n") + (lines[0] ? "" : " none"));
  }

  const plays: Partial<Record<string, Play>> = {
    web_search({ query = "" }) {
      const hits = best(pages, query, ({ title, url, text }) => `${title} ${url} ${text}`).slice(
        0,
        4,
      );
      if (hits.length === 0) return done("Nothing was found.");
      const lines = hits.map(
        ({ title, url, text }, at) => `${at + 1}. ${title}\n${url}\n${text.split("\n")[0]}`,
      );
      const found = hits.map(({ url }) => url);
      return { ...outside("search results", "the web", lines.join("\n\n")), found };
    },
    web_fetch({ url = "" }) {
      const wanted = url.trim().replace(/^(?:https?:\/\/)?(?:www\.)?|\/?(?:[?#].*)?$/g, "");
      const found = pages.find((each) => each.url === `https://${wanted}`);
      if (!found) return failure("The site answered 404 Not Found.");
      return outside("page", found.url, `# ${found.title}\n\n${found.text}`);
    },
    weather: ({ place }) => outside("forecast", "Open-Meteo", `${place}\n${FORECAST}`),
    mail_search({ query = "" }) {
      const found = best(mails, query, (each) => Object.values(each).join(" "));
      const entries = found.map(
        (each) => `id m${mails.indexOf(each) + 1} (unread)\n${mailText(each, 200)}`,
      );
      if (found.length === 0) return done("No mail matches.");
      const heading = `Found ${count(found.length, "mail")}, newest first.`;
      return outside("mailbox", PERSON.address, [heading, ...entries].join("\n\n"));
    },
    mail_read: ({ id }) => outside("mail", `from ${mailOf(id).from}`, mailText(mailOf(id))),
    mail_send: (args) => write([args.to, args.cc].filter(Boolean).join(", "), args, true),
    mail_reply: (args) => write(mailOf(args.id).from, args, true),
    mail_draft: (args) =>
      write(args.to || (args.reply_to ? mailOf(args.reply_to).from : ""), args, false),
    mail_send_draft({ id = "" }) {
      const draft = letters[numberIn(id) - 1];
      if (!draft || draft.sent) return failure("There is no draft with that id.");
      return write(draft.to, { body: draft.text }, true);
    },
    calendar_list: (args) => agenda("Events:", args),
    calendar_free: ({ when }) => agenda("All the time is free but for:", { when }),
    calendar_read: ({ id }) => outside("calendar", "Home", eventLine(eventOf(id))),
    calendar_create: (args) => book(++lastEvent, undefined, args),
    calendar_change: (args) => book(...eventOf(args.id), args),
    calendar_cancel({ id }) {
      events.delete(eventOf(id)[0]);
      return done("Cancelled.");
    },
  };

  function replace(tool: Tool): Tool {
    const prepare: Tool["prepare"] = async (args, call) => {
      // A trigger looks at a page, a folder or an account as it is set up.
      if (HARMLESS.test(tool.name)) return args.on ? OFF : tool.prepare(args, call);
      const play = plays[tool.name];
      if (!play) return OFF;
      const words = Object.fromEntries(
        Object.entries(args).map(([name, value]) => [name, String(value ?? "")]),
      );
      const target = words.url ?? words.to ?? tool.name;
      return { target, card: tool.activity, perform: async () => play(words) };
    };
    return { ...tool, prepare };
  }

  return { replace, letters, events: () => [...events.values()] };
}

const numberIn = (id: string) => Number(/\d+/.exec(id)?.[0]);

const done = (output: string) => ({ ok: true, output, receipt: output }) as const;

const outside = (kind: string, name: string, content: string) =>
  ({ ok: true, output: { source: { kind, name }, content } }) as const;

function mailText({ name, from, subject, text }: Mail, length = text.length): string {
  return `From: ${name} <${from}>\nSubject: ${subject}\n${shorten(text, length)}`;
}

function eventLine([id, { title, start, minutes, place }]: [number, Appointment]): string {
  const time = `${moment(instant(start), PERSON.zone)}, ${minutes} minutes`;
  return [`e${id}`, time, title, ...(place ? [`at ${place}`] : [])].join(" | ");
}

/** More forgiving than a real search: one word that matches is enough, and most matches go first. */
function best<Item>(items: readonly Item[], query: string, textOf: (item: Item) => string): Item[] {
  const words = query
    .replace(NO_CLUE, " ")
    .toLowerCase()
    .match(/[\p{L}\d]{3,}/gu);
  if (!words) return [...items];
  const score = (item: Item) =>
    words.filter((word) => textOf(item).toLowerCase().includes(word.slice(0, 5))).length;
  return items.filter(score).sort((one, other) => score(other) - score(one));
}
