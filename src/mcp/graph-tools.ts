// The tools beyond `core`: links, time and upkeep.

import { z } from "zod";
import { withCopies } from "../memory/copies.js";
import { memoryHeadline } from "../memory/describe.js";
import { parseId, type Target } from "../memory/ids.js";
import { linkMemories, relatedMemories } from "../memory/links.js";
import { memoryHistory, memoryTimeline, restoreMemory, retireMemory, saveMemory } from "../memory/memories.js";
import { purgeMemory } from "../memory/purge.js";
import { handleOf } from "../model/fields.js";
import { explainEmpty } from "../model/scope.js";
import { toolIdSchema, visibilityFields } from "../model/tools.js";
import { edgeFieldsSchema, fromEdge, isPersonal } from "../model/wire.js";
import { scopeStats } from "../runtime/stats.js";
import { frame } from "../text/frame.js";
import { type ToolGroup, tool } from "./tool.js";

const count = (fallback: number, max: number): z.ZodDefault<z.ZodInt> => z.int().min(0).max(max).default(fallback);

export const graphTools: ToolGroup = ({ cortex, scopeId }) => {
  const { ledger } = cortex;
  const target = (id: string | number): Target => ({ id: parseId(id), scope_id: scopeId });
  const name = (id: string | number): string => handleOf("memory", parseId(id));
  return [
    tool({
      name: "cortex_relate",
      profile: "agent",
      description: "Link two memories. supersedes hides to_id from recall.",
      input: z.object({ from_id: toolIdSchema, to_id: toolIdSchema, ...edgeFieldsSchema.shape }),
      async run({ from_id, to_id, ...fields }) {
        await linkMemories(ledger, target(from_id), parseId(to_id), fromEdge(fields));
        return `Linked: ${name(from_id)} ${fields.relation_type} ${name(to_id)}.`;
      },
    }),
    tool({
      name: "cortex_graph",
      profile: "agent",
      readOnly: true,
      description: "Memories linked to one.",
      input: z.object({ observation_id: toolIdSchema, depth: count(1, 10) }),
      async run({ observation_id, depth }) {
        const { memories, links } = await relatedMemories(ledger, target(observation_id), depth);
        if (links.length === 0) return `${name(observation_id)} has no links.`;
        const edges = links.map((link) => `${name(link.from)} ${link.type} ${name(link.to)}`);
        return frame([...memories.map(memoryHeadline), ...edges].join("\n"));
      },
    }),
    tool({
      name: "cortex_timeline",
      profile: "agent",
      readOnly: true,
      description: "Memories saved before and after one.",
      input: z.object({ observation_id: toolIdSchema, before: count(5, 50), after: count(5, 50) }),
      run: async ({ observation_id, before, after }) =>
        frame((await memoryTimeline(ledger, target(observation_id), before, after)).map(memoryHeadline).join("\n")),
    }),
    tool({
      name: "cortex_session_summary",
      profile: "agent",
      description: "Save a summary of this session.",
      input: z.object({ content: z.string(), session_id: z.string().optional(), ...visibilityFields }),
      async run(input) {
        const { id } = await saveMemory(ledger, scopeId, {
          ...input,
          personal: isPersonal(input),
          title: "Session summary",
          type: "session_summary",
          origin: "ai",
        });
        return `Saved ${name(id)}.`;
      },
    }),
    tool({
      name: "cortex_delete",
      profile: "agent",
      description: "Retire a memory; hard_delete erases it for good.",
      input: z.object({ id: toolIdSchema, hard_delete: z.boolean().optional() }),
      async run({ id, hard_delete }) {
        if (hard_delete) {
          const purged = await purgeMemory(ledger, target(id));
          return withCopies(purged.retired ? "" : `Erased ${name(id)}.`, purged);
        }
        await retireMemory(ledger, target(id));
        return `Retired ${name(id)}.`;
      },
    }),
    tool({
      name: "cortex_stats",
      profile: "agent",
      readOnly: true,
      description: "This scope's id and counts.",
      input: z.object({}),
      async run() {
        const { scope, ...stats } = await scopeStats(cortex, scopeId);
        return scope.known ? JSON.stringify({ ...stats, similar: scope.similar }) : explainEmpty(scopeId, scope);
      },
    }),
    tool({
      name: "cortex_revision_history",
      profile: "all",
      readOnly: true,
      description: "A memory's revisions, newest first.",
      input: z.object({ observation_id: toolIdSchema, limit: count(20, 100) }),
      async run({ observation_id, limit }) {
        const history = await memoryHistory(ledger, target(observation_id), limit);
        return frame(
          history
            .map((each) => `${each.revision}. ${each.reason}, ${each.created_at}: ${each.title}\n${each.content}`)
            .join("\n\n"),
        );
      },
    }),
    tool({
      name: "cortex_restore",
      profile: "all",
      description: "Bring a retired memory back.",
      input: z.object({ id: toolIdSchema }),
      run: async ({ id }) => `Restored ${name((await restoreMemory(ledger, target(id))).id)}.`,
    }),
  ];
};
