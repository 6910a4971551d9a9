/** Joins the parts that work on a project's files. */
import { existsSync, lstatSync, readdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { hold } from "../../core/held-folder.ts";
import { isLocalOnly, LOCAL_ONLY_FILE } from "../../core/local-only.ts";
import { Problem } from "../../core/problem.ts";
import { programOn } from "../../core/program-path.ts";
import { isWithin, realPath } from "../../core/real-path.ts";
import { sandboxTrouble } from "../../core/sandbox-check.ts";
import type { Workbench } from "../../core/workbench.ts";
import { createFence } from "../files/fence.ts";
import { grantsOf, isAmong } from "../files/grants.ts";
import { walk } from "../files/walk.ts";
import { PATH } from "../shell/bubblewrap.ts";
import { WORKSPACE } from "../shell/view.ts";
import { installationOf } from "./coder.ts";
import { WorkingCopy } from "./copy.ts";
import { mergeOf } from "./merging.ts";
import { projectNotes } from "./notes.ts";
import { pushOf } from "./pushing.ts";
import { type BenchParts, mount, Sandbox } from "./sandbox.ts";

export function createWorkbench(given: BenchParts): Workbench {
  const { home, config, env } = given;
  const userHome = realPath(given.userHome).path;
  const sandbox = new Sandbox({ ...given, userHome });
  const fence = createFence(home, userHome, () => config().files);
  const copies = join(home.root, "copies");
  let works = false;

  const ground: Workbench["ground"] = (written, use, reader) => {
    const { path, name, holds, inWorkspace } = fence(written, use, reader);
    const grants = grantsOf(reader.person, config().files, userHome);
    const covers = grants.filter((grant) => isWithin(grant.path, path));
    if (!inWorkspace && !covers.some(({ write }) => write || use === "read")) {
      throw new Problem(
        `${use === "read" ? "Reading" : "Writing"} isn't granted there. The owner can grant it under Settings, Files.`,
      );
    }
    if (holds === "file") throw new Problem("That is a file. Name the project's folder.");
    if (sandbox.closed().some((place) => isAmong([path], place)))
      throw new Problem("A place that no tool can touch lies in there. Name a folder further in.");
    const git = lstatSync(join(path, ".git"), { throwIfNoEntry: false });
    if (git && !git.isDirectory())
      throw new Problem("Its repository is kept elsewhere. Name the main checkout instead.");
    return { path, name, holds: git ? "repository" : holds, localOnly: isLocalOnly(path) };
  };

  async function remove(folder: string): Promise<void> {
    const erase = () => rm(folder, { recursive: true, force: true, maxRetries: 3 });
    // A worker may have taken away the permissions that deleting needs.
    await erase().catch(async () => {
      const argv = ["chmod", "-R", "u+rwX", WORKSPACE];
      await sandbox.run({ argv }, [mount(folder, WORKSPACE, true)], new AbortController().signal);
      await erase();
    });
  }

  return {
    ground,
    ...projectNotes(fence),
    async holdsLocalOnly({ path, localOnly }) {
      let found = localOnly;
      await walk(path, Number.POSITIVE_INFINITY, {
        visit(_path, _held, { name }) {
          found ||= name === LOCAL_ONLY_FILE;
          return !found && name !== ".git" && name !== "node_modules";
        },
        unreadable() {},
      });
      return found;
    },
    async ready() {
      if (!programOn(["git"], { PATH }))
        throw new Problem("Projects need git. Install it with `sudo apt install git`.");
      if (!works && (await sandboxTrouble(env.PATH))) {
        throw new Problem(
          "Work on a project needs a sandbox, and there is none here. `reeve doctor` says what to do.",
        );
      }
      works = true;
    },
    checkCoder: (coder) => void installationOf(coder, sandbox),
    async create({ path }, signal) {
      hold(path, 0o777).release();
      const script = "git init -q --template= --initial-branch=main";
      await sandbox.git(script, {}, [mount(path, WORKSPACE, true)], signal);
    },
    copy(task, ground, reader, signal) {
      const folder = join(copies, String(task));
      return new WorkingCopy(sandbox, { task, folder, ground, reader }, signal);
    },
    async sweep(isUnderWay) {
      const names = existsSync(copies) ? readdirSync(copies) : [];
      const spent = names.filter((name) => !isUnderWay(Number(name)));
      await Promise.all(spent.map((name) => remove(join(copies, name))));
    },
    merge: (...all) => mergeOf(sandbox, ...all),
    push: (...all) => pushOf(sandbox, ground, ...all),
  };
}
