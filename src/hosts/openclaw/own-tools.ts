// The tools that Cortex adds to OpenClaw: those of the framework adapters, run in place, and two that work by id.

import { z } from "zod";
import { MEMORY_TOOLS, type MemoryTool, memoryTool } from "../../client/tools.js";
import { parseId } from "../../memory/ids.js";
import { retireMemory } from "../../memory/memories.js";
import { handleOf } from "../../model/fields.js";
import { FEW_LONG_HITS, readTool } from "../../model/tools.js";
import type { EngineParts } from "../../pipeline/engine.js";
import { type LocalToolMemory, localToolMemory, runRead } from "../../recall/tool-memory.js";
import { CortexError } from "../../system/errors.js";
import { unknownName } from "../../system/validate.js";

const byId = z.object({ id: z.string() });

const retireTool = {
  name: "cortex_retire",
  verb: "retire",
  description: "Take a memory that is wrong or unwanted out of recall.",
  input: byId,
};

export const OWN_TOOLS: readonly MemoryTool<LocalToolMemory>[] = [
  ...MEMORY_TOOLS,
  memoryTool({ ...readTool, input: byId }, runRead),
  memoryTool(retireTool, async ({ id }, { ledger, scopeId }: LocalToolMemory) => {
    const memory = await retireMemory(ledger, { id: parseId(id), scope_id: scopeId });
    return `Retired ${handleOf("memory", memory.id)}.`;
  }),
];

export function runOwnTool(
  name: string,
  args: unknown,
  { ledger, recall }: EngineParts,
  scopeId: string,
): Promise<string> {
  const tool = OWN_TOOLS.find((each) => each.name === name);
  if (!tool) throw new CortexError("not_found", unknownName("tool", name, OWN_TOOLS));
  return tool.run(args, localToolMemory(ledger, recall, { scopeId, page: FEW_LONG_HITS }));
}
