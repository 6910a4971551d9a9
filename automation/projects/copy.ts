/** A task's copy of a project, and all that is done in it. */
import { chmodSync, existsSync, readFileSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { allowsSite, siteOf } from "../../core/bounds.ts";
import type { Coder } from "../../core/config-coders.ts";
import { MAX_TEXT_BYTES, makeFolder } from "../../core/disk.ts";
import { Problem } from "../../core/problem.ts";
import type { Changes, Copy, Ground, Ran, Reader } from "../../core/workbench.ts";
import { NetworkProblem } from "../net/network-problem.ts";
import { inShell, type Program, refuseZeroBytes, SCRIPT } from "../shell/launching.ts";
import { hiddenIn, type Mount, TOO_LARGE, WORKSPACE } from "../shell/view.ts";
import { installationOf } from "./coder.ts";
import { OPEN, PUBLISH, RECORD, REOPEN } from "./copy-scripts.ts";
import { editIn, readIn } from "./editing.ts";
import { mount, refuseIfStopped, type Sandbox } from "./sandbox.ts";

const SEARCH = `grep -rnIE --exclude-dir=.git --exclude-dir=node_modules --exclude-dir=.venv -e "$0" |
  cut -c -300 | head -n 200`;

export class WorkingCopy implements Copy {
  readonly #tree: string;
  readonly #record: string;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly of: { task: number; folder: string; ground: Ground; reader: Reader },
    private readonly signal: AbortSignal,
  ) {
    this.#tree = join(of.folder, "tree");
    this.#record = join(of.folder, "record");
  }

  async read(path: string): Promise<string> {
    await this.#open();
    return readIn(this.#tree, path);
  }

  async edit(path: string, old: string, replacement: string): Promise<void> {
    await this.#open();
    editIn(this.#tree, path, old, replacement);
  }

  search(pattern: string): Promise<Ran> {
    return this.#work({ argv: ["sh", "-c", SEARCH, pattern] });
  }

  run(command: string, network?: boolean): Promise<Ran> {
    return this.#work({ argv: inShell(command), network });
  }

  async runCoder(coder: Coder, prompt: string): Promise<Ran> {
    const { program, folders, variables } = installationOf(coder, this.sandbox);
    const argv = ["sh", "-c", 'exec "$@" < "$0"', SCRIPT, program, ...coder.run.slice(1)] as const;
    const script = { name: "prompt", source: prompt };
    const mounts = folders.map((folder) => mount(folder, folder));
    return this.#work(
      { argv, script, variables, network: coder.hosts.length > 0 },
      { mounts, sites: coder.hosts.map((host) => siteOf(host) ?? host), seconds: coder.seconds },
    );
  }

  async record(message: string): Promise<Changes> {
    await this.#open();
    const said = await this.#git(RECORD, { MESSAGE: message.replaceAll("\0", "") });
    const [branch = "", commit = "", base] = said.trim().split(" ");
    const rows = readFileSync(join(this.#record, "numbers"), "utf8")
      .split("\0")
      .filter(Boolean)
      .map((row) => row.split("\t"));
    // A binary file has a dash for each number.
    const total = (column: number) =>
      rows.reduce((sum, row) => sum + (Number(row[column]) || 0), 0);
    const patch = join(this.#record, "patch");
    return {
      ...{ branch, commit, base, added: total(0), removed: total(1) },
      files: rows.map((row) => row.slice(2).join("\t")),
      patch: statSync(patch).size > MAX_TEXT_BYTES ? undefined : readFileSync(patch),
    };
  }

  async reopen(): Promise<void> {
    await this.#git(REOPEN);
  }

  async publish({ branch }: Changes): Promise<void> {
    const mounts = [
      mount(this.#record, WORKSPACE),
      mount(this.#record, "/record"),
      mount(join(this.of.ground.path, ".git"), "/project/.git", true),
    ];
    await this.sandbox.git(PUBLISH, { variables: { BRANCH: branch } }, mounts, this.signal);
  }

  /** One that was cut off while it was being made is made again. */
  async #open(): Promise<void> {
    const { task, folder, ground } = this.of;
    if (existsSync(join(this.#record, "opened"))) return;
    await rm(folder, { recursive: true, force: true });
    refuseIfStopped(this.signal);
    for (const each of [this.#tree, this.#record]) makeFolder(each, 0o700);
    const project =
      ground.holds === "repository" ? mount(ground.path, "/project") : await this.#plainFolder();
    await this.#git(OPEN, { BRANCH: `reeve/task-${task}` }, [project]);
  }

  /** Its credential files are hidden, as from any command. */
  async #plainFolder(): Promise<Mount> {
    const { path } = this.of.ground;
    const { whole, hidden } = await hiddenIn(path, false, [], true);
    if (whole) return { ...mount(path, "/project"), hidden };
    throw new Problem(
      `That folder can't be copied, because ${TOO_LARGE}. Make it a git repository.`,
    );
  }

  #history(): Mount[] {
    const { path, holds } = this.of.ground;
    return holds === "repository"
      ? [mount(join(path, ".git/objects"), "/project/.git/objects")]
      : [];
  }

  #git(script: string, variables = {}, project = this.#history()): Promise<string> {
    chmodSync(this.#tree, 0o700);
    const own = [mount(this.#tree, WORKSPACE, true), mount(this.#record, "/record", true)];
    return this.sandbox.git(script, { variables }, [...own, ...project], this.signal);
  }

  async #work(
    program: Program,
    more: { mounts?: Mount[]; sites?: string[]; seconds?: number } = {},
  ): Promise<Ran> {
    refuseZeroBytes(program);
    await this.#open();
    // Or one `chmod 000 .` would lock every later command out.
    chmodSync(this.#tree, 0o700);
    const { person, bounds } = this.of.reader;
    const { mounts = [], sites, seconds } = more;
    const addresses = async (url: URL) => {
      const site = siteOf(url.href) ?? "";
      if (allowsSite({ sites }, site) && allowsSite(bounds, site))
        return this.sandbox.parts.guard.addresses(url);
      throw new NetworkProblem("This work may not reach that host.");
    };
    const own = [mount(this.#tree, WORKSPACE, true), mount(this.#record, "/record")];
    const setting = { seconds, timezone: person.timezone, guard: { addresses } };
    return this.sandbox.run(program, [...own, ...this.#history(), ...mounts], this.signal, setting);
  }
}
