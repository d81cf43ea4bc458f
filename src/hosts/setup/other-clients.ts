// `cortex setup mcp`: for a client that has MCP and no hooks. Nothing is written.

import type { SetupContext } from "./context.js";
import { launchCommand } from "./launch-command.js";

/** Without hooks nothing is recalled or captured by itself, so the model has to be told to ask. */
const INSTRUCTION =
  "This project has a memory in Cortex. Before you start a task, call cortex_context with the task in a sentence. When you learn a decision, a constraint or the cause of a bug, keep it with cortex_save. Before you leave work unfinished, write it down with cortex_handoff.";

/** An app that starts from the desktop does not have the shell's variables. */
const LOCATING = /^(?:CORTEX_HOME|XDG_(?:CONFIG|DATA|STATE|CACHE)_HOME)$/;

export function mcpSetup(context: SetupContext): { json: object; text: string } {
  const [command, ...args] = launchCommand(context);
  const variables = Object.entries(context.env).filter(([name, value]) => value && LOCATING.test(name));
  const cortex = {
    command,
    args: [...args, "mcp"],
    ...(variables.length > 0 && { env: Object.fromEntries(variables) }),
  };
  const text = `Add this to your client's MCP settings. In place of "mcpServers", VS Code has "servers" and Zed "context_servers".

${JSON.stringify({ mcpServers: { cortex } }, null, 2)}

Add this to its rules or instructions:

${INSTRUCTION}

The scope is that of the folder that the client has open, or starts the server in. If it has neither, add "cwd" or the
variable CORTEX_SCOPE_ID to the entry. Such a client has no hooks, so nothing is captured and no rule is enforced.`;
  return { json: { mcpServers: { cortex }, instruction: INSTRUCTION }, text };
}
