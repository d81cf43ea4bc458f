import { claim, release } from "../../gateway/holders.js";
import type { ToolCall } from "../../pipeline/events.js";
import type { Hook } from "../../pipeline/hook.js";
import { withMemoryToolsOnly } from "../../pipeline/host-profile.js";

/** The skill or server that a call of one of the gateway's tools is about. */
function targetOf(call: ToolCall): unknown {
  if (call.kind !== "mcp") return undefined;
  return call.tool === "skill" ? call.args.name : call.tool === "skill_mcp" && call.args.mcp_name;
}

const mcpLeases: Hook = {
  name: "mcp-leases",
  tier: "memory",
  profile: "memory",
  summary: "Ends the gateway's MCP servers with the sub-agent or session that used them.",
  stage: "record",
  needs: ["PreToolUse", "SessionEnd"],
  standsDown: withMemoryToolsOnly,
  on: {
    PreToolUse({ call, session }, { paths }) {
      const target = targetOf(call);
      if (typeof target === "string") claim(paths, session, target);
    },
    SessionEnd({ session }, { paths }) {
      release(paths, session);
    },
  },
};

export const gatewayHooks: readonly Hook[] = [mcpLeases];
