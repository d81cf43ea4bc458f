import { claim, release } from "../../gateway/holders.js";
import type { ToolCall } from "../../pipeline/events.js";
import type { Hook } from "../../pipeline/hook.js";
import { withMemoryToolsOnly } from "../../pipeline/host-profile.js";
import { skillServers } from "./skill-servers.js";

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

/** The gateway applies a host's general rules itself, but is not told which agent calls it. */
const agentPermissions: Hook = {
  name: "gateway-permissions",
  tier: "memory",
  profile: "memory",
  summary: "Keeps an agent from using a skill or an MCP tool through the gateway that its own permissions restrict.",
  stage: "guard",
  guard: true,
  protects: "an agent can use the gateway to get around its own permissions",
  needs: ["PreToolUse:block"],
  standsDown: (host) => withMemoryToolsOnly(host) || (!host.permissions && "Cortex reads no permissions of this host"),
  on: {
    PreToolUse({ call, session }, { host, env, paths, root }) {
      const target = targetOf(call);
      if (typeof target !== "string" || !session.agent) return undefined;
      const { tool_name } = call.args;
      const [general, own] = [undefined, session.agent].map((agent) => {
        const rules = host.permissions?.({ env, paths, root, directory: session.cwd }, agent);
        if (call.args.name === target) return rules?.skill(target);
        return rules?.tool(target.split("/").at(-1) ?? "", typeof tool_name === "string" ? tool_name : undefined);
      });
      if (!own || own.effect === general?.effect) return undefined;
      return { type: "block", reason: `The agent ${session.agent} may not use "${target}" here, by ${own.source}.` };
    },
  },
};

export const gatewayHooks: readonly Hook[] = [mcpLeases, agentPermissions, skillServers];
