export const mailTables = `
  -- Gives each mail that was seen an id short enough for a small model to copy. It holds no text.
  CREATE TABLE mail_ids (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    connector INTEGER NOT NULL REFERENCES connectors ON DELETE CASCADE,
    folder TEXT NOT NULL,
    validity TEXT NOT NULL,
    uid INTEGER NOT NULL,
    message_id TEXT,
    seen_at INTEGER NOT NULL,
    UNIQUE (connector, folder, validity, uid)
  ) STRICT;
  CREATE INDEX mail_ids_by_age ON mail_ids (seen_at);
  -- What is still to be put in order in a mailbox.
  CREATE TABLE mail_tidying (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    connector INTEGER NOT NULL REFERENCES connectors ON DELETE CASCADE,
    task TEXT NOT NULL,
    message BLOB,
    tries INTEGER NOT NULL DEFAULT 0
  ) STRICT;
`;
