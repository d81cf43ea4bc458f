// Cortex for OpenCode. `cortex setup opencode` writes this file, and `cortex setup opencode --remove` deletes it.
// It forwards what happens to the local Cortex runtime and applies the answers; every rule lives in the runtime.
import { server } from "./v1/hooks.js";
import { setup } from "./v2/hooks.js";

/** OpenCode 1 calls `server`, and OpenCode 2 `setup`. */
export default { id: "cortex", server, setup };
