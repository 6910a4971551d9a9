export const tokenTables = "";
