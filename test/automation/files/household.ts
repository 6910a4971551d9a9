import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { documentOpener } from "../../../automation/documents/documents.ts";
import { fileTools } from "../../../automation/files/tools.ts";
import { openHome } from "../../../core/home.ts";
import { ManualClock } from "../../../fixtures/manual-clock.ts";
import { scratchFolder } from "../../../fixtures/scratch.ts";
import { calling, contextFor } from "../calling.ts";

/** A scratch user with a Reeve home. Each `as` builds the tools anew, as a restart would. */
export function household() {
  const userHome = scratchFolder();
  const home = openHome({ REEVE_HOME: join(userHome, "data") });
  const clock = new ManualClock();
  const document = documentOpener({ clock, env: {} });
  const at = (path) => resolve(home.workspace("ana"), path);
  mkdirSync(at("."), { recursive: true });

  function as(id, role) {
    const { prepare, run, undo } = calling(
      fileTools({ home, userHome, clock, document }),
      contextFor(id, role),
    );
    return {
      read: (path) => run("file_read", { path }),
      list: (path) => run("file_list", { path }),
      write: (path, content = "new", append) => run("file_write", { path, content, append }),
      plan: (path, content = "new", append) => prepare("file_write", { path, content, append }),
      undo: (result) => undo("file_write", result.undo),
      prepare,
    };
  }

  function put(path, content = "old") {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), content);
    return at(path);
  }

  return { userHome, home, clock, document, at, put, as, ana: as("ana", "owner") };
}
