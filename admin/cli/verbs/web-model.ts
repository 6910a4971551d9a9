import { readFileSync, statSync } from "node:fs";
import { decodeText } from "../../../core/decode.ts";
import { code, literal } from "../../../core/markdown.ts";
import { MAX_PROFILE_BYTES } from "../../../core/page-profile-file.ts";
import { messageOf, Problem } from "../../../core/problem.ts";
import { size } from "../../../core/words.ts";
import { operate } from "../reeve.ts";
import { type Cli, type Printing, verb } from "./topic.ts";

export function webModelVerbs({ program, open, print }: Cli): void {
  const web = program.command("web-model").description("use a chat page as a model");

  verb(web, "try <name-or-file>", "send the page one message, and check each stage").action(
    async (which: string, options: Printing) => {
      const { stages } = await operate(open, "webModelTry", named(which));
      const lines = stages.flatMap(({ name, ok, detail, screenshot }) => [
        `${ok ? "✓" : "✗"} ${name}: ${detail}`,
        ...(screenshot ? [`A picture of what it showed is in ${code(screenshot)}.`] : []),
      ]);
      const ok = stages.every((stage) => stage.ok);
      print(options, { ok, stages }, lines, ok);
    },
  );

  verb(web, "save <name> <file>", "check a JSON profile, and put it in the config").action(
    async (name: string, file: string, options: Printing) => {
      const saved = await operate(open, "webModelSave", { name, json: read(file) });
      const use = saved.first
        ? "It is the first model, so it answers from now on."
        : `Send ${code(`/model ${name}`)} in a chat to use it.`;
      print(options, saved, [`Saved. ${use}`]);
    },
  );

  verb(web, "sign-in <name-or-file>", "open the page for you, on the admin page").action(
    async (which: string, options: Printing) => {
      const { url } = await operate(open, "webModelSignIn", named(which));
      print(options, { url }, [literal(url), "Follow this link, and sign in on the Browser page."]);
    },
  );
}

function named(which: string) {
  return /\.json$|\//i.test(which) ? { json: read(which) } : { name: which };
}

function read(file: string): string {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error("it is not a file");
    if (stats.size > MAX_PROFILE_BYTES) throw new Error(`it is over ${size(MAX_PROFILE_BYTES)}`);
    return decodeText(readFileSync(file));
  } catch (error) {
    throw new Problem(
      `Reeve can't read ${file} (${messageOf(error)}). Give a profile's JSON file.`,
    );
  }
}
