/** `/note` writes and `/notes` does the rest, so that no note is ever taken for an order. */
import type { Answer, ButtonHandler, Command, Request } from "../../core/command.ts";
import type { Services } from "../../core/feature.ts";
import { isOutside, trusted } from "../../core/label.ts";
import { block, code, paragraphs, unmarked } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { count, shorten } from "../../core/words.ts";
import { refuseIfSupervised, scopesAt } from "../memories/rights.ts";
import { SHARED } from "../scope.ts";
import type { Index } from "../search/item.ts";
import type { Changes } from "./changes.ts";
import { type Fetching, isLink } from "./fetching.ts";
import { readTitle, titleOf } from "./names.ts";
import type { Entry, Pages } from "./pages.ts";
import { skipped, type Upkeep } from "./upkeep.ts";
import { type Plan, receiptFor, type Wiki } from "./wiki.ts";

const INBOX = "Inbox";
const UNDO = "note";
const LISTED = 40;
const SHOWN = 12_000;
/** The colon of a time or an address has no space after it. */
const TO_PAGE = /^([^:：\n]{1,80})(?::\s|：)\s*(\S.*)$/s;
const USAGE = [
  "`/note buy milk` adds to your Inbox page, and `/note Trip: pack boots` to the page Trip",
  "`/note shared/Wifi: …` writes for the whole household",
  "`/note LINK` or `/notes save FILE` saves a web page or a file",
  "`/notes Trip` shows a page, or searches for those words",
  "`/notes delete PAGE`, `/notes undo` and `/notes rebuild`",
  "`/notes local FOLDER` keeps a folder from any model beyond this machine, until `/notes local FOLDER off`",
].join("\n");

export function noteCommands(
  parts: Pick<Services, "audit" | "people" | "tell"> & {
    index: Index;
    wiki: Wiki;
    pages: Pages;
    changes: Changes;
    upkeep: Upkeep;
    fetching: Fetching;
  },
): { commands: Command[]; buttons: ButtonHandler[] } {
  const { audit, people, tell, index, wiki, pages, changes, upkeep, fetching } = parts;
  const scopesOf = ({ person }: Request) => scopesAt(person);

  function caveat(request: Request): string {
    const isBehind = scopesOf(request).some((scope) => upkeep.isBehind(scope));
    return isBehind ? "\n\nI'm still reading the files, so there may be more." : "";
  }

  function make({ person }: Request, plan: Plan, remark = ""): Answer {
    refuseIfSupervised(people, person, [plan.scope]);
    const token = changes.make(plan);
    const target = `note ${plan.scope}/${plan.file}`;
    audit.record({ actor: person.id, action: "change note", target, outcome: "done" });
    return {
      markdown: `✓ ${receiptFor(plan)}${remark && `\n\n${remark}`}`,
      buttons: [{ label: "Undo", data: `${UNDO}:${token}` }],
      withoutButtons: "To take it back, send `/notes undo`.",
    };
  }

  function save(request: Request, source: string): Answer {
    fetching.request(request, source);
    return { markdown: "I'm reading it, and will ask you whether to keep it." };
  }

  function write(request: Request): Answer {
    const { person, argument } = request;
    const entries = wiki.list(scopesOf(request));
    const [, title = INBOX, text = argument] = TO_PAGE.exec(argument) ?? [];
    // No card says where this goes, so it reaches the household only if it names them.
    const reach = entries.filter(({ scope }) => scope !== SHARED || readTitle(title).shared);
    const place = wiki.placeFor(reach, person, title);
    const namesake = wiki.find(entries, title);
    const line = /^(?:[-*+#>]|\d+[.)] )|\n/.test(text) ? text : `- ${text}`;
    const remark =
      namesake && namesake.scope !== place.scope
        ? `That is your own page. The household's is ${code(titleOf(namesake))}.`
        : "";
    return make(request, wiki.add(place, line, { person, label: trusted(person.id) }), remark);
  }

  function list(request: Request): Answer {
    const entries = wiki.list(scopesOf(request));
    const sound = entries.filter(({ problem }) => !problem);
    const broken = entries.filter(({ problem }) => problem);
    const lines = sound.slice(0, LISTED).map((entry) => `- ${code(titleOf(entry))}${mark(entry)}`);
    if (sound.length > LISTED) lines.push(`- and ${sound.length - LISTED} more`);
    return {
      markdown: paragraphs(
        lines.join("\n") || "You have no notes yet.",
        caveat(request).trim(),
        broken.length > 0 && skipped(broken),
        USAGE,
      ),
    };
  }

  function show(entries: readonly Entry[], entry: Entry): Answer {
    const { text } = wiki.read(entry);
    const from = wiki.linkingTo(entries, entry).slice(0, LISTED).map(titleOf);
    return {
      markdown: paragraphs(
        code(titleOf(entry)) + mark(entry),
        block(shorten(text.trim(), SHOWN)),
        text.length > SHOWN && `The rest is in ${code(`notes/${entry.scope}/${entry.file}`)}.`,
        from.length > 0 && `Linked from ${from.map(code).join(", ")}.`,
      ),
    };
  }

  function search(request: Request, text: string): Answer {
    const hits = index.byWords({ text, scopes: scopesOf(request), kinds: ["note"], limit: 8 });
    const lines = hits.map(
      (hit) =>
        `- ${code(titleOf({ ...hit, file: `${hit.title}.md` }))}: ${code(excerpt(hit.text, text))}`,
    );
    const found = lines.join("\n") || "No note holds those words. Send /notes to list them.";
    return { markdown: found + caveat(request) };
  }

  function rebuild(request: Request): Answer {
    const scopes = scopesOf(request);
    for (const scope of scopes) pages.distrust(scope);
    const whole = upkeep.refresh(scopes);
    const found = scopes.flatMap((scope) => pages.of(scope));
    for (const scope of new Set(found.map((entry) => entry.scope))) upkeep.record(scope, []);
    const done = `Rebuilt the index from the files: ${count(found.length, "page")}.`;
    return { markdown: whole ? done : "I'm rebuilding the index from the files." };
  }

  function markFolder({ person }: Request, words: string): Answer {
    const folder = words.replace(/\s(?:on|off)$/i, "").trimEnd();
    const localOnly = !/\soff$/i.test(words);
    const markdown = wiki.markFolder(person, folder, localOnly);
    const outcome = localOnly ? "local only" : "any model";
    audit.record({ actor: person.id, action: "mark notes", target: folder, outcome });
    return { markdown };
  }

  const note: Command = {
    name: "note",
    summary: "Write a note, or save a link",
    needs: "memory",
    run(request) {
      if (!request.argument) return list(request);
      return isLink(request.argument) ? save(request, request.argument) : write(request);
    },
  };

  const notes: Command = {
    name: "notes",
    summary: "List, read, search or delete notes",
    needs: "memory",
    run(request) {
      const { person, argument } = request;
      if (!argument) return list(request);
      if (/^undo$/i.test(argument)) return { markdown: changes.undo(person) };
      if (/^rebuild$/i.test(argument)) return rebuild(request);
      const entries = wiki.list(scopesOf(request));
      const entry = wiki.find(entries, argument);
      if (entry) return show(entries, entry);
      const [, verb = "", rest = argument] =
        /^(delete|save|search|local)(?:\s+|$)(.*)$/is.exec(argument) ?? [];
      if (!rest) throw new Problem(USAGE);
      if (/local/i.test(verb)) return markFolder(request, rest);
      if (/save/i.test(verb)) return save(request, rest);
      if (/delete/i.test(verb)) return make(request, wiki.remove(wiki.need(entries, rest), person));
      return search(request, rest);
    },
  };

  const undo: ButtonHandler = {
    prefix: UNDO,
    press({ person, address, argument }) {
      const markdown = changes.undo(person, argument);
      tell(address, markdown);
      return unmarked(markdown);
    },
  };

  return { commands: [note, notes], buttons: [undo] };
}

function mark({ label }: Entry): string {
  return (isOutside(label) ? " (from outside)" : "") + (label.localOnly ? " (local only)" : "");
}

/** From the first line that holds one of the words. */
function excerpt(passage: string, query: string): string {
  const words = query.toLowerCase().match(/\S{3,}/g) ?? [];
  const lines = passage.split("\n");
  const first = lines.findIndex((line) => words.some((word) => line.toLowerCase().includes(word)));
  return shorten(lines.slice(Math.max(first, 0)).join(" ").replace(/\s+/g, " "), 160);
}
