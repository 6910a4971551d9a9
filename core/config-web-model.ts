export const webModel = {};
