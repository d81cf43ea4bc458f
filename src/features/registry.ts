import { arbiter } from "../pipeline/arbiter/arbiter.js";
import { contextInjector } from "../pipeline/context-injector.js";
import type { Hook } from "../pipeline/hook.js";
import { sessionTracker } from "../pipeline/session/tracker.js";
import { agentHooks } from "./agents/index.js";
import { settingsHooks } from "./claude-code-hooks/index.js";
import { commandHooks } from "./commands/index.js";
import { commentHooks } from "./comments/index.js";
import { compactionHooks } from "./compaction/index.js";
import { continuationHooks } from "./continuation/index.js";
import { delegationHooks } from "./delegation/index.js";
import { experienceHooks } from "./experience/index.js";
import { forgetHooks } from "./forget/index.js";
import { gatewayHooks } from "./gateway/index.js";
import { guardHooks } from "./guards/index.js";
import { handoffHooks } from "./handoffs/index.js";
import { hashlineHooks } from "./hashline/index.js";
import { memoryHooks } from "./memory/index.js";
import { modelHooks } from "./models/index.js";
import { modeHooks } from "./modes/index.js";
import { noticeHooks } from "./notices/index.js";
import { planHooks } from "./plans/index.js";
import { projectContextHooks } from "./project-context/index.js";
import { recoveryHooks } from "./recovery/index.js";
import { rememberHooks } from "./remember/index.js";
import { ruleHooks } from "./rules/index.js";
import { terminalHooks } from "./terminal/index.js";
import { toolInputHooks } from "./tool-input/index.js";
import { toolOutputHooks } from "./tool-output/index.js";

/**
 * Every built-in hook, one line for each feature. Hooks of the same stage run in this order.
 * `cortex hooks list`, the hosts' pages and `docs/hooks.md` all come from this list.
 */
export const BUILT_IN_HOOKS: readonly Hook[] = [
  sessionTracker,
  arbiter,
  contextInjector,
  // The user's Claude Code hooks may rewrite a call, and every guard must see the result.
  ...settingsHooks,
  // Before recall, which must not give what the same prompt asks to forget.
  ...forgetHooks,
  ...memoryHooks,
  ...rememberHooks,
  ...handoffHooks,
  ...commandHooks,
  ...ruleHooks,
  ...experienceHooks,
  ...projectContextHooks,
  ...commentHooks,
  ...continuationHooks,
  ...planHooks,
  ...agentHooks,
  ...guardHooks,
  ...hashlineHooks,
  ...toolInputHooks,
  // After the features that add to a tool's output, so that what they add is within the limit too.
  ...toolOutputHooks,
  ...terminalHooks,
  ...compactionHooks,
  ...modeHooks,
  ...noticeHooks,
  ...recoveryHooks,
  ...delegationHooks,
  // Last to decide: it fits the parameters to whichever model recovery has chosen.
  ...modelHooks,
  ...gatewayHooks,
];
