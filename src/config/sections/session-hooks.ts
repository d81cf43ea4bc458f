export const sessionHookSettings = {};
