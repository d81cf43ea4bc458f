import type { SetupContext } from "./context.js";

/** Names no variable, since hosts expand those in their settings. `load-part` tells this Cortex from its namesakes. */
const FIND = [
  `[ ! -r "$1" ] || { [ ! -x "$0" ] || exec "$0" "$@"; exec node "$@"; }`,
  `shift; ! grep -qs load-part "$(command -v cortex)" || exec cortex "$@"`,
  "echo 'Cortex is not installed here. Install it, then run cortex setup again' >&2; exit 127",
].join("; ");

/**
 * The command line that runs Cortex, for a host without the hook scripts. It takes the Node and the Cortex that ran
 * setup, and in place of one that is gone, the one on the `PATH`.
 */
export const launchCommand = ({ node, entry, platform }: SetupContext): string[] =>
  platform === "win32" ? [node, entry] : ["/bin/sh", "-c", FIND, node, entry];
