import { contextInjector } from "../pipeline/context-injector.js";
import type { Hook } from "../pipeline/hook.js";
import { agentHooks } from "./agents/index.js";
import { gatewayHooks } from "./gateway/index.js";
import { memoryHooks } from "./memory/index.js";
import { modelHooks } from "./models/index.js";
import { recoveryHooks } from "./recovery/index.js";
import { sessionHooks } from "./session/index.js";
import { toolHooks } from "./tools/index.js";
import { workHooks } from "./work/index.js";

/** Every built-in hook. `cortex hooks list`, the host matrix and `docs/hooks.md` all come from this list. */
export const BUILT_IN_HOOKS: readonly Hook[] = [
  contextInjector,
  ...memoryHooks,
  ...workHooks,
  ...toolHooks,
  ...sessionHooks,
  ...recoveryHooks,
  ...agentHooks,
  ...modelHooks,
  ...gatewayHooks,
];
