import type { CommandGroup } from "../action.js";

export const archiveCommands: CommandGroup = () => {};
