import { claim, release } from "../../gateway/holders.js";
import type { Hook } from "../hook.js";

/** The argument of each gateway tool that names what it uses. */
const TARGETS = new Map([
  ["skill", "name"],
  ["skill_mcp", "mcp_name"],
]);

const mcpLeases: Hook = {
  name: "mcp-leases",
  tier: "memory",
  summary: "Ends the gateway's MCP servers with the sub-agent or session that used them.",
  // After the guards, so that a blocked call claims nothing.
  order: 90,
  needs: ["PreToolUse", "SessionEnd"],
  on: {
    PreToolUse({ call, session }, { paths, replaying }) {
      const target = call.kind === "mcp" ? call.args[TARGETS.get(call.tool) ?? ""] : undefined;
      if (typeof target === "string" && !replaying) claim(paths, session, target);
    },
    SessionEnd({ session }, { paths, replaying }) {
      if (!replaying) release(paths, session);
    },
  },
};

export const gatewayHooks: readonly Hook[] = [mcpLeases];
