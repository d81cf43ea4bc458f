import type { HostAbilities } from "../../pipeline/host-profile.js";

/** What every host that speaks this protocol can do. */
export const PROTOCOL_ABILITIES = {
  SessionStart: ["inject", "notify"],
  Message: ["block", "inject", "notify"],
  PreToolUse: ["block", "inject", "notify"],
  PostToolUse: ["inject", "notify"],
  Todos: [],
  Attention: [],
  Stop: ["continue", "notify"],
  PreCompact: [],
  PostCompact: ["inject", "notify"],
  SessionEnd: [],
} as const satisfies HostAbilities;
