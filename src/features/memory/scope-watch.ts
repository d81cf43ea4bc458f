import { formerScopes, noteProject, scopeStatus } from "../../memory/scopes.js";
import type { Effect } from "../../pipeline/effects.js";
import type { HookEvent } from "../../pipeline/events.js";
import type { Hook, HookContext, Slot } from "../../pipeline/hook.js";

const CHECKED: Slot<string | null> = { name: "scope-watch", initial: null };

async function check({ session }: HookEvent, context: HookContext): Promise<Effect<"notify"> | undefined> {
  const { ledger, project, scopeId, state } = context;
  if (session.subagent || state.get(CHECKED) === scopeId) return undefined;
  state.set(CHECKED, scopeId);
  if (!context.replaying) await noteProject(ledger, project);
  // Capture soon makes a wrong scope known, so the folder's former scopes are named until they are merged.
  const [other] = await ledger.read(scopeId, async (db, scope) =>
    scope ? formerScopes(ledger, db, scopeId) : (await scopeStatus(ledger, db, scopeId)).similar,
  );
  if (other === undefined) return undefined;
  const message = `Cortex: this session uses scope ${scopeId}, but ${other} holds memory that may belong to it. To join them: cortex scope merge ${other} ${scopeId}`;
  return { type: "notify", level: "warning", message };
}

export const scopeWatch: Hook = {
  name: "scope-watch",
  tier: "memory",
  summary:
    "Tells the user when the session's scope is empty beside a look-alike, or when the folder had another scope before.",
  stage: "track",
  on: { SessionStart: check, Message: check },
};
