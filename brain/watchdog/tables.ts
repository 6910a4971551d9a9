export const watchdogTables = "";
