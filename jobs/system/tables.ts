import { supervisionTables } from "../../brain/trust/supervision.ts";

export const systemAgentTables = `
  ${supervisionTables}
  -- One agent's work for one person.
  CREATE TABLE watches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person TEXT NOT NULL REFERENCES people,
    agent TEXT NOT NULL,
    -- Whom it looks at, if that is someone else.
    subject TEXT NOT NULL,
    state TEXT NOT NULL,
    UNIQUE (person, agent, subject)
  ) STRICT;
  CREATE TABLE passes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    watch INTEGER NOT NULL REFERENCES watches ON DELETE CASCADE,
    at INTEGER NOT NULL,
    asked INTEGER NOT NULL,
    run INTEGER,
    outcome TEXT NOT NULL,
    summary TEXT NOT NULL
  ) STRICT;
  CREATE INDEX passes_by_watch ON passes (watch);
  CREATE INDEX passes_running ON passes (run) WHERE outcome = 'running';
  -- What triage has told someone of, for its buttons.
  CREATE TABLE flagged (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    pass INTEGER NOT NULL REFERENCES passes ON DELETE CASCADE,
    person TEXT NOT NULL,
    mail TEXT,
    sender TEXT NOT NULL,
    -- The latest run that drafts a reply to it.
    draft INTEGER
  ) STRICT;
  CREATE INDEX flagged_by_pass ON flagged (pass);
  CREATE TABLE mutes (
    person TEXT NOT NULL REFERENCES people,
    sender TEXT NOT NULL COLLATE NOCASE,
    PRIMARY KEY (person, sender)
  ) STRICT;
  -- Copies, so that deleting a conversation hides nothing from its review.
  CREATE TABLE unreviewed (
    watch INTEGER NOT NULL REFERENCES watches ON DELETE CASCADE,
    step INTEGER NOT NULL,
    -- Null once it has been read. The row stays while its run may yet offer it again.
    line TEXT,
    PRIMARY KEY (watch, step)
  ) STRICT;
`;
