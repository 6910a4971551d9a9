/**
 * A home as it is kept in fixtures/homes/VERSION/NAME: `reeve.sql`, its text files in `files/`, the
 * rest as base64 in `packed.json`, and in `home.json` what its people are to find when it is opened.
 * Its folder and its ports are kept as {{names}}, but not in the audit log, whose hashes cover them.
 */
import { isUtf8 } from "node:buffer";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Database from "better-sqlite3";
import { dump, load } from "./dump.ts";

export const HOMES = "fixtures/homes";
const NOT_DATA =
  /^(logs|user|browser|web-models|before-restore|reeve\.(db|pid|sock))|\.lock(-\w+)?$/;
const AUDIT = /(?=^INSERT INTO audit .*\n)([\s\S]*?\);\n)/m;

export const keptHomes = () =>
  readdirSync(HOMES).flatMap((version) =>
    readdirSync(join(HOMES, version)).map((name) => `${version}/${name}`),
  );

export const readKept = (name, file) => readFileSync(join(HOMES, name, file), "utf8");

export const promisesOf = (name) => JSON.parse(readKept(name, "home.json"));

export function portsOf({ telegram, discord, slack, model, site, search }, more) {
  const servers = Object.entries({ telegram, discord, slack, model, site, search, ...more });
  const running = servers.filter(([, server]) => server);
  return Object.fromEntries(running.map(([key, { url }]) => [key, new URL(url).port]));
}

/** What a person sent, from its entry under `uploads` in `home.json`. */
export function fileFor({ id, text, speaks }, speech) {
  if (speaks) return speech.record(speaks, { id, as: "voice" });
  return { id, name: `${id}.txt`, type: "text/plain", data: text, as: "document" };
}

const pathsIn = (folder) => readdirSync(folder, { recursive: true }).sort();

function put(path, content) {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, content, { mode: 0o600 });
}

/** What a `kill -9` would leave at this instant, as the files to keep. `ports` has those with a name. */
export function pack(root, ports, promises) {
  const nameOf = (port) => Object.keys(ports).find((name) => ports[name] === port) ?? "gone";
  const neutral = (text) =>
    text
      .replaceAll(root, "{{home}}")
      .replace(/(?<=127\.0\.0\.1:|"port":|port: )\d{4,5}/g, (port) => `{{${nameOf(port)}}}`);
  const database = new Database(join(root, "reeve.db"), { readonly: true });
  const sql = dump(database);
  database.close();
  if (dump(load(sql)) !== sql) throw new Error("The dump does not restore exactly.");

  const pieces = sql.split(AUDIT).map((piece, index) => (index === 1 ? piece : neutral(piece)));
  const kept = { "reeve.sql": pieces.join("") };
  const packed = {};
  for (const path of pathsIn(root).filter((each) => !NOT_DATA.test(each))) {
    const bytes = statSync(join(root, path)).isFile() && readFileSync(join(root, path));
    // Git can't hold a repository or an empty folder, and would obey a .gitignore.
    const isPlain = bytes && isUtf8(bytes) && !bytes.includes(0) && !/(^|\/)\./.test(path);
    if (isPlain) kept[`files/${path}`] = neutral(String(bytes));
    else packed[path] = bytes ? bytes.toString("base64") : null;
  }
  const json = (value) => `${neutral(JSON.stringify(value, null, 2))}\n`;
  return { ...kept, "packed.json": json(packed), "home.json": json(promises) };
}

export function keep(name, files) {
  rmSync(join(HOMES, name), { recursive: true, force: true });
  for (const [path, text] of Object.entries(files)) put(join(HOMES, name, path), text);
}

/** Returns the database as it was kept, and the files that were written beside it. */
export function unpack(name, root, ports) {
  const values = { ...ports, home: root };
  const read = (file) =>
    readKept(name, file).replace(/{{(\w+)}}/g, (all, key) => values[key] ?? all);
  const files = {};
  for (const [path, base64] of Object.entries(JSON.parse(read("packed.json")))) {
    if (base64 === null) mkdirSync(join(root, path), { recursive: true, mode: 0o700 });
    else files[path] = Buffer.from(base64, "base64");
  }
  for (const path of pathsIn(join(HOMES, name, "files"))) {
    if (statSync(join(HOMES, name, "files", path)).isFile()) files[path] = read(`files/${path}`);
  }
  for (const [path, content] of Object.entries(files)) put(join(root, path), content);
  const database = load(read("reeve.sql"));
  put(join(root, "reeve.db"), database.serialize());
  return { database, files };
}
