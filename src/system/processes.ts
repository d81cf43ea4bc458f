import { attempt, codeOf } from "./errors.js";

/** Another user's process counts as alive, though it cannot be signalled. */
export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

/** Signals a detached child and all that it has started. Returns false when none of them is left. */
export function signalGroup(leader: number, signal: NodeJS.Signals | 0): boolean {
  return attempt(() => process.kill(-leader, signal)) ?? false;
}
