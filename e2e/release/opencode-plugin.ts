import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { transform } from "sucrase";

/**
 * Readies the plugin that setup installed in `home` for plain Node, which cannot load TypeScript as OpenCode's Bun
 * does. Returns Node's arguments for a session, less the session's id.
 */
export function openCodeStandIn(home: string): string[] {
  const source = readFileSync(join(home, ".config/opencode/plugins/cortex.ts"), "utf8");
  const [standIn, plugin] = [join(home, "opencode-stand-in.mjs"), join(home, "opencode-plugin.mjs")];
  writeFileSync(standIn, readFileSync(new URL("opencode-stand-in.mjs", import.meta.url)));
  writeFileSync(plugin, transform(source, { transforms: ["typescript"], disableESTransforms: true }).code);
  return [standIn, plugin];
}
