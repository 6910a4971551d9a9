/** Joins the parts of the wikis. The files are the truth, and everything else follows them. */
import type { Feature, Services } from "../../core/feature.ts";
import { type Reader, scopesOf } from "../scope.ts";
import type { Index } from "../search/item.ts";
import { noteArchive } from "./archive.ts";
import { Changes, changeTables } from "./changes.ts";
import { noteCommands } from "./commands.ts";
import { Fetching, fetchTables } from "./fetching.ts";
import { Folders } from "./folder.ts";
import { Pages, pageTables } from "./pages.ts";
import { saveTool } from "./save-tool.ts";
import { Staging } from "./staging.ts";
import { noteTools } from "./tools.ts";
import { Upkeep } from "./upkeep.ts";
import { Versions } from "./versions.ts";
import { Wiki } from "./wiki.ts";

export const noteTables = pageTables + changeTables + fetchTables;

export function createNotes(services: Services, index: Index) {
  const folders = new Folders(services.home);
  const versions = new Versions(services);
  const pages = new Pages({ ...services, index, folders });
  const upkeep = new Upkeep({ ...services, folders, pages, versions });
  const changes = new Changes({ ...services, folders, pages, upkeep });
  const staging = new Staging({ ...services, folders, pages, changes });
  const fetching = new Fetching({ ...services, staging });
  const wiki = new Wiki({ folders, pages, upkeep });
  const parts = { ...services, index, wiki, pages, changes, upkeep, staging, fetching, versions };
  const feature: Feature = {
    ...noteCommands(parts),
    tools: [...noteTools(parts), saveTool(services.open, staging)],
    start() {
      upkeep.start(() => changes.writeAll());
      fetching.start();
    },
    stop() {
      fetching.stop();
      return upkeep.stop();
    },
  };
  return {
    feature,
    wiki,
    archivePart: noteArchive({ folders, changes }),
    /** Call it before a search, which then finds what an editor has just saved. */
    refresh: (reader: Reader) => void upkeep.refresh(scopesOf(reader)),
  };
}
