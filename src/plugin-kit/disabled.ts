import { resolvePaths } from "../config/paths.js";
import { noteWithheld } from "../config/withheld.js";
import { attempt } from "../system/errors.js";

/** All that a plugin does under `CORTEX_DISABLE`: it keeps a later import from reading the session. Never throws. */
export async function leaveOut({ sessionID }: { sessionID: string }): Promise<void> {
  attempt(() => noteWithheld(resolvePaths(process.env), sessionID, "all"));
}
