/** The skills on disk: the owner's in `skills/`, and those that come with Reeve. */
import { readdirSync, realpathSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { SECOND } from "../../core/clock.ts";
import { decodeText, isBinary } from "../../core/decode.ts";
import { explain, readBytes } from "../../core/disk.ts";
import type { Services } from "../../core/feature.ts";
import { code } from "../../core/markdown.ts";
import { nearest } from "../../core/nearest.ts";
import { Problem } from "../../core/problem.ts";
import { isWithin, realPath } from "../../core/real-path.ts";
import { count } from "../../core/words.ts";
import { entriesOf } from "../notes/folder.ts";
import { readSkill, SKILL_FILE, type SkillText, skillName } from "./skill.ts";

export const skillTables = `
  -- What the owners have been told is broken.
  CREATE TABLE skill_faults (fault TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
`;

const BUNDLED = fileURLToPath(new URL("bundled", import.meta.url));
const COARSEST_FILE_TIME = 2 * SECOND;
const MAX_SKILL_BYTES = 100 * 1024;
const MAX_RESOURCE_BYTES = 1024 * 1024;

export interface Skill extends SkillText {
  /** With links resolved. */
  readonly path: string;
  /** Its name in `skills/`. A bundled skill has none. */
  readonly folder?: string;
}

export class Repertoire {
  readonly root: string;
  /** By path. Each turn looks at every skill, so one is read again only if it changed. */
  readonly #loaded = new Map<string, { file: string; stamp: string; skill: Skill }>();
  /** Their paths. They change only with Reeve itself. */
  #bundled: string[] | undefined;

  constructor(private readonly parts: Pick<Services, "home" | "store" | "people" | "notify">) {
    this.root = join(parts.home.root, "skills");
  }

  /** As the files stand now. The owner's skill hides a bundled one of the same name. */
  look(): { skills: Skill[]; faults: string[] } {
    this.#bundled ??= foldersIn(BUNDLED).map((folder) => join(BUNDLED, folder));
    const own = foldersIn(this.root).map((folder) => join(this.root, folder));
    const skills = new Map<string, Skill>();
    const faults: string[] = [];
    for (const path of [...this.#bundled, ...own]) {
      try {
        const skill = this.#load(path, this.#bundled.includes(path));
        const twin = skills.get(skill.name)?.folder;
        if (twin) throw new Problem(`${code(`skills/${twin}`)} has the same name. Rename one.`);
        skills.set(skill.name, skill);
      } catch (error) {
        faults.push(`${code(`skills/${basename(path)}`)}: ${explain(error)}`);
      }
    }
    this.#report(faults);
    return { skills: [...skills.values()], faults };
  }

  need(written: string): Skill {
    const { skills } = this.look();
    const found = skills.find(({ name }) => name === skillName(written));
    if (found) return found;
    const names = skills.map(({ name }) => name);
    const meant = nearest(written, names);
    const hint = meant ? `Did you mean ${meant}?` : `There are: ${names.join(", ")}.`;
    throw new Problem(`There's no such skill. ${hint}`);
  }

  #load(folder: string, isBundled: boolean): Skill {
    const known = this.#loaded.get(folder);
    if (known && (isBundled || known.stamp === stampOf(folder, known.file))) return known.skill;
    const { path } = realPath(folder);
    const found = statSync(path, { throwIfNoEntry: false });
    if (!found?.isDirectory()) {
      throw new Problem(`A skill is a folder with a ${SKILL_FILE} in it, and this is no folder.`);
    }
    const file = readdirSync(path).find((name) => /^skill\.md(\.txt)?$/i.test(name));
    if (!file) throw new Problem(`It has no ${SKILL_FILE}.`);
    const stamp = stampOf(folder, file);
    const text = readSkill(textIn(path, file, MAX_SKILL_BYTES), basename(folder));
    const skill = isBundled ? { ...text, path } : { ...text, path, folder: basename(folder) };
    if (stamp) this.#loaded.set(folder, { file, stamp, skill });
    return skill;
  }

  #report(faults: readonly string[]): void {
    const { store, people, notify } = this.parts;
    const told = store.all<{ fault: string }>("SELECT * FROM skill_faults").map((row) => row.fault);
    const news = faults.filter((fault) => !told.includes(fault));
    if ((news.length === 0 && told.length === faults.length) || people.owners().length === 0)
      return;
    store.transaction(() => {
      store.run("DELETE FROM skill_faults");
      for (const fault of faults) store.run("INSERT OR IGNORE INTO skill_faults VALUES (?)", fault);
      if (news.length > 0)
        for (const { id } of people.owners()) notify(id, { markdown: skipped(news) });
    });
  }
}

/** None for a file so fresh that another change could still get the same time. */
function stampOf(folder: string, file: string): string | undefined {
  try {
    const path = realpathSync.native(join(folder, file));
    const { ino, size, ctimeMs } = statSync(path);
    return Date.now() - ctimeMs < COARSEST_FILE_TIME
      ? undefined
      : `${ino} ${size} ${ctimeMs} ${path}`;
  } catch {
    return undefined;
  }
}

export function skipped(faults: readonly string[]): string {
  const lines = faults.map((fault) => `- ${fault}`).join("\n");
  return `I'm skipping ${count(faults.length, "skill")} that I can't read:\n\n${lines}`;
}

/** A loose Markdown file counts, so that whoever put it there hears why it does nothing. */
export function foldersIn(root: string): string[] {
  return entriesOf(root)
    .filter(({ name }) => !/^(\.|__MACOSX$|readme\.md$)/i.test(name))
    .filter((entry) => !entry.isFile() || /\.md$/i.test(entry.name))
    .map(({ name }) => name)
    .sort();
}

/** Ordinary files at any depth, apart from hidden ones. */
export function filesIn(folder: string, prefix = ""): string[] {
  return entriesOf(join(folder, prefix))
    .filter(({ name }) => !name.startsWith(".") && name !== "node_modules")
    .flatMap((entry) => {
      if (entry.isDirectory()) return filesIn(folder, `${prefix}${entry.name}/`);
      return entry.isFile() ? [prefix + entry.name] : [];
    })
    .sort();
}

/** Whatever `file` says, and wherever a link in it leads, only the skill's own folder is read. */
export function textIn(folder: string, file: string, limit = MAX_RESOURCE_BYTES): string {
  const { path, resolved } = realPath(`${folder}/${file}`);
  const isHidden = /[/\\]\./.test(path.slice(folder.length));
  if (!resolved || !isWithin(folder, path) || isHidden) {
    throw new Problem("Only files inside the skill's own folder can be read.");
  }
  const bytes = readBytes(path, limit);
  if (!bytes) throw new Problem("The skill has no such file.");
  if (isBinary(bytes)) throw new Problem("That file isn't text.");
  return decodeText(bytes);
}
