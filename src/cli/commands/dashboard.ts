import type { CommandGroup } from "../action.js";

export const dashboardCommands: CommandGroup = () => {};
