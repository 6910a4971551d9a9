/**
 * Git obeys settings, hooks and attributes that a worker or a command may have written. So it runs
 * in the shell's sandbox too, with no network and only the folders that the step needs.
 */
import { devNull } from "node:os";
import { Problem } from "../../core/problem.ts";
import { GitTrouble, type Ran } from "../../core/workbench.ts";
import { closedPlaces } from "../files/grants.ts";
import { launch, type Program, type Setting } from "../shell/launching.ts";
import type { RunnerParts } from "../shell/runner.ts";
import type { Mount } from "../shell/view.ts";

export interface BenchParts extends RunnerParts {
  readonly resolve: (reference: string) => string;
  readonly mask: (text: string) => string;
}

export const GIT_SECONDS = 900;
/** A script ends with this when what it printed is a sentence for the person. */
const REFUSED = "exit code 42";

const IDENTITY = {
  ...{ GIT_AUTHOR_NAME: "Reeve", GIT_AUTHOR_EMAIL: "reeve@localhost" },
  ...{ GIT_COMMITTER_NAME: "Reeve", GIT_COMMITTER_EMAIL: "reeve@localhost" },
};

/** Settings in the environment win over a repository's own. */
const PRELUDE = `set -eu
export GIT_CONFIG_COUNT=0 GIT_NO_REPLACE_OBJECTS=1
setting() {
  export "GIT_CONFIG_KEY_$GIT_CONFIG_COUNT=$1" "GIT_CONFIG_VALUE_$GIT_CONFIG_COUNT=$2"
  GIT_CONFIG_COUNT=$((GIT_CONFIG_COUNT + 1))
}
refuse() { echo "$1"; exit 42; }
setting core.hooksPath ${devNull}
for key in core.fsmonitor core.quotePath commit.gpgSign maintenance.auto submodule.recurse; do
  setting $key false
done
setting gc.auto 0
`;

export function mount(from: string, at: string, write = false): Mount {
  return { from, at, write, hidden: [] };
}

export function refuseIfStopped({ aborted }: AbortSignal): void {
  if (aborted) throw new Problem("It was stopped.");
}

export class Sandbox {
  constructor(readonly parts: BenchParts) {}

  closed(): string[] {
    const { home, userHome, config } = this.parts;
    return closedPlaces(home, config().files, userHome);
  }

  /** One of the mounts has to be at /workspace, where the program starts. */
  async run(
    program: Program,
    mounts: readonly Mount[],
    signal: AbortSignal,
    more: { seconds?: number; timezone?: string; guard?: Setting["guard"] } = {},
  ): Promise<Ran> {
    refuseIfStopped(signal);
    const { shell } = this.parts.config();
    const { seconds = shell.seconds, timezone = "UTC", guard = this.parts.guard } = more;
    const { output, fault, unstarted } = await launch(
      { ...program, variables: { HOME: "/tmp", ...IDENTITY, ...program.variables } },
      {
        ...{ ...this.parts, guard, timezone, workspace: "/", limits: { ...shell, seconds } },
        sandbox: { mounts, closed: this.closed() },
      },
      signal,
    );
    refuseIfStopped(signal);
    return { output: this.parts.mask([output, unstarted].filter(Boolean).join("\n")), fault };
  }

  /** Values reach the script as variables, so that none is ever read as code. Returns its last line. */
  async git(
    script: string,
    given: Pick<Program, "variables" | "script" | "outlives">,
    mounts: readonly Mount[],
    signal: AbortSignal,
  ): Promise<string> {
    const program = { ...given, argv: ["sh", "-c", PRELUDE + script] };
    const { output, fault } = await this.run(program, mounts, signal, { seconds: GIT_SECONDS });
    const last = output.slice(output.lastIndexOf("\n") + 1);
    if (fault === REFUSED && !output.includes("\n")) throw new Problem(last);
    if (fault) throw new GitTrouble(fault === REFUSED ? output : `${output}\n[git: ${fault}]`);
    return last;
  }
}
