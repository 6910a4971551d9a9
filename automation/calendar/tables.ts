export const calendarTables = ``;
