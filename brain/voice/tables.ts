export const voiceTables = `
  -- Messages with sound in them, and those that came after in the same chat, until each has had its turn.
  CREATE TABLE voice_queue (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    lane TEXT NOT NULL,
    held TEXT NOT NULL
  ) STRICT;
  CREATE TABLE voice_preferences (
    person TEXT PRIMARY KEY,
    replies TEXT NOT NULL,
    confirms INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;
  -- From when a person may have seen it.
  ALTER TABLE outbox ADD COLUMN shown_at INTEGER;
  CREATE INDEX outbox_prefaces ON outbox (lane) WHERE state = 'held' AND reader IS NULL;
`;
