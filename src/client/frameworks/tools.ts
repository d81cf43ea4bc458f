import { ToolMessage } from "@langchain/core/messages";
import { type StructuredToolInterface, tool } from "@langchain/core/tools";
import { FEW_LONG_HITS } from "../../model/tools.js";
import { CortexError } from "../../system/errors.js";
import type { CortexClient } from "../client.js";
import { MEMORY_TOOLS, type ToolMemory } from "../tools.js";
import { type AdapterOptions, AgentMemory } from "./agent-memory.js";

function remoteToolMemory(client: CortexClient, scopeId: string, signal?: AbortSignal): ToolMemory {
  return {
    scopeId,
    page: FEW_LONG_HITS,
    search: ({ query, limit }) => client.search(scopeId, query, { limit, signal }),
    context: (query) => client.context(scopeId, query, { signal }),
    save: (note) => client.save(scopeId, { ...note, source: "ai" }, { signal }),
  };
}

/** `cortex_search`, `cortex_save` and `cortex_context`, in the scope of the run that calls them. */
export function cortexTools(options: AdapterOptions = {}): StructuredToolInterface[] {
  const memory = new AgentMemory(options);
  return MEMORY_TOOLS.map(({ name, description, input, run }) =>
    tool(
      async (args, config) => {
        const scopeId = await memory.scopeOf(config);
        return run(args, remoteToolMemory(memory.client, scopeId, config.signal)).catch((error) => {
          config.signal?.throwIfAborted();
          // Whether a throw reaches the model or ends the run depends on the agent's other middleware.
          const callId = config.toolCall?.id;
          if (!callId || !(error instanceof CortexError)) throw error;
          return new ToolMessage({ status: "error", content: error.message, name, tool_call_id: callId });
        });
      },
      { name, description, schema: input },
    ),
  );
}
