import { forgetSaid } from "../../pipeline/context-injector.js";
import type { Effect } from "../../pipeline/effects.js";
import { type MemoryContext, memoryHook } from "../../pipeline/hook.js";
import { isUsersOwn } from "../../pipeline/host-profile.js";
import { briefOf } from "../../recall/brief.js";
import { loadedByHost } from "../remember/notes/follow.js";
import { giving } from "./given-items.js";

const ONCE = "brief";

async function give(context: MemoryContext): Promise<Effect<"inject"> | undefined> {
  const { ledger, scopeId, config, root, host } = context;
  const maxBytes = Math.min(config.recall.brief_bytes, config.injection.max_bytes);
  const { content, whole, items } = await briefOf(ledger, scopeId, {
    maxBytes,
    directory: root,
    global: isUsersOwn(host),
    exclude: await loadedByHost(context),
  });
  return content
    ? { type: "inject", text: content, priority: "high", once: ONCE, receipt: giving(whole, items) }
    : undefined;
}

export const brief = memoryHook({
  name: "memory-brief",
  tier: "memory",
  summary:
    "Opens a session with the user's stated preferences and the scope's standing constraints and decisions, within `recall.brief_bytes`, and repeats them after a compaction.",
  on: {
    SessionStart({ source }, context) {
      // Only a resumed session still has the brief that it got.
      if (source !== "resume") forgetSaid(context.state, ONCE);
      return give(context);
    },
    PostCompact: (_event, context) => give(context),
  },
});
