import type { Store } from "../../../core/store.ts";

export const webModelTables = `
  -- The thread that a conversation has on a chat page: its address and digests, but none of its words.
  CREATE TABLE page_threads (
    conversation TEXT NOT NULL,
    page TEXT NOT NULL,
    -- NULL from before a message is sent until its answer is read, so a thread in doubt is left.
    state TEXT,
    PRIMARY KEY (conversation, page)
  ) STRICT, WITHOUT ROWID;
  CREATE TRIGGER page_threads_retired AFTER UPDATE OF token ON conversations BEGIN
    DELETE FROM page_threads WHERE conversation = old.token;
  END;
  CREATE TRIGGER page_threads_deleted AFTER DELETE ON conversations BEGIN
    DELETE FROM page_threads WHERE conversation = old.token;
  END;
`;

/** For when something is forgotten, which may have been recalled into any of them. */
export function leavePageThreads(store: Store): void {
  store.run("DELETE FROM page_threads");
}
