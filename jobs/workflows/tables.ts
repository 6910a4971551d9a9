export const workflowTables = `
  -- The version of each file that was last approved. Its grant says whether that still holds.
  CREATE TABLE workflows (
    person TEXT NOT NULL REFERENCES people,
    name TEXT NOT NULL,
    hash TEXT NOT NULL,
    phrase TEXT,
    label TEXT NOT NULL,
    PRIMARY KEY (person, name)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE workflow_runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person TEXT NOT NULL REFERENCES people,
    name TEXT NOT NULL,
    orders TEXT NOT NULL,
    course TEXT NOT NULL,
    ended_at INTEGER
  ) STRICT;
  CREATE INDEX workflow_runs_by_name ON workflow_runs (person, name);
  CREATE UNIQUE INDEX workflow_runs_open ON workflow_runs (person, name) WHERE ended_at IS NULL;
`;
