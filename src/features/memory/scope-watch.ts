import { CANDIDATES } from "../../memory/kinds/candidate.js";
import { listRecords } from "../../memory/records.js";
import { joinCommand, scopeLabel } from "../../memory/scope-names.js";
import { formerScopes, noteProject, scopeIdsFor, scopeStatus, scopesOfOtherClones } from "../../memory/scopes.js";
import type { Effect } from "../../pipeline/effects.js";
import type { HookEvent } from "../../pipeline/events.js";
import { type MemoryContext, memoryHook, type Slot } from "../../pipeline/hook.js";

const CHECKED: Slot<string | null> = { name: "scope-watch", initial: null };

const warning = (message: string): Effect<"notify"> => ({ type: "notify", level: "warning", message });

async function hasRules({ ledger }: MemoryContext, scopeId: string): Promise<boolean> {
  const rules = await listRecords(CANDIDATES, ledger, scopeId, { kinds: ["rule"], statuses: ["approved"], limit: 1 });
  return rules.length > 0;
}

/** The folder has a new remote, and this session goes on in the scope that it began in. */
async function moved(next: string, context: MemoryContext): Promise<Effect<"notify"> | undefined> {
  const { ledger, scopeId } = context;
  const [own, other] = await Promise.all([scopeId, next].map((id) => scopeIdsFor(ledger, id)));
  if (own?.[0] === other?.[0]) return undefined;
  const lost = (await hasRules(context, scopeId)) ? "approved rules and memory" : "memory";
  return warning(
    `Cortex: the git remote has changed. This session stays in scope ${scopeId}, but the next will use ${next}, without its ${lost}. To join them: cortex scope merge ${scopeId} ${next}`,
  );
}

async function check({ session }: HookEvent, context: MemoryContext): Promise<Effect<"notify"> | undefined> {
  const { ledger, project, projects, root, scopeId, state } = context;
  const today = project.scope.rule === "explicit" ? scopeId : projects.ofFolder(root).scope.scope_id;
  if (session.subagent || state.get(CHECKED) === today) return undefined;
  state.set(CHECKED, today);
  await noteProject(ledger, project);
  if (today !== scopeId) return moved(today, context);
  // A wrong scope is empty only until its first prompt is captured. So a scope with data is checked too, for former ones.
  // A fork may be meant to stay apart, so its upstream is offered only while it is empty.
  const others = await ledger.read(scopeId, async (db, scope) =>
    scope
      ? [...(await formerScopes(ledger, db, scopeId)), ...(await scopesOfOtherClones(ledger, db, scopeId, false))]
      : (await scopeStatus(ledger, db, scopeId)).similar,
  );
  const ruled = await Promise.all(others.map((id) => hasRules(context, id)));
  const other = others.find((_id, index) => ruled[index]) ?? others[0];
  if (other === undefined) return undefined;
  const rules = ruled.includes(true) ? " Its approved rules do not apply here." : "";
  const [own, named] = await Promise.all([scopeId, other].map((id) => scopeLabel(ledger, id)));
  return warning(
    `Cortex: this session uses scope ${own}, but ${named} holds memory that may belong to it.${rules} To join them: ${await joinCommand(project, other)}`,
  );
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
