import { expect, test } from "vitest";
import { runCheck } from "../../fixtures/script.ts";

const check = (files) => runCheck("check-imports.js", files);

test("imports that point down, sideways in a layer, or at a package pass", () => {
  const files = {
    "main.ts": 'import "./admin/cli.ts"; import "./adapters/a.ts";',
    "admin/cli.ts": 'import "../brain/run/loop.ts"; import "../core/log.ts";',
    "brain/run/loop.ts": 'import "../gate/gate.ts"; import "node:fs"; import "zod";',
    "core/log.ts": '// import "../brain/run/loop.ts";\nconst text = "import \'../admin/cli.ts\'";',
  };
  expect(check(files)).toEqual({ status: 0, faults: [] });
});

test("every way to import against the direction is named, and fails the check", () => {
  const { status, faults } = check({
    "adapters/a.ts": 'export * from "../automation/b.ts";',
    "admin/cli.ts": 'import "../main.ts";',
    "automation/b.ts": 'export * as loop from "../core/../brain/run/loop.ts";',
    "brain/run/loop.ts": 'const load = () => import("../../adapters/a.ts");',
    "core/log.ts": 'import type { Run } from "../brain/run/loop.ts";',
    "memory/notes.ts": 'type World = import("../fixtures/world.ts").World;',
  });
  expect(status).toBe(1);
  expect(faults).toEqual([
    "adapters/a.ts imports ../automation/b.ts, but adapters may not import automation.",
    "admin/cli.ts imports ../main.ts, but admin may not import main.ts.",
    "automation/b.ts imports ../core/../brain/run/loop.ts, but automation may not import brain.",
    "brain/run/loop.ts imports ../../adapters/a.ts, but brain may not import adapters.",
    "core/log.ts imports ../brain/run/loop.ts, but core may not import brain.",
    "memory/notes.ts imports ../fixtures/world.ts, but memory may not import fixtures.",
  ]);
});
