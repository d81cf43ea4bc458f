// The tools that Cortex adds to OpenClaw: those of the framework adapters, run in place, and two that work by id.
import { z } from "zod";
import { MEMORY_TOOLS, type MemoryTool, memoryTool, type ToolTarget } from "../../client/tools.js";
import { showItem } from "../../memory/describe.js";
import { handleOf, parseId } from "../../memory/ids.js";
import type { Ledger } from "../../memory/ledger.js";
import { type NewMemory, retireMemory, saveMemory } from "../../memory/memories.js";
import type { EngineParts } from "../../pipeline/engine.js";
import { CortexError } from "../../system/errors.js";
import { unknownName } from "../../system/validate.js";
import { frame } from "../../text/frame.js";

type Target = ToolTarget & { ledger: Ledger };

const byId = z.object({ id: z.string() });

export const OWN_TOOLS: readonly MemoryTool<Target>[] = [
  ...MEMORY_TOOLS,
  memoryTool(
    {
      name: "cortex_get_observation",
      verb: "read",
      description: "Read a memory (12) or a source (s12) in full.",
      input: byId,
    },
    async ({ id }, { ledger, scopeId }: Target) => frame((await showItem(ledger, id, scopeId)).text),
  ),
  memoryTool(
    {
      name: "cortex_retire",
      verb: "retire",
      description: "Take a memory that is wrong or unwanted out of recall.",
      input: byId,
    },
    async ({ id }, { ledger, scopeId }: Target) =>
      `Retired ${handleOf("memory", (await retireMemory(ledger, { id: parseId(id), scope_id: scopeId })).id)}.`,
  ),
];

export function runOwnTool(
  name: string,
  args: unknown,
  { ledger, recall }: EngineParts,
  scopeId: string,
): Promise<string> {
  const tool = OWN_TOOLS.find((each) => each.name === name);
  if (!tool) throw new CortexError("not_found", unknownName("tool", name, OWN_TOOLS));
  const client: ToolTarget["client"] = {
    search: (scope_id, query, { limit }) => recall.search(ledger, { scope_id, query, limit }),
    context: (scope_id, query) => recall.context(ledger, { scope_id, query }),
    save: (scope_id, { source: origin, ...memory }) => saveMemory(ledger, scope_id, { ...memory, origin } as NewMemory),
  };
  return tool.run(args, { client, scopeId, ledger });
}
