export const toolHookSettings = {};
