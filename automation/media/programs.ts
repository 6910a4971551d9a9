/** Runs ffmpeg and the engines: from a list of arguments, in a folder that is removed afterwards. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { findVoiceProgram, type VoiceProgram } from "../../core/config-voice.ts";
import { code } from "../../core/markdown.ts";
import { codeOf } from "../../core/problem.ts";
import { EngineTrouble } from "../../core/speech.ts";
import { shorten } from "../../core/words.ts";

export const INPUT = "input";
const PASSED_ON = /^(PATH|HOME|LANG|LC_\w+|(DY)?LD_LIBRARY_PATH|ESPEAK_DATA_PATH|(CUDA|GGML)_\w+)$/;
const MOST_SAID = 20_000;

interface Job<Names> {
  readonly kind: VoiceProgram;
  /** In place of the usual program. */
  readonly named?: string;
  readonly args: readonly string[];
  /** Bytes are put into the file `INPUT`, and text goes to standard input. */
  readonly input: Buffer | string;
  /** The files that it writes. */
  readonly outputs: Names;
}

/** It ran, and made nothing. */
export class Failed extends EngineTrouble {}

type Contents<Names> = { [Index in keyof Names]: Buffer };

export type Runner = <const Names extends readonly string[]>(
  job: Job<Names>,
  signal: AbortSignal,
) => Promise<Contents<Names>>;

export function runnerIn(folder: string, all: NodeJS.ProcessEnv): Runner {
  const env = Object.fromEntries(Object.entries(all).filter(([name]) => PASSED_ON.test(name)));
  return async ({ kind, named, args, input, outputs }, signal) => {
    const program = findVoiceProgram(kind, env, named);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const cwd = await mkdtemp(join(folder, "work-"));
    try {
      if (typeof input !== "string") await writeFile(join(cwd, INPUT), input);
      signal.throwIfAborted();
      const child = spawn(program, args, { cwd, env, stdio: ["pipe", "ignore", "pipe"] });
      child.stdin.on("error", () => {}).end(typeof input === "string" ? input : "");
      let said = "";
      child.stderr.setEncoding("utf8").on("data", (more) => {
        if (said.length < MOST_SAID) said += more;
      });
      const kill = () => {
        child.kill("SIGKILL");
        // A wrapper's own child would hold the pipe open.
        child.stderr.destroy();
      };
      signal.addEventListener("abort", kill);
      const [status] = await once(child, "close")
        .catch((error: unknown) => {
          throw new EngineTrouble(`${code(program)} can't be started (${codeOf(error)}).`);
        })
        .finally(() => signal.removeEventListener("abort", kill));
      signal.throwIfAborted();
      // whisper-cli exits with 0 after most errors, so only the file tells.
      const made =
        status === 0 &&
        (await Promise.all(outputs.map((name) => readFile(join(cwd, name)))).catch(
          () => undefined,
        ));
      if (made) return made as Contents<typeof outputs>;
      const reason = /^.*error.*/im.exec(said)?.[0] ?? said.trim().split("\n").at(-1);
      const why = reason
        ? code(shorten(reason.trim(), 200))
        : `it ended with ${status ?? "a crash"}`;
      throw new Failed(`${kind} failed: ${why}. The owner can check it under Settings → Voice.`);
    } finally {
      await rm(cwd, { recursive: true, force: true });
    }
  };
}
