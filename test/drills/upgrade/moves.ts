/**
 * Where a migration adds, moves or rewrites stored values on purpose, declare it here, with a query on the
 * new schema that gives the table back as it was, under its old column names:
 *
 *   { migration: 4, table: "mutes", asItWas: "SELECT person, address AS sender FROM muted_senders" }
 *
 * A column that it drops for good goes in `dropped`. For each table, the earliest migration that a
 * home had not been through counts, so a later move updates the earlier queries too.
 */
export const MOVES = [];
