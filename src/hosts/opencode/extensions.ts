import { z } from "zod";
import { replacesEditTool } from "../../features/hashline/tool.js";
import { COMMANDS, commandTemplate } from "../../pipeline/commands.js";
import type { Workspace } from "../../scope/project.js";
import { messageOf } from "../../system/errors.js";
import { validate } from "../../system/validate.js";
import { agentDefinitions } from "./agents.js";
import { BACKGROUND_TOOLS, TASK_SCHEMA } from "./delegation.js";
import type { ContributedTool, ToolContext } from "./extension.js";
import { HASHLINE_TOOLS } from "./hashline.js";
import type { Manifest, Reply } from "./protocol.js";

export const ownTools = (project: Workspace): ContributedTool[] =>
  replacesEditTool(project) ? [...HASHLINE_TOOLS, ...BACKGROUND_TOOLS] : BACKGROUND_TOOLS;

/** Asked for when OpenCode opens a project. */
export function manifestOf(project: Workspace): Manifest {
  if (project.config.profile === "memory") {
    return {
      agents: {},
      commands: {},
      schemas: {},
      tools: [],
      failClosed: project.config.guards.on_failure === "block",
    };
  }
  const schemas: Manifest["schemas"] = { task: TASK_SCHEMA };
  const tools = ownTools(project).map(({ name, description, input, described = input }) => {
    const { $schema: _dialect, ...schema } = z.toJSONSchema(described, { io: "input" });
    schemas[name] = schema;
    return { name, description };
  });
  const commands = Object.fromEntries(
    COMMANDS.map(({ name, description }) => [name, { description, template: commandTemplate(name) }]),
  );
  const { config } = project;
  return {
    agents: agentDefinitions(config),
    commands,
    schemas,
    tools,
    failClosed: config.guards.on_failure === "block",
  };
}

/** A tool's failure is an answer for the model, not a failure of the request. */
export async function runTool(name: string, args: unknown, context: ToolContext): Promise<Reply> {
  const tool = ownTools(context.project).find((candidate) => candidate.name === name);
  if (!tool) return { block: `Cortex's settings have turned ${name} off. Tell the user to restart OpenCode.` };
  try {
    const result = await tool.run(validate(tool.input, args), context);
    return { result: typeof result === "string" ? { output: result } : result };
  } catch (error) {
    return { block: messageOf(error) };
  }
}
