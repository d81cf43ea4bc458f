import { memoryCommands } from "./memory-commands.js";

export const commandHooks = [memoryCommands];
