export const choiceTables = "";
