import type { Effect } from "../../pipeline/effects.js";
import type { Hook, HookContext, Slot } from "../../pipeline/hook.js";
import { briefOf } from "../../recall/brief.js";
import { markGiven } from "./given-items.js";

const BRIEFED: Slot<boolean> = { name: "memory.briefed", initial: false };

async function give(context: HookContext): Promise<Effect<"inject"> | undefined> {
  const { ledger, scopeId, config, root, state, signal } = context;
  const budget = Math.min(config.recall.brief_bytes, config.injection.max_bytes);
  const { content, whole } = await briefOf(ledger, scopeId, budget, root);
  if (signal.aborted) return undefined;
  state.set(BRIEFED, true);
  markGiven(state, whole);
  return content ? { type: "inject", text: content, priority: "high" } : undefined;
}

export const brief: Hook = {
  name: "memory-brief",
  tier: "memory",
  summary:
    "Opens a session with the scope's standing constraints, decisions and preferences, within `recall.brief_bytes`, and repeats them after a compaction.",
  // After the hooks that forget at a compaction what was given.
  on: {
    // A resumed session still has the brief that it got.
    SessionStart: ({ source }, context) =>
      source === "resume" && context.state.get(BRIEFED) ? undefined : give(context),
    PostCompact: (_event, context) => give(context),
  },
};
