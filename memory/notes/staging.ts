/** A saved link or document waits in staging, unsearched, until the person keeps it. */
import { DAY } from "../../core/clock.ts";
import type { Asker, Card, Ending } from "../../core/decision.ts";
import { fingerprint } from "../../core/disk.ts";
import type { Services } from "../../core/feature.ts";
import { derive, type Label, type Outside, outside } from "../../core/label.ts";
import { block, code, literal } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { count, head, shorten, span } from "../../core/words.ts";
import type { Changes } from "./changes.ts";
import type { Folders } from "./folder.ts";
import { link } from "./logbook.ts";
import { fileFor, firstOf, folded, nameFrom, nameOf, readTitle, STAGING } from "./names.ts";
import { fileFrom, pageFrom } from "./page.ts";
import type { Pages } from "./pages.ts";

/** Fits a page at three bytes a character. */
const MAX_LENGTH = 300_000;
const PREVIEW = 400;
const LIFE = 7 * DAY;

export interface Saving {
  readonly person: string;
  /** Where the card is shown. By default, in their home chat. */
  readonly to?: Card["to"];
  readonly label: Label;
  /** From `stagedFile`. By default the page is named after its title. */
  readonly file?: string;
}

interface Staged extends Saving {
  readonly file: string;
  readonly waiting: string;
  readonly digest: string;
}

/** The file for a name that the person chose. */
export function stagedFile(written: string): string {
  const { shared, name } = readTitle(written);
  if (shared) throw new Problem("A link or document goes to your own notes, not the shared ones.");
  return fileFor(name);
}

export class Staging {
  readonly #ask: Asker<Staged>;

  constructor(
    private readonly parts: Pick<Services, "store" | "decisions" | "notify"> & {
      folders: Folders;
      pages: Pages;
      changes: Changes;
    },
  ) {
    this.#ask = parts.decisions.define("keep note", (staged: Staged, ending) =>
      this.#settle(staged, ending),
    );
  }

  /** Returns the page's name. Saving the same again while it waits changes nothing. */
  stage(saving: Saving, { source, content }: Outside): string {
    const { store, folders, changes } = this.parts;
    const scope = saving.person;
    const file = saving.file ?? `${nameFrom(titleIn(content) ?? lastPartOf(source.name))}.md`;
    const label = derive(scope, [saving.label, outside(source)]);
    const end =
      content.length > MAX_LENGTH ? `\n\n[Cut at ${count(MAX_LENGTH, "character")}.]` : "";
    const text = `${head(content, MAX_LENGTH).trim()}${end}\n`;
    const bytes = Buffer.from(fileFrom({ text, label }, scope));
    const at = (each: string) => folders.read({ scope, file: each });
    const waiting = firstOf(`${STAGING}/${file}`, (each) => at(each)?.equals(bytes) ?? true);
    if (at(waiting)) return nameOf(file);
    store.transaction(() => {
      changes.make({ scope, file: waiting, earlier: undefined, bytes, person: scope });
      this.#offer({ ...saving, label, file, waiting, digest: fingerprint(bytes) }, text);
    });
    return nameOf(file);
  }

  #offer(staged: Staged, text: string, preface = ""): void {
    const { person, to, label, file } = staged;
    const source = label.sources.at(-1);
    this.#ask({
      people: [person],
      to,
      urgent: true,
      life: LIFE,
      markdown: [
        `${preface}**Keep this in your notes as** ${code(nameOf(file))}?`,
        `From the ${source?.kind} ${code(shorten(source?.name ?? "", 200))}, ${count(text.length, "character")}:`,
        block(shorten(text.trim(), PREVIEW)),
        `It stays marked as written by others. Unless you keep it, it is dropped in ${span(LIFE)}.`,
      ].join("\n\n"),
      gist: "whether to keep a saved page",
      choices: [
        { id: "keep", label: "Keep", outcome: "Kept" },
        { id: "discard", label: "Discard", outcome: "Discarded" },
      ],
      data: staged,
    });
  }

  #settle(staged: Staged, ending: Ending): void {
    try {
      const keeper = ending.state === "answered" && ending.choice === "keep" ? ending : undefined;
      this.parts.store.transaction(() => this.#move(staged, keeper?.by.name));
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      const markdown = `I couldn't move ${code(staged.waiting)}. ${error.message}`;
      this.parts.notify(staged.person, { markdown }, ending.state === "answered");
    }
  }

  #move(staged: Staged, keeper: string | undefined): void {
    const { folders, pages, changes, notify } = this.parts;
    const { person, label } = staged;
    const scope = person;
    const earlier = folders.read({ scope, file: staged.waiting });
    if (keeper !== undefined) {
      if (!earlier) throw new Problem("It is no longer there. Save it again.");
      const { text } = pageFrom(earlier, scope);
      const digest = fingerprint(earlier);
      if (digest !== staged.digest) {
        this.#offer({ ...staged, digest }, text, "It has changed, so I'm asking again.\n\n");
        return;
      }
      const taken = new Set(pages.of(scope).map((entry) => folded(entry.file)));
      const isFree = (file: string) => !taken.has(folded(file)) && !folders.read({ scope, file });
      const file = firstOf(staged.file, isFree);
      const bytes = Buffer.from(fileFrom({ text, label }, scope));
      const deed = `${literal(keeper)} kept ${link(file)}`;
      changes.make({ scope, file, earlier: undefined, bytes, person, deed, undoable: true });
      const markdown = `You have a page of that name, so I kept this one as ${code(nameOf(file))}.`;
      if (file !== staged.file) notify(person, { markdown }, true);
    }
    if (earlier) changes.make({ scope, file: staged.waiting, earlier, bytes: undefined, person });
  }
}

function titleIn(content: string): string | undefined {
  return /^\s*(?:Redirected to .*\s+)?(?:Title:|#) (.+)/.exec(head(content, 2000))?.[1];
}

/** Without the number that an attachment gets, or an extension. */
function lastPartOf(source: string): string {
  const url = URL.parse(source);
  if (url) return url.hostname + url.pathname;
  return source.replace(/^attachments\/\d+-|^.*\/|\.\w{1,8}$/g, "");
}
