import { recallBudget } from "../../config/sections/recall.js";
import { parseCommand } from "../../pipeline/commands.js";
import { memoryHook, type Slot } from "../../pipeline/hook.js";
import { isUsersOwn } from "../../pipeline/host-profile.js";
import { besideUserScope } from "../../recall/user-scope.js";
import { onlyResumes } from "../handoffs/task.js";
import { loadedByHost } from "../remember/notes/follow.js";
import { alreadyGiven, GIVEN, giving } from "./given-items.js";

/** What the session said before this time is gone from the model's context, and may be recalled again. */
export const COMPACTED_AT: Slot<string | null> = { name: "memory.compacted-at", initial: null };

export const recall = memoryHook({
  name: "memory-recall",
  tier: "memory",
  summary:
    "Adds what the scope remembers about a prompt, cited and within `recall.max_bytes`. Until a compaction it repeats nothing that the session got or said.",
  needs: ["Message:inject"],
  on: {
    async Message({ text, synthetic, session }, context) {
      const { recall, ledger, scopeId, root, config, state, host } = context;
      if (synthetic || parseCommand(text)?.memory) return;
      // The latest work may be another session's errand, which would compete with the handoff.
      if (onlyResumes(text, context)) return;
      const searcher = isUsersOwn(host) ? besideUserScope(recall, recall, config.recall.max_bytes) : recall;
      const { content, items } = await searcher.context(ledger, {
        scope_id: scopeId,
        query: text,
        directory: root,
        max_bytes: recallBudget(config),
        session: { id: session.id, since: state.get(COMPACTED_AT) ?? undefined },
        exclude: [...alreadyGiven(state), ...(await loadedByHost(context))],
      });
      return { type: "inject", text: content, receipt: giving(items) };
    },
    SessionStart({ source }, { state }) {
      if (source === "clear") state.set(GIVEN, []);
    },
    PostCompact(_event, { state }) {
      state.set(GIVEN, []);
      state.set(COMPACTED_AT, new Date().toISOString());
    },
  },
});
