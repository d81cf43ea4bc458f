import { notice } from "../../pipeline/effects.js";
import type { Hook, Slot } from "../../pipeline/hook.js";
import { usedShare } from "./usage.js";

/** Compactions asked for since the window was last seen with room, and when the latest was. */
const ATTEMPTS: Slot<{ count: number; at: number }> = { name: "preemptive-compaction", initial: { count: 0, at: 0 } };

const COOLDOWN_MS = 60_000;
const MAX_ATTEMPTS = 3;

export const preemptiveCompaction: Hook = {
  name: "preemptive-compaction",
  tier: "core",
  profile: "strict",
  summary: "Has the history summarised at `compaction.compact_at` of the window, before a request can overflow it.",
  needs: ["PostToolUse:compact"],
  on: {
    PostToolUse({ session }, { state, config }) {
      const share = usedShare(session);
      const { count, at } = state.get(ATTEMPTS);
      if (share === undefined || session.subagent) return;
      if (share < config.compaction.compact_at) return count > 0 ? state.set(ATTEMPTS, { count: 0, at }) : undefined;
      if (Date.now() - at < COOLDOWN_MS) return;
      if (count >= MAX_ATTEMPTS) {
        const text = `${MAX_ATTEMPTS} compactions did not make room in the context window. Start a new session.`;
        return notice(text, "warning", "compaction-futile");
      }
      state.set(ATTEMPTS, { count: count + 1, at: Date.now() });
      return { type: "compact" };
    },
  },
};
