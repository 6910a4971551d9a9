/** A database as SQL text that restores it exactly: row ids, counters and both search indexes too. */
import Database from "better-sqlite3";

/** A virtual table's rows are in the ordinary tables that stand behind it. */
export function tablesOf(database) {
  const sql = `SELECT name, wr AS withoutRowid FROM pragma_table_list
    WHERE schema = 'main' AND type IN ('table', 'shadow') AND name <> 'sqlite_schema'
    ORDER BY name = 'sqlite_sequence', name`;
  return database.prepare(sql).all();
}

export const columnsOf = (database, table) =>
  database.prepare("SELECT name FROM pragma_table_info(?)").pluck().all(table);

/** Each row as its values' SQL literals, which tell every type and value apart. */
export function rowsOf(database, table, columns = columnsOf(database, table)) {
  const literals = columns.map((column) => `quote("${column}")`).join(" || ', ' || ");
  return database.prepare(`SELECT ${literals} FROM ${table}`).pluck().all();
}

export function schemaOf(database) {
  const sql = `SELECT name, sql, quote(sql) AS quoted, iif(sql LIKE 'CREATE VIRTUAL%', 'virtual', type) AS type
    FROM sqlite_schema WHERE sql NOT NULL AND name NOT LIKE 'sqlite_%' ORDER BY rowid`;
  return database.prepare(sql).all();
}

function filling(database, { name, withoutRowid }) {
  const keys = database.prepare("SELECT type FROM pragma_table_info(?) WHERE pk").pluck().all(name);
  const hidden = withoutRowid || String(keys) === "INTEGER" ? [] : ["_rowid_"];
  const columns = [...hidden, ...columnsOf(database, name)];
  const values = rowsOf(database, name, columns).map((row) => `(${row})`);
  const list = columns.map((column) => `"${column}"`).join(", ");
  return [
    // SQLite has moved its counters as the other rows went in.
    ...(name === "sqlite_sequence" ? [`DELETE FROM ${name}`] : []),
    ...(values.length > 0 ? [`INSERT INTO ${name} (${list}) VALUES\n${values.join(",\n")}`] : []),
  ];
}

export function dump(database) {
  const all = (...types) => schemaOf(database).filter(({ type }) => types.includes(type));
  return [
    `PRAGMA user_version = ${database.pragma("user_version", { simple: true })}`,
    ...all("table").map(({ sql }) => sql),
    ...tablesOf(database).flatMap((table) => filling(database, table)),
    ...all("index", "view", "trigger").map(({ sql }) => sql),
    // Creating a virtual table would make the tables behind it afresh.
    "PRAGMA writable_schema = ON",
    ...all("virtual").map(
      ({ name, quoted }) =>
        `INSERT INTO sqlite_schema VALUES ('table', '${name}', '${name}', 0, ${quoted})`,
    ),
    "PRAGMA writable_schema = RESET;\n",
  ].join(";\n");
}

export function load(sql) {
  const database = new Database(":memory:").unsafeMode();
  database.pragma("foreign_keys = OFF");
  return database.exec(sql);
}
