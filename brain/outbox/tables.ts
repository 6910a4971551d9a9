export const outboxTables = `
  CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    lane TEXT NOT NULL,
    letter TEXT NOT NULL,
    kind TEXT NOT NULL,
    run INTEGER,
    decision INTEGER,
    reader TEXT,
    original INTEGER,
    state TEXT NOT NULL DEFAULT 'pending',
    -- Rendered once, so that a delivery resumes at the same part after an upgrade too.
    parts TEXT,
    next_part INTEGER NOT NULL DEFAULT 0,
    -- Sends of the next part that got no answer, and since when it may have arrived.
    unsure INTEGER NOT NULL DEFAULT 0,
    unsure_since INTEGER,
    -- How often in a row it has met this fault.
    failures INTEGER NOT NULL DEFAULT 0,
    fault TEXT,
    problem TEXT,
    created_at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX outbox_pending ON outbox (lane, id) WHERE state = 'pending';
  CREATE INDEX outbox_by_run ON outbox (run) WHERE run IS NOT NULL;
  CREATE INDEX outbox_by_decision ON outbox (decision) WHERE decision IS NOT NULL;
  CREATE INDEX outbox_by_reader ON outbox (reader, state) WHERE reader IS NOT NULL;
  CREATE INDEX outbox_by_original ON outbox (original) WHERE original IS NOT NULL;
  CREATE TABLE delivered (
    channel TEXT NOT NULL,
    chat TEXT NOT NULL,
    platform_id TEXT NOT NULL,
    message INTEGER NOT NULL REFERENCES outbox ON DELETE CASCADE,
    part INTEGER NOT NULL,
    PRIMARY KEY (channel, chat, platform_id)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX delivered_by_message ON delivered (message, part);
  CREATE TABLE previews (run INTEGER PRIMARY KEY, platform_id TEXT NOT NULL) STRICT;
`;
