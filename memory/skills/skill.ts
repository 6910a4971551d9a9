/** Reads a `SKILL.md` in the common format. */
import { z } from "zod";
import { frontMatterOf, parseFrontMatter } from "../../core/front-matter.ts";
import { nearest } from "../../core/nearest.ts";
import { Problem } from "../../core/problem.ts";
import { count } from "../../core/words.ts";

export const SKILL_FILE = "SKILL.md";

const MAX_DESCRIPTION = 1024;
const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}-]{0,63}$/u;
/** What other assistants call the same tools. `Bash(git:*)` is none of them: it can't be enforced. */
const ELSEWHERE: Readonly<Record<string, string>> = {
  read: "file_read",
  write: "file_write",
  edit: "file_write",
  glob: "file_list",
  ls: "file_list",
  webfetch: "web_fetch",
  websearch: "web_search",
  bash: "shell_run",
};

const allowedTools = z.union([z.string(), z.array(z.string())]).nullable();

export interface SkillText {
  readonly name: string;
  readonly description: string;
  /** Names of tools and sets. Without it, the skill sets no limit. */
  readonly tools?: readonly string[];
  /** It is loaded only when asked for by name. */
  readonly unlisted: boolean;
  readonly body: string;
}

export function skillName(written: string): string {
  return written
    .trim()
    .normalize("NFC")
    .toLowerCase()
    .replace(/[\s_]+/g, "-");
}

/** Throws a `Problem` that says what to mend. */
export function readSkill(text: string, folder: string): SkillText {
  const front = frontMatterOf(text);
  if (!front) {
    throw new Problem('It must open with a name and a description between two "---" lines.');
  }
  const { fields } = parseFrontMatter(front);
  // A slip in this key must not lift the limit.
  const field = (key: string) =>
    fields[key in fields ? key : (nearest(key, Object.keys(fields)) ?? key)];
  const written = fields.name ?? fields.Name ?? folder;
  const name = typeof written === "object" ? "" : skillName(String(written));
  if (!NAME.test(name))
    throw new Problem("Give it a name of up to 64 letters, digits and hyphens.");
  const given = field("description");
  const description = typeof given === "string" ? given.replace(/\s+/g, " ").trim() : "";
  if (!description || description.length > MAX_DESCRIPTION) {
    const most = count(MAX_DESCRIPTION, "character");
    throw new Problem(`Give it a description, of up to ${most}, that says when to use it.`);
  }
  const body = front.body.trim();
  if (!body) throw new Problem('Write its instructions below the second "---" line.');
  const unlisted = field("disable-model-invocation") === true;
  return { name, description, tools: toolsIn(field("allowed-tools")), unlisted, body };
}

function toolsIn(value: unknown): string[] | undefined {
  if (value === undefined) return undefined;
  const { success, data } = allowedTools.safeParse(value);
  if (!success) throw new Problem("Write allowed-tools as a list of tools' names.");
  const names = [data ?? []].flat().flatMap((each) => each.match(/[^\s,(]+(?:\([^)]*\)?)?/g) ?? []);
  const own = (name: string) =>
    Object.hasOwn(ELSEWHERE, name.toLowerCase()) ? ELSEWHERE[name.toLowerCase()] : undefined;
  return [...new Set(names.map((name) => own(name) ?? name))];
}
