export const mailTables = ``;
