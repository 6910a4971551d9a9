import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { put } from "../../../fixtures/backups.ts";

/** A person's workspace, as they would use it with an editor. */
export function workspaceOf(reeve, person = "ana") {
  const root = join(reeve.home, "workspace", person);
  return {
    put: (files) => put(root, files),
    keep: (name, yaml) => put(root, { [`workflows/${name}.yaml`]: yaml }),
    read: (path) =>
      existsSync(join(root, path)) ? readFileSync(join(root, path), "utf8") : undefined,
  };
}

export const cards = (reeve) => reeve.query("SELECT * FROM decisions").length;

export async function approve(ana, name) {
  const card = await ana.ask(`/workflow approve ${name}`, "Approve the workflow");
  await ana.choose(card, "Allow once", "✓ Approved");
  return card;
}
