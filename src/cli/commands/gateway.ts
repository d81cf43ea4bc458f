import type { CommandGroup } from "../action.js";

export const gatewayCommands: CommandGroup = () => {};
