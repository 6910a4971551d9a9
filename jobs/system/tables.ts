export const systemAgentTables = ``;
