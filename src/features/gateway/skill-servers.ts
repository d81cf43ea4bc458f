import { filesReadBy, tookEffect } from "../../pipeline/call-files.js";
import { parseCommand } from "../../pipeline/commands.js";
import type { Effect } from "../../pipeline/effects.js";
import type { Hook, HookContext } from "../../pipeline/hook.js";
import { withMemoryToolsOnly } from "../../pipeline/host-profile.js";
import { findSkills, type Skill } from "../../skills/skills.js";
import { realPath } from "../../system/real-path.js";

const SKILL_TOOL = /^(?:activate_)?skill$/i;

function serversOf(isLoaded: (skill: Skill) => boolean, context: HookContext): Effect<"inject">[] {
  return findSkills(context).skills.flatMap((skill) => {
    const { name, servers, trusted } = skill;
    const offered = Object.keys(servers).filter((server) => !context.config.disabled_mcps.includes(server));
    if (!trusted || offered.length === 0 || !isLoaded(skill)) return [];
    const text = `The skill ${JSON.stringify(name)} comes with MCP servers: ${offered.join(", ")}. Call Cortex's MCP tool skill with the skill's name to see their tools, then use them through skill_mcp.`;
    return { type: "inject", text, once: `skill-servers:${name}` };
  });
}

export const skillServers: Hook = {
  name: "skill-servers",
  tier: "memory",
  profile: "memory",
  summary:
    "When the host itself loads a skill, tells the model of the skill's MCP servers, which only the gateway starts.",
  needs: ["PostToolUse"],
  standsDown: withMemoryToolsOnly,
  on: {
    Message({ text }, context) {
      const typed = parseCommand(text)?.name;
      return typed ? serversOf(({ name }) => name.toLowerCase() === typed, context) : undefined;
    },
    PostToolUse(event, context) {
      const { call, session } = event;
      if (!tookEffect(event)) return undefined;
      if (call.kind === "other" && SKILL_TOOL.test(call.name))
        return serversOf(({ name }) => name === (call.args.name ?? call.args.skill), context);
      // A host without such a tool has the model read the file.
      const read = filesReadBy(call, session)
        .filter((file) => file.endsWith("SKILL.md"))
        .map(realPath);
      return read.length > 0 ? serversOf(({ file }) => read.includes(realPath(file)), context) : undefined;
    },
  },
};
