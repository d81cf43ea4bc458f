export const syncSettings = {};
