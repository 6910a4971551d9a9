// Installs and builds whatever is missing or stale, so that `npm start` and `npm test` work on a
// fresh clone. It runs before any dependency exists, so it uses Node alone.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  chmodSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

function sources() {
  const folders = JSON.parse(readFileSync("tsconfig.json", "utf8")).include.filter(existsSync);
  const nested = folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map(
      (file) => `${folder}/${file.replaceAll("\\", "/")}`,
    ),
  );
  return [...readdirSync("."), ...nested].filter((file) => file.endsWith(".ts")).sort();
}

async function refresh(stamp, inputs, work) {
  const hash = createHash("sha256").update(process.versions.modules);
  for (const file of inputs) hash.update(file).update(readFileSync(file));
  const wanted = hash.digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  await work();
  writeFileSync(stamp, wanted);
}

function run(announcement, command) {
  console.error(announcement);
  const { status } = spawnSync(command, { shell: true, stdio: ["ignore", 2, 2] });
  if (status === 0) return;
  console.error(`\`${command}\` failed; the reason is above.`);
  process.exit(1);
}

function sqliteLoads() {
  const probe = "new (require('better-sqlite3'))(':memory:')";
  return spawnSync(process.execPath, ["-e", probe]).status === 0;
}

function install() {
  const complete = spawnSync("npm ls --include=dev", { shell: true }).status === 0;
  if (complete && sqliteLoads()) return;
  run("Installing dependencies. SQLite may take two minutes to compile…", "npm ci --include=dev");
}

if (!process.argv.includes("--build-only")) {
  await refresh("node_modules/.reeve-installed", ["package-lock.json"], install);
}

const COPIED = ["memory/skills/bundled", "admin/web/static"];
const copied = COPIED.flatMap((folder) =>
  readdirSync(folder, { recursive: true })
    .filter((file) => /\.\w+$/.test(file))
    .map((file) => `${folder}/${file}`),
);

const inputs = ["tsconfig.json", "package-lock.json", "scripts/bundle.js", ...copied.sort()];

await refresh("dist/.built", [...inputs, ...sources()], async () => {
  rmSync("dist", { recursive: true, force: true });
  console.error("Building…");
  const { bundle } = await import("./bundle.js");
  await bundle(sources());
  for (const folder of COPIED) cpSync(folder, `dist/${folder}`, { recursive: true });
  chmodSync("dist/reeve.js", 0o755);
});
