import { noteProject } from "../../memory/scopes.js";
import { noteVisit } from "../../memory/visits.js";
import type { Effect } from "../../pipeline/effects.js";
import { type MemoryContext, memoryHook, type Slot, write } from "../../pipeline/hook.js";
import { REQUESTS } from "../../pipeline/session/tracker.js";
import { briefOf } from "../../recall/brief.js";
import type { Project } from "../../scope/project.js";
import { slashedPath } from "../../system/real-path.js";
import { alreadyGiven, giving } from "./given-items.js";

/** The scopes whose standing decisions this agent has been given. */
const ENTERED: Slot<string[]> = { name: "memory.entered", initial: [] };
/** A prompt waits for each search, so only the repositories that were entered last are asked. */
const MAX_ASKED = 4;

async function recalled(
  { scope, checkout }: Project,
  query: string,
  id: string,
  { recall, ledger, config, state, visited }: MemoryContext,
  exclude = alreadyGiven(state),
): Promise<Effect<"inject">> {
  const share = Math.floor(config.recall.max_bytes / Math.min(visited.length, MAX_ASKED));
  const { content, items } = await recall.context(ledger, {
    scope_id: scope.scope_id,
    query,
    directory: checkout.root,
    max_bytes: Math.min(share, config.injection.max_bytes),
    session: { id },
    exclude,
    // The folder's own sessions are recalled from its own scope.
    alone: true,
  });
  return { type: "inject", text: content, receipt: giving(items) };
}

/** What a session that had started in this repository would have been told by now. */
async function opening(project: Project, sessionId: string, context: MemoryContext): Promise<Effect<"inject">[]> {
  const { ledger, config, state, mainState } = context;
  const maxBytes = Math.min(config.recall.brief_bytes, config.injection.max_bytes);
  const request = { maxBytes, directory: project.checkout.root };
  const { content, whole } = await briefOf(ledger, project.scope.scope_id, request);
  const brief: Effect<"inject"> = { type: "inject", text: content, priority: "high", receipt: giving(whole) };
  const prompt = mainState.get(REQUESTS).at(-1);
  if (!prompt) return [brief];
  return [brief, await recalled(project, prompt, sessionId, context, [...alreadyGiven(state), ...whole])];
}

export const visitedRepositories = memoryHook({
  name: "visited-repositories",
  tier: "memory",
  summary:
    "For a session in a plain folder of repositories: adds the memory of each one that it works in, and lets that one's sessions find this work.",
  on: {
    async PostToolUse({ session }, context) {
      const { ledger, scopeId, root, state, visited } = context;
      const entered = state.get(ENTERED);
      const fresh = visited.filter(({ scope }) => scope.scope_id !== scopeId && !entered.includes(scope.scope_id));
      if (fresh.length === 0) return;
      state.set(ENTERED, [...entered, ...fresh.map(({ scope }) => scope.scope_id)]);
      const note = write(async () => {
        for (const project of fresh) {
          await noteProject(ledger, project);
          const where = { visited: project.scope.scope_id, path: slashedPath(root, project.checkout.root) };
          await noteVisit(ledger, { scope_id: scopeId, session_id: session.id, ...where });
        }
      });
      const told = await Promise.all(fresh.slice(-MAX_ASKED).map((project) => opening(project, session.id, context)));
      return [note, ...told.flat()];
    },
    async Message({ text, synthetic, session }, context) {
      const asked = synthetic ? [] : context.visited.filter(({ scope }) => scope.scope_id !== context.scopeId);
      return Promise.all(asked.slice(-MAX_ASKED).map((project) => recalled(project, text, session.id, context)));
    },
    PostCompact: (_event, { state }) => state.set(ENTERED, []),
  },
});
