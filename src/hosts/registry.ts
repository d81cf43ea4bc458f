import type { HostProfile } from "../pipeline/host-profile.js";
import { claudeCodeAdapter } from "./claude-code/adapter.js";
import { codexAdapter } from "./codex/adapter.js";
import type { HostAdapter } from "./host.js";
import { openClawAdapter } from "./openclaw/adapter.js";
import { openCode2Adapter, openCodeAdapter } from "./opencode/adapter.js";

export const HOST_ADAPTERS: readonly HostAdapter[] = [
  claudeCodeAdapter,
  codexAdapter,
  openCodeAdapter,
  openCode2Adapter,
  openClawAdapter,
];

export const HOST_PROFILES: readonly HostProfile[] = HOST_ADAPTERS;
