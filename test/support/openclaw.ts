import { join } from "node:path";

/**
 * Loads the plugin that setup has installed, as a newly started OpenClaw would, and returns what it registers.
 * The plugin keeps its state on `globalThis`, where another test in this worker may have left its own.
 */
export async function loadOpenClawPlugin(home, { cwd, chatType = undefined, ...api }) {
  delete globalThis[Symbol.for("cortex.openclaw")];
  const hooks = {};
  const { default: plugin } = await import(join(home, ".openclaw/extensions/cortex/index.ts"));
  plugin.register({
    config: {},
    logger: { warn() {} },
    runtime: { agent: { resolveAgentWorkspaceDir: () => cwd, session: { getSessionEntry: () => ({ chatType }) } } },
    on: (name, handler) => Object.assign(hooks, { [name]: handler }),
    registerAgentToolResultMiddleware: (middleware) => Object.assign(hooks, { middleware }),
    registerTool: (tools) => Object.assign(hooks, { tools }),
    ...api,
  });
  return hooks;
}
