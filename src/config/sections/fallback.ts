export const fallbackSettings = {};
