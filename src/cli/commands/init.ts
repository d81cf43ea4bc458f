import type { CommandGroup } from "../action.js";

export const initCommands: CommandGroup = () => {};
