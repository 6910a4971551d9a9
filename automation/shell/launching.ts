/** Gets a command its sandbox, its script and its way to the network, and takes them down again. */
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Clock } from "../../core/clock.ts";
import { hold } from "../../core/held-folder.ts";
import { Problem } from "../../core/problem.ts";
import type { Guard } from "../net/guard.ts";
import { bridged, HANDED, PATH, type Sandbox, sandboxed } from "./bubblewrap.ts";
import { type Ending, type Limits, limited, supervise } from "./limits.ts";

const SOCKET = "proxy";
const MAX_REFUSALS = 5;

/** Stands in `argv` for the path of the script. */
export const SCRIPT = Symbol("script");

export interface Program {
  readonly argv: readonly (string | typeof SCRIPT)[];
  readonly script?: { readonly name: string; readonly source: string | Uint8Array };
  /** Laid over the few that every command has. */
  readonly variables?: NodeJS.ProcessEnv;
  readonly network?: boolean | undefined;
  readonly outlives?: Sandbox["outlives"];
}

export interface Setting {
  readonly workspace: string;
  readonly userHome: string;
  readonly timezone: string;
  readonly limits: Limits;
  /** Without it, the command runs on this machine as it is. */
  readonly sandbox?: Pick<Sandbox, "mounts" | "closed">;
  readonly env: NodeJS.ProcessEnv;
  readonly guard: Pick<Guard, "addresses">;
  readonly clock: Clock;
}

export function inShell(command: string): [shell: string, ...rest: string[]] {
  return [existsSync("/bin/bash") ? "bash" : "sh", "-c", "--", command];
}

export function refuseZeroBytes({ argv }: Program): void {
  if (argv.some((word) => typeof word === "string" && word.includes("\0")))
    throw new Problem("A command can't hold a zero byte.");
}

export async function launch(
  program: Program,
  setting: Setting,
  signal: AbortSignal,
): Promise<Ending> {
  const { workspace, userHome, timezone, limits, sandbox, env, guard, clock } = setting;
  const handed = mkdtempSync(join(tmpdir(), "reeve-"));
  const closers: (() => unknown)[] = [() => rmSync(handed, { recursive: true, force: true })];
  const refusals = new Set<string>();
  try {
    const { script, outlives } = program;
    if (script) writeFileSync(join(handed, script.name), script.source);
    const scriptPath = join(sandbox ? HANDED : handed, script?.name ?? "");
    const argv = [
      ...limited(limits, sandbox ? PATH : (env.PATH ?? PATH), sandbox !== undefined),
      ...program.argv.map((word) => (word === SCRIPT ? scriptPath : word)),
    ];
    if (sandbox && program.network) {
      const { startProxy } = await import("../net/proxy.ts");
      const onFailure = ({ host }: URL, reason: string) => {
        if (refusals.size < MAX_REFUSALS) refusals.add(`[${host}: ${reason}]`);
      };
      closers.push((await startProxy({ guard, socket: join(handed, SOCKET), onFailure })).close);
      argv.unshift(...bridged(SOCKET));
    }
    if (sandbox) argv.unshift(...sandboxed({ ...sandbox, userHome, handed, outlives }));
    const descriptors = sandbox?.mounts.flatMap(({ from }) => {
      const { descriptor, release } = hold(from);
      closers.push(release);
      return descriptor ?? [];
    });
    const clean = {
      ...{ PATH: env.PATH, HOME: userHome, LANG: "C.UTF-8", TZ: timezone },
      ...(sandbox
        ? { XDG_CACHE_HOME: "/tmp/cache", npm_config_cache: "/tmp/cache/npm" }
        : // `systemctl --user` finds its manager by this.
          { XDG_RUNTIME_DIR: env.XDG_RUNTIME_DIR }),
      ...program.variables,
    };
    const cwd = sandbox ? "/" : workspace;
    const ending = await supervise({ argv, cwd, env: clean, descriptors }, limits, clock, signal);
    return { ...ending, output: [ending.output, ...refusals].filter(Boolean).join("\n") };
  } finally {
    for (const close of closers.reverse()) await close();
  }
}
