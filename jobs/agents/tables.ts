export const agentTables = `
  -- Its person, name and state are those of the job through which it wakes.
  CREATE TABLE agents (
    job INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    setup TEXT NOT NULL,
    -- Whether it has found its objective met.
    met INTEGER NOT NULL
  ) STRICT;

  -- Subgoals, notes and the journal.
  CREATE TABLE agent_entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    agent INTEGER NOT NULL REFERENCES agents ON DELETE CASCADE,
    kind TEXT NOT NULL,
    -- A note's. A later note on it replaces this one.
    topic TEXT,
    text TEXT NOT NULL,
    label TEXT NOT NULL,
    at INTEGER NOT NULL,
    run INTEGER,
    UNIQUE (agent, kind, topic)
  ) STRICT;
`;
