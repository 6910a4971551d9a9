/** What code says of a worker's work, from the disk alone. It goes above whatever a model says. */
import { code } from "../../core/markdown.ts";
import { count, shorten } from "../../core/words.ts";
import type { Changes } from "../../core/workbench.ts";

const FILES_NAMED = 8;

const CHANGED =
  "fixed|changed|edited|updated|modified|added|removed|deleted|created|wrote|written|rewrote|rewritten|" +
  "renamed|refactored|implemented|patched|corrected|replaced|resolved|repaired|applied|committed|" +
  "made (?:the|a|some|these) (?:\\w+ )?(?:change|fix|edit)\\w*";
const CLAIM = new RegExp(
  [
    String.raw`\b(?:I|we)(?:['’]ve| have)?(?: \w+ly| just| now| also)* (?:${CHANGED})\b`,
    String.raw`(?:^[^\w\n]*|[.!:,;] |\band )(?:${CHANGED})\b`,
    String.raw`\b(?:ha(?:s|ve) been|(?:is|are) now)(?: \w+ly)? (?:${CHANGED})\b`,
    String.raw`\b(?:is|are|['’]s) fixed\b|\bnow pass|\bpass\w* now\b`,
    // What the run loop puts in the place of a false claim.
    "spoke of an action that it never took",
  ]
    .map((form) => `(?:${form})(?! (?:no|nothing|none)\\b)`)
    .join("|"),
  "im",
);

const OF_THE_CHECK = new RegExp(
  [
    "(?:^|/)(?:tests?|specs?|__tests__|__snapshots__|testdata|fixtures)/",
    "(?:^|[/._-])(?:tests?|specs?)[._-][^/]*$",
    String.raw`(?:^|/)(?:package\.json|makefile|justfile|conftest\.py|pytest\.ini|tox\.ini|pyproject\.toml|setup\.cfg|(?:jest|vitest)\.config\.\w+|\.mocharc\.\w+)$`,
  ].join("|"),
  "i",
);

/** What git, an editor, a shell, CI or a coding agent obeys by itself, once it is merged. */
const OBEYED = new RegExp(
  [
    String.raw`(?:^|/)\.(?:husky|githooks|vscode|idea|devcontainer|claude|cursor|github/workflows)/|^hooks/[a-z]+-[a-z-]+$`,
    String.raw`(?:^|/)(?:\.(?:envrc|gitmodules|gitattributes|local-only|mcp\.json|gitlab-ci\.yml|pre-commit-config\.yaml)|lefthook\.yml|(?:agents|claude|gemini)\.md)$`,
  ].join("|"),
  "i",
);

interface Findings {
  readonly task: number;
  readonly project: string;
  readonly changes: Pick<Changes, "branch" | "commit" | "files" | "added" | "removed" | "patch">;
  /** Where the changes are. */
  readonly kept: "branch" | "patch" | "nowhere";
  readonly check?: {
    readonly command: string;
    readonly fault?: string;
    readonly usual: string | null;
  };
  readonly report: string;
  readonly holdsSecret: boolean;
}

export function claimsChanges(report: string): boolean {
  return CLAIM.test(report.replace(/```[\s\S]*?```/g, ""));
}

/** Those that look like tests or their settings, or that the command names. */
export function checkedBy(command: string, files: readonly string[]): string[] {
  const named = command.split(/[\s;&|<>()"'=]+/).map((word) => word.replace(/^\.\//, ""));
  return files.filter((file) => named.includes(file) || OF_THE_CHECK.test(file));
}

/** Each line begins with a receipt's mark, which a model's text can't have. */
export function stampOf({ task, project, changes, kept, check, ...rest }: Findings): string {
  const { files, added, removed, branch, commit } = changes;
  const size = `${count(files.length, "file")} changed (+${added} −${removed})`;
  const title = `**Task #${task} in ${project}:**`;
  const where = {
    branch: `✓ On the branch ${code(branch)}, at ${code(commit.slice(0, 10))}`,
    patch: "✓ Kept aside, since the project is a plain folder",
    nowhere: "✗ None of that is kept",
  };
  const own = check ? checkedBy(check.command, files) : [];
  const obeyed = kept === "nowhere" ? [] : files.filter((file) => OBEYED.test(file));
  const command = check && code(shorten(check.command, 80));
  const lines = [
    files.length > 0 ? `✓ ${title} ${size}: ${listed(files)}` : `✓ ${title} no file changed`,
    files.length > 0 && where[kept],
    check?.fault && `✗ The check failed (${check.fault}): ${command}`,
    check && !check.fault && `✓ The check passed: ${command}`,
    check?.usual &&
      check.usual !== check.command &&
      `✗ The project's own check was not run: ${code(shorten(check.usual, 80))}`,
    !check && files.length > 0 && kept !== "nowhere" && "✗ No check was run, since none was set",
    own.length > 0 && `✗ ⚠️ It changed the tests or the check itself: ${listed(own)}`,
    obeyed.length > 0 && `✗ ⚠️ It changed what other programs obey unasked: ${listed(obeyed)}`,
    !changes.patch && "✗ ⚠️ The changes are too large to show, or to search for your secrets",
    rest.holdsSecret && "✗ ⚠️ The changes hold one of your secrets",
    files.length === 0 &&
      claimsChanges(rest.report) &&
      "✗ ⚠️ **The report claims changes, but the disk shows none**",
  ];
  return lines.filter(Boolean).join("\n");
}

function listed(files: readonly string[]): string {
  const named = files.slice(0, FILES_NAMED).map((file) => code(shorten(file, 80)));
  const more = files.length - named.length;
  return named.join(", ") + (more > 0 ? ` and ${more} more` : "");
}
