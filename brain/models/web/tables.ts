export const webModelTables = "";
