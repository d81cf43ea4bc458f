import type { Hook } from "../../pipeline/hook.js";
import { usedShare } from "./usage.js";

export const contextWindowMonitor: Hook = {
  name: "context-window-monitor",
  tier: "core",
  profile: "strict",
  summary: "Tells the model once, at `compaction.warn_at` of its window, how much is left and that it need not hurry.",
  needs: ["PostToolUse:inject"],
  standsDown: ({ traits }) => !traits.reportsTokens && "the plugin sends no token counts",
  on: {
    PostToolUse({ session }, { config }) {
      const share = usedShare(session) ?? 0;
      if (share < config.compaction.warn_at) return;
      const used = Math.round(share * 100);
      return {
        type: "inject",
        once: "context-window",
        text: `The context window is ${used}% full, with ${100 - used}% left. Do not hurry or cut the work short: when it fills, the history is summarised and you go on.`,
      };
    },
  },
};
