/** What a person can do with pages. A command and a tool both come here. */
import { derive, type Label } from "../../core/label.ts";
import { code, literal } from "../../core/markdown.ts";
import { nearest } from "../../core/nearest.ts";
import type { Person } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { type Scope, SHARED } from "../scope.ts";
import type { Change } from "./changes.ts";
import type { Folders } from "./folder.ts";
import { link } from "./logbook.ts";
import { fileFor, folded, means, nameOf, type Place, readTitle, titleOf } from "./names.ts";
import { fileFrom, type Page, pageFrom, SEVERAL } from "./page.ts";
import type { Entry, Pages } from "./pages.ts";
import type { Upkeep } from "./upkeep.ts";

export interface Writer {
  readonly person: Person;
  /** Of the new text. */
  readonly label: Label;
}

/** `done` stands before the page's title in a receipt. */
export type Plan = Change & { readonly done: string };

export class Wiki {
  constructor(private readonly parts: { folders: Folders; pages: Pages; upkeep: Upkeep }) {}

  /** As the files stand now, with those that are broken. */
  list(scopes: readonly Scope[]): Entry[] {
    this.parts.upkeep.refresh(scopes);
    return scopes.flatMap((scope) => this.parts.pages.of(scope));
  }

  /** An earlier scope wins, and within one a whole name wins over a page in a folder. */
  find(entries: readonly Entry[], written: string): Entry | undefined {
    const { shared, name } = readTitle(written);
    const meant = entries.filter(
      ({ scope, file }) => (!shared || scope === SHARED) && means(name, file),
    );
    const closest = meant.filter(({ scope }) => scope === meant[0]?.scope);
    return closest.find(({ file }) => folded(nameOf(file)) === folded(name)) ?? closest[0];
  }

  /** `named` are the pages whose titles a refusal may give. */
  need(entries: readonly Entry[], written: string, named = entries): Entry {
    const entry = this.find(entries, written);
    if (entry) return entry;
    const meant = nearest(written, named.map(titleOf));
    throw new Problem(`There's no such page.${meant ? ` Did you mean ${code(meant)}?` : ""}`);
  }

  /** The page that is meant, or else where it would be made. */
  placeFor(entries: readonly Entry[], person: Person, written: string): Place {
    const { shared, name } = readTitle(written);
    const { scope, file } = this.find(entries, written) ?? {
      scope: shared ? SHARED : person.id,
      file: fileFor(name),
    };
    return { scope, file };
  }

  read(place: Place): Page {
    const page = this.#open(place).page;
    if (!page) throw new Problem("There's no such page.");
    return page;
  }

  /** `written` names a folder as a title would, or is "all". Returns Markdown. */
  markFolder(person: Person, written: string, localOnly: boolean): string {
    const { shared, name } = readTitle(`${written.replace(/(?<!\/)\/+$/, "")}/page`);
    const scope = shared ? SHARED : person.id;
    if (shared && person.role !== "owner")
      throw new Problem("Only an owner marks a shared folder.");
    const asked = /^all\/page$/i.test(name) ? "" : name.slice(0, -"/page".length);
    const depth = asked.split("/").length;
    const known = this.list([scope]).map(({ file }) =>
      file.split("/").slice(0, -1).slice(0, depth).join("/"),
    );
    const folder = asked && known.find((each) => folded(each) === folded(asked));
    if (folder === undefined)
      throw new Problem(
        "No page is in such a folder. `/note Health/Visits: …` makes one, and `all` means every note.",
      );
    const isMarked = this.parts.folders.mark(scope, folder, localOnly);
    this.parts.upkeep.refresh([scope]);
    const which = `${shared ? "the shared" : "your"} notes${folder && ` in ${code(folder)}`}`;
    if (localOnly) return `From now on, only a model on this machine sees ${which}.`;
    if (isMarked) throw new Problem("A folder above that one is local only too, so it stays so.");
    return `From now on, any of my models may see ${which}, apart from pages with a mark of their own.`;
  }

  /** A shared page can't link to a private one, since it means the same to everyone. */
  linkingTo(entries: readonly Entry[], page: Entry): Entry[] {
    const shared = entries.filter(({ scope }) => scope === SHARED);
    return entries.filter(({ scope, links }) =>
      links.some(
        (name) =>
          means(readTitle(name).name, page.file) &&
          this.find(scope === SHARED ? shared : entries, name) === page,
      ),
    );
  }

  add(place: Place, text: string, writer: Writer): Plan {
    const { bytes, page } = this.#open(place);
    const start = page?.text.trimEnd() ?? "";
    const continuesList = [start.split("\n").at(-1) ?? "", text].every(isListItem);
    const whole = start + (start && (continuesList ? "\n" : "\n\n")) + text;
    return this.#plan(place, bytes, whole, writer, page?.label, page ? "Added to" : "Saved");
  }

  replace(place: Place, text: string, { person, label }: Writer): Plan {
    const { bytes, page } = this.#open(place);
    // A person may have marked the page local only for whatever is put there.
    const localOnly = label.localOnly || (page?.label.localOnly ?? false);
    const writer = { person, label: { ...label, localOnly } };
    return this.#plan(place, bytes, text, writer, undefined, page ? "Rewrote" : "Saved");
  }

  edit(place: Place, old: string, text: string, writer: Writer): Plan {
    const { bytes, page } = this.#open(place);
    const parts = page?.text.split(old) ?? [];
    const [before = "", after = ""] = parts;
    if (parts.length < 2) throw new Problem("The page doesn't hold that text. Read it first.");
    if (parts.length > 2) throw new Problem("The page holds that text more than once. Give more.");
    // A line that is taken out leaves no empty line or bare bullet behind.
    const line = /(?<=^|\n) *(?:[-*+] (?:\[.\] )?)?$/.exec(before);
    const whole =
      text === "" && line && after.startsWith("\n")
        ? before.slice(0, line.index) + after.slice(1)
        : before + text + after;
    return this.#plan(place, bytes, whole, writer, page?.label, "Edited");
  }

  remove(place: Place, person: Person): Plan {
    return this.#change(place, this.parts.folders.read(place), undefined, person, "Deleted");
  }

  #open(place: Place): { bytes?: Buffer; page?: Page } {
    try {
      const bytes = this.parts.folders.read(place);
      return { bytes, page: bytes && this.parts.folders.pageAt(place, bytes) };
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      throw new Problem(`That page has to be mended in an editor first. ${error.message}`);
    }
  }

  /** `kept` is the label of whatever stays of the page. */
  #plan(
    place: Place,
    earlier: Buffer | undefined,
    text: string,
    { person, label }: Writer,
    kept: Label | undefined,
    done: string,
  ): Plan {
    // What someone was reading is their own business, so the household learns only its kind.
    const sources = label.sources.map(({ kind, name }) => ({
      kind,
      name: place.scope === SHARED ? `that ${person.name} read` : name,
    }));
    const author = !kept || kept.author === person.id ? person.id : SEVERAL;
    const joined = derive(author, [...(kept ? [kept] : []), { ...label, sources }]);
    const lines = `${text.replace(/\r\n?/g, "\n").trimEnd()}\n`;
    const file = fileFrom({ text: lines, label: joined }, place.scope);
    const bytes = Buffer.from(earlier?.includes("\r\n") ? file.replaceAll("\n", "\r\n") : file);
    // Refuses what would be skipped as broken once it was written.
    pageFrom(bytes, place.scope);
    return this.#change(place, earlier, bytes, person, done);
  }

  #change(
    { scope, file }: Place,
    earlier: Buffer | undefined,
    bytes: Buffer | undefined,
    person: Person,
    done: string,
  ): Plan {
    this.parts.folders.check({ scope, file }, bytes);
    const deed = `${literal(person.name)} ${done.toLowerCase()} ${link(file)}`;
    return { scope, file, earlier, bytes, person: person.id, undoable: true, deed, done };
  }
}

export function receiptFor(plan: Plan): string {
  return `${plan.done} the note ${code(titleOf(plan))}`;
}

function isListItem(line: string): boolean {
  return /^\s*(?:[-*+]|\d+[.)]) /.test(line);
}
