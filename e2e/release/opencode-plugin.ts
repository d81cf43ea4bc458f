import { cpSync } from "node:fs";
import { join } from "node:path";

/**
 * Readies the plugin that setup installed in `home` for plain Node, which refuses a `.ts` file even when it holds only
 * JavaScript. Returns Node's arguments for a session, less the session's id.
 */
export function openCodeStandIn(home: string): string[] {
  const [standIn, plugin] = [join(home, "opencode-stand-in.mjs"), join(home, "opencode-plugin.mjs")];
  cpSync(new URL("opencode-stand-in.mjs", import.meta.url), standIn);
  cpSync(join(home, ".config/opencode/plugins/cortex.ts"), plugin);
  return [standIn, plugin];
}
