// The memory tools as a model sees them: over MCP, in OpenClaw, and in the JavaScript and Python adapters.
// None takes a scope id. The program around the model fixes that.
import { z } from "zod";

export interface ToolDefinition<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  /** Completes "Cortex could not". */
  verb: string;
  description: string;
  input: Input;
}

export const searchTool = {
  name: "cortex_search",
  verb: "search",
  description: "Search memories and past conversations.",
  input: z.object({ query: z.string(), limit: z.int().optional() }),
} satisfies ToolDefinition;

/** Who may see a memory, for `isPersonal`. A tool that saves must declare both, or it would drop them and share it. */
export const visibilityFields = { scope: z.string().optional(), personal: z.boolean().optional() };

export const saveTool = {
  name: "cortex_save",
  verb: "save",
  description:
    "Save a lasting fact for later sessions. type: fact|decision|constraint|preference|bugfix|pattern|config|discovery. A repeated topic_key revises. scope: project|personal.",
  input: z.object({
    title: z.string(),
    content: z.string(),
    type: z.string().optional(),
    topic_key: z.string().optional(),
    ...visibilityFields,
  }),
} satisfies ToolDefinition;

export const contextTool = {
  name: "cortex_context",
  verb: "recall",
  description: "What is remembered about a query.",
  input: z.object({ query: z.string() }),
} satisfies ToolDefinition;

export const toolIdSchema = z.union([z.int(), z.string()]);

export const readTool = {
  name: "cortex_get_observation",
  verb: "read",
  description: "Read a memory (12) or a source (s12) in full.",
  input: z.object({ id: toolIdSchema }),
} satisfies ToolDefinition;

/** How much a search shows: its hits by default and at most, and the bytes of each. */
export interface SearchPage {
  hits: number;
  max_hits: number;
  hit_bytes: number;
}

/** For MCP, where the model reads the rest of a hit by its id. */
export const MANY_SHORT_HITS: SearchPage = { hits: 10, max_hits: 100, hit_bytes: 400 };
export const FEW_LONG_HITS: SearchPage = { hits: 5, max_hits: 20, hit_bytes: 1500 };
