import type { CommandGroup } from "../action.js";

export const syncCommands: CommandGroup = () => {};
