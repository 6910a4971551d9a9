/** Makes an action of a command: where it would run, what that takes, and how to take it back. */
import { chmodSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { allowsPath } from "../../core/bounds.ts";
import type { Clock } from "../../core/clock.ts";
import type { Config } from "../../core/config-schema.ts";
import { digestOf } from "../../core/digest.ts";
import { explained } from "../../core/disk.ts";
import type { Home } from "../../core/home.ts";
import type { RunContext } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { isWithin, realPath } from "../../core/real-path.ts";
import { sandboxTrouble } from "../../core/sandbox-check.ts";
import {
  type Action,
  type Call,
  type Destination,
  failure,
  leaving,
  type Result,
} from "../../core/tool.ts";
import { span } from "../../core/words.ts";
import { createFence, type Fence } from "../files/fence.ts";
import { closedPlaces, fromHome, grantsOf, isAmong } from "../files/grants.ts";
import { KEPT_FOR, openShelf, type Shelf } from "../files/shelf.ts";
import { UNMARKED } from "../files/writing.ts";
import type { Guard } from "../net/guard.ts";
import { changesSince, type Difference, obstacleTo, revert, snapshot } from "./changes.ts";
import { launch, type Program, refuseZeroBytes } from "./launching.ts";
import { cardFor, filesIn, type Order, resultOf } from "./telling.ts";
import { viewOf } from "./view.ts";

export interface RunnerParts {
  readonly home: Home;
  readonly userHome: string;
  readonly env: NodeJS.ProcessEnv;
  readonly clock: Clock;
  readonly guard: Guard;
  readonly config: () => Pick<Config, "files" | "shell">;
}

interface Kept {
  readonly person: string;
  readonly folder: string | undefined;
  readonly changes: readonly Difference[];
}

export class Runner {
  readonly fence: Fence;
  readonly #shelf: Shelf;
  readonly #queues = new Map<string, Promise<unknown>>();
  #works = false;

  constructor(private readonly parts: RunnerParts) {
    const { home, userHome, clock, config } = parts;
    this.fence = createFence(home, userHome, () => config().files);
    this.#shelf = openShelf(join(home.root, "undo"), clock);
  }

  async prepare(order: Order & Program, call: Call): Promise<Action> {
    const { context, signal } = call;
    const onHost = order.onHost || !this.parts.config().shell.sandbox;
    if (onHost && !context.abilities.includes("host")) {
      throw new Problem("That would run outside the sandbox, which only an owner may do.");
    }
    refuseZeroBytes(order);
    const trouble = onHost || this.#works ? undefined : await sandboxTrouble(this.parts.env.PATH);
    if (trouble) throw new Problem(trouble);
    this.#works ||= !onHost;
    const folder = order.folder === undefined ? undefined : this.writable(order.folder, context);
    const settled = { ...order, onHost, folder: folder?.target };
    const card = cardFor({ ...settled, folder: folder?.name });
    const isDanger = onHost || order.network;
    return {
      // The audit log holds no content, and a command line is content.
      target: order.program,
      effect: "write",
      state: digestOf(order.argv, order.script),
      scope: folder ?? this.workspace(context),
      ...leaving(call, card, isDanger ? undefined : UNMARKED),
      ...(isDanger && { effect: "danger" }),
      perform: () => this.#inTurn(context, signal, () => this.#perform(settled, context, signal)),
    };
  }

  workspace(context: RunContext): Destination {
    return { target: this.fence("", "write", context).path, name: "your workspace" };
  }

  /** A granted folder or file that a command may be given to change. */
  writable(written: string, context: RunContext): Destination {
    const { path, name, holds, inWorkspace } = this.fence(written, "write", context);
    if (inWorkspace) throw new Problem("Any command can write in the workspace. Name no folder.");
    if (!this.#grants(context).some((grant) => grant.write && isWithin(grant.path, path))) {
      throw new Problem(
        "Writing isn't granted there. The owner can grant it under Settings, Files.",
      );
    }
    if (holds === "nothing") throw new Problem("Nothing is there yet. Name the folder above it.");
    // Hiding is not enough here: a command could rename a folder above the place, or create it.
    if (this.#closed().some((place) => isAmong([path], place))) {
      throw new Problem("A place that no tool can touch lies in there. Name a folder further in.");
    }
    return { target: path, name };
  }

  undo(token: string, context: RunContext): string {
    const file = this.#shelf.find(token);
    const kept: Kept | undefined = file && deserialize(readFileSync(file));
    if (kept?.person !== context.person.id) {
      throw new Problem(`That was already undone, or is more than ${span(KEPT_FOR)} old.`);
    }
    explained(() => {
      if (kept.folder) this.writable(kept.folder, context);
      revert(kept.changes);
    });
    this.#shelf.drop(token);
    return `Took back the command's changes to ${filesIn(kept.changes)}`;
  }

  /** Commands that could touch the same files take turns, so that each Undo has only its own. */
  #inTurn(context: RunContext, signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    const key = this.#grants({ ...context, bounds: undefined }).length > 0 ? "" : context.person.id;
    const turn = (this.#queues.get(key) ?? Promise.resolve()).then(work);
    // Only that it is over is kept, and not its output.
    this.#queues.set(
      key,
      Promise.allSettled([turn]).then(() => {}),
    );
    // One that is stopped while it waits must not hold up its conversation.
    return new Promise((resolve, reject) => {
      const stop = () => resolve(failure("It was stopped."));
      signal.addEventListener("abort", stop);
      turn.then(resolve, reject).finally(() => signal.removeEventListener("abort", stop));
    });
  }

  async #perform(
    order: Order & Program,
    context: RunContext,
    signal: AbortSignal,
  ): Promise<Result> {
    const { userHome, config } = this.parts;
    const { id: person, timezone } = context.person;
    if (signal.aborted) return failure("It was stopped before it began.");
    const workspace = this.workspace(context).target;
    // Or one `chmod 000 .` would lock every later command out.
    if ((statSync(workspace).mode & 0o700) !== 0o700) chmodSync(workspace, 0o700);
    const setting = { ...this.parts, workspace, timezone, limits: config().shell };
    if (order.onHost) return resultOf(order, context, await launch(order, setting, signal), {});

    const folder = order.folder && this.writable(order.folder, context).target;
    if (folder !== order.folder) return failure("That folder leads elsewhere now, so nothing ran.");
    const closed = this.#closed();
    const granted = this.#grants(context).map(({ path }) => path);
    const { mounts, leftOut } = await viewOf({ workspace, granted, writable: folder, closed });
    const notes = leftOut.map(
      ({ path, why }) => `${fromHome(path, userHome)} isn't in the sandbox, because ${why}.`,
    );
    if (leftOut.some(({ path }) => path === folder)) return failure(notes.join(" "));
    const before = await snapshot(mounts);
    const ending = await launch(order, { ...setting, sandbox: { mounts, closed } }, signal);
    if (signal.aborted) return failure("It was stopped.");
    const changes = await changesSince(before, mounts);
    if (typeof changes === "string")
      return resultOf(order, context, ending, { notes, noUndo: changes });
    const keeping = changes.length > 0 && this.#keep({ person, folder, changes });
    return resultOf(order, context, ending, { notes, changes, ...keeping });
  }

  #keep(kept: Kept): { undo: string } | { noUndo: string } {
    const noUndo = obstacleTo(kept.changes);
    try {
      return noUndo ? { noUndo } : { undo: this.#shelf.put(serialize(kept)).token };
    } catch {
      return { noUndo: "the disk refused the copies" };
    }
  }

  /** Of a grant that reaches beyond the run's bounds, only what lies within them. */
  #grants({ person, bounds }: RunContext) {
    return grantsOf(person, this.parts.config().files, this.parts.userHome).flatMap((grant) => {
      if (allowsPath(bounds, grant.path)) return grant;
      // A command could have put a link in a folder's place since it was named.
      const inside = (path: string) => isWithin(grant.path, path) && realPath(path).path === path;
      return bounds?.folders?.filter(inside).map((path) => ({ ...grant, path })) ?? [];
    });
  }

  #closed(): string[] {
    const { home, userHome, config } = this.parts;
    return closedPlaces(home, config().files, userHome);
  }
}
