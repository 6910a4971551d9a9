// npm's `prepare`: builds when Reeve is packed or installed from git. npm also runs it after each
// `npm ci`, where it does nothing, so that `ready.js` can call that without calling itself.
import { execSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, readdirSync, renameSync, unlinkSync } from "node:fs";
import { join } from "node:path";

const { env } = process;
const NAME = "reeve-assistant";
const isGlobal = env.npm_config_global === "true" || env.npm_config_location === "global";
const isPacking = env.npm_package_resolved === process.cwd();

/** The flags that the outer npm was given are not meant for the one that installs the compiler. */
function run(command) {
  const outer = /^npm_config_(global|location|prefix|dry_run|allow_scripts)$/;
  const own = Object.entries(env).filter(([name]) => !outer.test(name));
  execSync(command, { env: Object.fromEntries(own), stdio: ["ignore", 2, 2] });
}

/**
 * For a git URL, npm runs `npm install` in a temporary clone. Under `-g` that inherits the flag, so
 * it installs no dependency, and swaps the folder that is being installed for a link to the clone,
 * which is then deleted. This swaps it back. Nothing else is being written there meanwhile, because
 * npm unpacks a package with `bundleDependencies` before all others: that is why Reeve has one.
 */
function undoLink() {
  const lib = process.platform === "win32" ? "" : "lib";
  const modules = join(env.npm_config_global_prefix, lib, "node_modules");
  const folder = join(modules, NAME);
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  unlinkSync(folder);
  const aside = readdirSync(modules).find((name) => name.startsWith(`.${NAME}-`));
  if (aside) renameSync(join(modules, aside), folder);
  else mkdirSync(folder);
}

if (isPacking) {
  // Building needs no SQLite, which would take minutes to compile.
  if (!existsSync("node_modules/rolldown")) run("npm ci --include=dev --ignore-scripts");
  run("node scripts/ready.js --build-only");
} else if (isGlobal && env._PACOTE_NO_PREPARE_) {
  undoLink();
} else if (isGlobal || env.npm_command === "link") {
  // The command will be a link to this checkout.
  run("node scripts/ready.js");
}
