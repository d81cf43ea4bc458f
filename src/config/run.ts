// The settings that belong to one run of a host. The runtime is shared, so they travel with each request.
import type { Environment } from "../system/environment.js";

/** `plugins/claude-code/scripts/forward` names them too. */
export const RUN_VARIABLES = [
  "CORTEX_PROFILE",
  "CORTEX_CAPTURE_PROMPTS",
  "CORTEX_CAPTURE_REPLIES",
  "CORTEX_CAPTURE_ACTIONS",
] as const;

export const RUN_HEADER = "x-cortex-run";

/** Anything but a blank or a word for "no" counts: whoever sets this variable wants Cortex out of the way. */
export const isDisabled = (env: Environment): boolean => !/^(|0|false|no|off)$/i.test(env.CORTEX_DISABLE ?? "");

/** The header's value, a query string. It names the unset variables too, so that they replace the runtime's own. */
export const encodeRun = (env: Environment): string =>
  RUN_VARIABLES.map((name) => `${name}=${encodeURIComponent(env[name] ?? "")}`).join("&");

export function decodeRun(header: string): Environment {
  const values = new URLSearchParams(header);
  return Object.fromEntries(RUN_VARIABLES.map((name) => [name, values.get(name) ?? ""]));
}
