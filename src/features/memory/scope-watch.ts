import { formerScopes, noteProject, scopeStatus } from "../../memory/scopes.js";
import type { Effect } from "../../pipeline/effects.js";
import type { HookEvent } from "../../pipeline/events.js";
import { type MemoryContext, memoryHook, type Slot } from "../../pipeline/hook.js";

const CHECKED: Slot<string | null> = { name: "scope-watch", initial: null };

async function check({ session }: HookEvent, context: MemoryContext): Promise<Effect<"notify"> | undefined> {
  const { ledger, project, scopeId, state } = context;
  if (session.subagent || state.get(CHECKED) === scopeId) return undefined;
  state.set(CHECKED, scopeId);
  await noteProject(ledger, project);
  // A wrong scope is empty only until its first prompt is captured. So a scope with data is checked too, for former ones.
  const [other] = await ledger.read(scopeId, async (db, scope) =>
    scope ? formerScopes(ledger, db, scopeId) : (await scopeStatus(ledger, db, scopeId)).similar,
  );
  if (other === undefined) return undefined;
  const message = `Cortex: this session uses scope ${scopeId}, but ${other} holds memory that may belong to it. To join them: cortex scope merge ${other} ${scopeId}`;
  return { type: "notify", level: "warning", message };
}

export const scopeWatch = memoryHook({
  name: "scope-watch",
  tier: "memory",
  summary:
    "Tells the user when the session's scope is empty beside a look-alike, or when the folder had another scope before.",
  stage: "track",
  liveOnly: true,
  standsDown: ({ traits }) =>
    traits.scopeFrom === "agent" && "agents' scopes are meant to stay apart, however alike their names",
  on: { SessionStart: check, Message: check },
});
