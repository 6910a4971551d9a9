export const voiceTables = ``;
