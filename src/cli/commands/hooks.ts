import type { CommandGroup } from "../action.js";

export const hookCommands: CommandGroup = () => {};
