export const projectTables = `
  -- A project is the household's. Whoever the fence lets read its folder can see it.
  CREATE TABLE projects (
    name TEXT PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    writable INTEGER NOT NULL,
    -- The command that says whether work on it is done.
    checked_by TEXT,
    archived INTEGER NOT NULL
  ) STRICT;
  CREATE TABLE project_chats (
    address TEXT PRIMARY KEY,
    project TEXT NOT NULL REFERENCES projects
  ) STRICT;
  CREATE TABLE project_work (
    task INTEGER PRIMARY KEY REFERENCES tasks ON DELETE CASCADE,
    project TEXT NOT NULL REFERENCES projects,
    -- JSON: what the latest check found, and what has become of that.
    detail TEXT NOT NULL,
    patch BLOB
  ) STRICT;
  -- A row keeps a lesson from being proposed twice.
  CREATE TABLE project_lessons (
    project TEXT NOT NULL REFERENCES projects,
    text TEXT NOT NULL,
    -- Set if it was kept for a project whose own notes can't be written.
    kept INTEGER NOT NULL,
    PRIMARY KEY (project, text)
  ) STRICT;
`;
