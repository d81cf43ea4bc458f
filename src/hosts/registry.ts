import { claudeCodeAdapter } from "./claude-code/adapter.js";
import { codexAdapter } from "./codex/adapter.js";
import type { HostAdapter } from "./host.js";
import { openCodeAdapter } from "./opencode/adapter.js";

export const HOST_ADAPTERS: readonly HostAdapter[] = [claudeCodeAdapter, codexAdapter, openCodeAdapter];
