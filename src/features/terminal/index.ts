import { interactiveBashSession } from "./interactive-bash-session.js";
import { nonInteractiveEnv } from "./non-interactive-env.js";

export const terminalHooks = [interactiveBashSession, nonInteractiveEnv];
