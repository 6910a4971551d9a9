/** Begins the name of each tool that a household adds, so that none can replace or pose as Reeve's own. */
export const PREFIX = "my_";
