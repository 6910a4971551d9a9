// Builds the program from the source files that it is given. Node reads and links each module by
// itself, so those that load together are joined. What is imported on first use stays apart.
import { cpSync, readFileSync } from "node:fs";
import { isAbsolute, posix, relative, sep } from "node:path";
import { build } from "rolldown";

/** zod is a hundred modules, mostly languages that Reeve doesn't use. The other is the bundler's own. */
const BUILT_IN = /^(zod$|@oxc-project\/runtime\/)/;
const ROOT = "__ROOT_OF_DIST__";

/** The command, and whatever `moduleBeside` names: a thread's own module, or a function for one. */
function isLoadedByPath(file) {
  return (
    /^(reeve|main|core\/problem|.+\/worker)\.ts$/.test(file) ||
    /^export default/m.test(readFileSync(file, "utf8"))
  );
}

/** A module finds its neighbours from where it would lie if it were a file of its own. */
const keepPlaces = {
  name: "keep-places",
  transform(code, id) {
    const place = relative(".", id).replaceAll(sep, "/").replace(/\.ts$/, ".js");
    return code.replaceAll("import.meta.url", `new URL("${ROOT}/${place}", import.meta.url).href`);
  },
  renderChunk: (code, { fileName }) =>
    code.replaceAll(ROOT, posix.relative(posix.dirname(fileName), ".") || "."),
};

export async function bundle(sources) {
  const entries = sources.filter((file) => !file.endsWith(".d.ts")).filter(isLoadedByPath);
  await build({
    input: Object.fromEntries(entries.map((file) => [file.slice(0, -3), `./${file}`])),
    platform: "node",
    external: (id) => !id.startsWith(".") && !isAbsolute(id) && !BUILT_IN.test(id),
    plugins: [keepPlaces],
    output: {
      dir: "dist",
      chunkFileNames: "parts/[name]-[hash].js",
      comments: false,
      // One wider character would double what its whole file takes in memory.
      charset: "ascii",
    },
  });
  cpSync("node_modules/zod/LICENSE", "dist/parts/zod.LICENSE");
}
