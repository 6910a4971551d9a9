export const calendarTables = `
  CREATE TABLE calendar_events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    connector INTEGER NOT NULL REFERENCES connectors ON DELETE CASCADE,
    calendar TEXT NOT NULL,
    series TEXT NOT NULL,
    occurrence INTEGER NOT NULL,
    href TEXT NOT NULL,
    seen_at INTEGER NOT NULL,
    UNIQUE (connector, calendar, series, occurrence)
  ) STRICT;
  CREATE TABLE calendar_changes (
    call TEXT PRIMARY KEY,
    connector INTEGER NOT NULL REFERENCES connectors ON DELETE CASCADE,
    series TEXT NOT NULL,
    outcome TEXT NOT NULL,
    at INTEGER NOT NULL
  ) STRICT;
  CREATE TABLE calendar_snapshots (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    connector INTEGER NOT NULL REFERENCES connectors ON DELETE CASCADE,
    snapshot TEXT NOT NULL
  ) STRICT;
`;
