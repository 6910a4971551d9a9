/** Reads a chat page's profile from JSON. */
import { type PageProfile, pageProfile } from "./config-web-model.ts";
import { nearest } from "./nearest.ts";
import { messageOf, Problem } from "./problem.ts";
import { shorten } from "./words.ts";

export const MAX_PROFILE_BYTES = 16 * 1024;

/** `written` is what the file says, without defaults. Throws a `Problem` with a line for each fault. */
export function readProfile(text: string): { written: unknown; profile: PageProfile } {
  let written: unknown;
  try {
    // Text copied from a web page has no-break spaces where it seems to have spaces.
    written = JSON.parse(text.replaceAll("\u00a0", " "));
  } catch (error) {
    const at = /at position (\d+)/.exec(messageOf(error))?.[1];
    const line = at ? ` at line ${text.slice(0, Number(at)).split("\n").length}` : "";
    throw new Problem(
      `The profile isn't valid JSON${line}. Use straight double quotes, no comments, and no comma after the last value.`,
    );
  }
  if (typeof written !== "object" || Array.isArray(written)) {
    throw new Problem('A profile is one JSON object, such as {"url": …, "input": …}.');
  }
  const { data: profile, error } = pageProfile.safeParse(written);
  if (profile) return { written, profile };
  const faults = error.issues.flatMap((issue) => {
    if (issue.code !== "unrecognized_keys") return `For ${issue.path.join(".")}, ${issue.message}.`;
    return issue.keys.map((key) => {
      const meant = nearest(key, issue.message.split(", "));
      const hint = meant ? `Did you mean "${meant}"?` : `The keys are ${issue.message}.`;
      return `Unknown key ${JSON.stringify(shorten(key, 24))}. ${hint}`;
    });
  });
  throw new Problem(["The profile can't be used.", ...faults.slice(0, 10)].join("\n"));
}
