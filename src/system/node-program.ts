import { existsSync } from "node:fs";

/** The Node for a child process. An upgrade may have deleted the one that a long-lived process runs on. */
export const nodeProgram = (): string => (existsSync(process.execPath) ? process.execPath : "node");
