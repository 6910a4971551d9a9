/** What a coding program needs in its sandbox. */
import { existsSync } from "node:fs";
import type { Coder } from "../../core/config-coders.ts";
import { code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { programOn } from "../../core/program-path.ts";
import { isWithin, realPath } from "../../core/real-path.ts";
import { REFERENCE } from "../../core/secrets.ts";
import { expanded, isAmong } from "../files/grants.ts";
import type { Sandbox } from "./sandbox.ts";

export function installationOf({ name, run, env: wanted, folders }: Coder, sandbox: Sandbox) {
  const { env, userHome, resolve } = sandbox.parts;
  const found = programOn([expanded(run[0] ?? "", userHome)], env);
  if (!found)
    throw new Problem(`The program of the coder ${name} isn't installed, or isn't on PATH.`);
  const program = realPath(found).path;
  const closed = sandbox.closed();
  const named = folders.map((folder) => realPath(expanded(folder, userHome)).path);
  const all = named.some((folder) => isWithin(folder, program)) ? named : [...named, program];
  const isClosed = (path: string) =>
    isAmong(closed, path) || closed.some((place) => isAmong([path], place));
  const bad = all.find((path) => !existsSync(path) || isClosed(path));
  if (bad) {
    throw new Problem(
      `The coder ${name} can't have ${code(bad)}: it is missing, or no tool may touch what is there. Change that in config.yaml.`,
    );
  }
  const variables = Object.entries(wanted).map(([key, value]) => [
    key,
    REFERENCE.test(value) ? resolve(value) : value,
  ]);
  return { program, folders: all, variables: Object.fromEntries(variables) as NodeJS.ProcessEnv };
}
