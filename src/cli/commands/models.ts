import type { CommandGroup } from "../action.js";

export const modelCommands: CommandGroup = () => {};
