// Fails when a source file imports against the direction in docs/architecture.md.
import { dirname, join, sep } from "node:path";
import { importOf, nodesIn, productFiles } from "./source.js";

const MAY_IMPORT = {
  core: [],
  adapters: ["core"],
  automation: ["core"],
  memory: ["core"],
  brain: ["memory", "core"],
  jobs: ["brain", "memory", "core"],
  admin: ["jobs", "brain", "memory", "core"],
};

for (const file of productFiles().filter((name) => name.endsWith(".ts"))) {
  const [layer] = file.split("/");
  const below = MAY_IMPORT[layer];
  if (!below) continue;
  for (const { from } of nodesIn(file).flatMap((node) => importOf(node) ?? [])) {
    if (!from.startsWith(".")) continue;
    const [reached] = join(dirname(file), from).split(sep);
    if (reached === layer || below.includes(reached)) continue;
    console.error(`${file} imports ${from}, but ${layer} may not import ${reached}.`);
    process.exitCode = 1;
  }
}
