import { z } from "zod";
import { COMMANDS, commandTemplate } from "../../pipeline/commands.js";
import type { EngineParts } from "../../pipeline/engine.js";
import type { Workspace } from "../../scope/project.js";
import { messageOf } from "../../system/errors.js";
import { validate } from "../../system/validate.js";
import { agentsExtension } from "./agents.js";
import type { Contribution, Extension, ToolContext } from "./extension.js";
import { hashlineExtension } from "./hashline.js";
import type { Manifest, Reply } from "./protocol.js";

const commandsExtension: Extension = () => ({
  commands: Object.fromEntries(
    COMMANDS.map(({ name, description }) => [name, { description, template: commandTemplate(name) }]),
  ),
});

const EXTENSIONS: readonly Extension[] = [commandsExtension, hashlineExtension, agentsExtension];

export function contributions(project: Workspace, cortex: EngineParts): Required<Contribution> {
  const all = EXTENSIONS.map((extension) => extension(project, cortex));
  return {
    agents: Object.assign({}, ...all.map(({ agents }) => agents)),
    commands: Object.assign({}, ...all.map(({ commands }) => commands)),
    schemas: Object.assign({}, ...all.map(({ schemas }) => schemas)),
    tools: all.flatMap(({ tools }) => tools ?? []),
  };
}

export function manifestOf(project: Workspace, cortex: EngineParts): Manifest {
  const { tools, ...rest } = contributions(project, cortex);
  const described = tools.map(({ name, description, input }) => {
    const { $schema: _dialect, ...schema } = z.toJSONSchema(input, { io: "input" });
    rest.schemas[name] = schema;
    return { name, description };
  });
  return { ...rest, tools: described, failClosed: project.config.guards.on_failure === "block" };
}

/** A tool's failure is an answer for the model, not a failure of the request. */
export async function runTool(name: string, args: unknown, context: ToolContext): Promise<Reply> {
  const { tools } = contributions(context.project, context.cortex);
  const tool = tools.find((candidate) => candidate.name === name);
  if (!tool) return { block: `Cortex's settings have turned ${name} off. Tell the user to restart OpenCode.` };
  try {
    const result = await tool.run(validate(tool.input, args), context);
    return { result: typeof result === "string" ? { output: result } : result };
  } catch (error) {
    return { block: messageOf(error) };
  }
}
