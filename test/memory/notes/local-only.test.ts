import { expect, test } from "vitest";
import { startHousehold } from "../../../fixtures/household.ts";
import { call, inTurn } from "../../../fixtures/world.ts";

test("nothing in a folder that is marked local only reaches a model elsewhere", async () => {
  const { reeve, ana, put, read, turn, results } = await startHousehold({
    config({ model }) {
      model.models.push("big:cloud");
      return { models: [{ name: "far", provider: "ollama", model: "big:cloud", url: model.url }] };
    },
  });
  put("notes/ana/Health/Heart/Dose.md", "The warfarin dose is 40 mg.\n");
  put("notes/ana/Trip.md", "Pack the boots.\n");
  await ana.ask("/notes local Wealth", "No page is in such a folder");
  await ana.ask("/notes local health", "only a model on this machine sees your notes in Health");
  await ana.ask("/notes local Health/Heart off", "A folder above that one");
  expect(read("notes/ana/index.md")).toContain("- [[Health/Heart/Dose]] (local only)\n");

  await turn(ana, "What is the warfarin dose?", call("note_read", { page: "Trip" }));
  expect(results()).toEqual(["Pack the boots."]);
  for (const attempt of [
    call("note_read", { page: "Dose" }),
    call("file_read", { path: "../../notes/ana/Health/Heart/Dose.md" }),
  ]) {
    reeve.model.answer(inTurn(attempt, "Finished."));
    await ana.ask("Look it up", /this machine/);
    await ana.ask("/new");
  }
  const shown = await ana.ask("/notes Dose", "40 mg");
  await reeve.delivered();
  await ana.ask("Is that much?", /this machine/, { replyTo: shown });
  expect(JSON.stringify(reeve.model.requests.map(({ raw }) => raw))).not.toContain("40 mg");

  await ana.ask("/notes local Health off", "any of my models");
  await ana.ask("/new");
  await turn(ana, "And now?", call("note_read", { page: "Dose" }));
  expect(results()).toEqual(["The warfarin dose is 40 mg."]);
});
