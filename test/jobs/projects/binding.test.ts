import { expect, test } from "vitest";
import { allow, folderAt, lastTold } from "../../../fixtures/projects.ts";
import { withShell } from "../../../fixtures/shell.ts";
import { call, inTurn } from "../../../fixtures/world.ts";

test("a chat is unbound only from the project that is named", async () => {
  const { reeve, ana, outside } = await withShell((path) => ({ files: { grants: [{ path }] } }));
  for (const name of ["shop", "blog"])
    await allow(ana, `/projects adopt ${folderAt(`${outside}/${name}`).path}`, "✓ Added");
  await ana.ask("/projects bind shop", "now about shop");
  async function boundAfterLeaving(project) {
    reeve.model.answer(inTurn(call("project_change", { project, bound: false }), lastTold));
    await ana.ask(`This chat isn't about ${project}`, "Told: Changed");
    return reeve.query("SELECT project FROM project_chats");
  }

  expect(await boundAfterLeaving("blog")).toEqual([{ project: "shop" }]);
  expect(await boundAfterLeaving("shop")).toEqual([]);
});
