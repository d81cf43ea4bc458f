import { LRUCache } from "lru-cache";
import { appendActions } from "../../memory/sources.js";
import { actionsOf } from "../../pipeline/actions/actions.js";
import type { HookEvent } from "../../pipeline/events.js";
import { type MemoryContext, memoryHook, write } from "../../pipeline/hook.js";
import { sessionKey } from "../../pipeline/state.js";
import { readHead } from "../../scope/git.js";
import { withoutEnvPrefix } from "../terminal/non-interactive-env.js";

/** Each agent's folder at its last event. After a command with a `cd`, a host may report where the command ended. */
const folders = new LRUCache<string, string>({ max: 1000 });

function storeLater(event: HookEvent<"PostToolUse">, context: MemoryContext): void {
  const { session, call } = event;
  const { ledger, scopeId, root, project, keeps, deferred } = context;
  const before = folders.get(sessionKey(session)) ?? session.cwd;
  folders.set(sessionKey(session), session.cwd);
  if (!keeps.actions || (call.kind !== "shell" && call.kind !== "change")) return;
  const occurred_at = new Date().toISOString();
  deferred.add("hook action-capture", async () => {
    const asAsked = call.kind === "shell" ? { ...call, command: withoutEnvPrefix(call.command) } : call;
    const cwd = call.kind === "shell" && /\b(?:cd|pushd)\s/.test(call.command) ? before : session.cwd;
    const made = actionsOf({ ...event, call: asAsked }, { cwd, root });
    if (made)
      await appendActions(
        ledger,
        scopeId,
        { session_id: session.id, occurred_at, ...readHead(project.checkout) },
        made,
      );
  });
}

export const actionCapture = memoryHook({
  name: "action-capture",
  tier: "memory",
  summary:
    "Keeps each command with its exit status and error lines, and each edit as a path, symbols and line fingerprints (`capture.actions`). The tool call does not wait for it.",
  // Before other hooks shorten the output or add advice to it.
  stage: "track",
  needs: ["PostToolUse"],
  on: {
    Message: ({ session }) => write(() => folders.set(sessionKey(session), session.cwd)),
    PostToolUse: (event, context) => write(() => storeLater(event, context)),
  },
});
