import { z } from "zod";
import { agentScopeSettings } from "./sections/agent-scopes.js";
import { agentSettings } from "./sections/agents.js";
import { claudeCodeHookSettings } from "./sections/claude-code-hooks.js";
import { coreSettings } from "./sections/core.js";
import { gatewaySettings } from "./sections/gateway.js";
import { historySettings } from "./sections/history.js";
import { hookSettings } from "./sections/hooks.js";
import { recallSettings } from "./sections/recall.js";
import { syncSettings } from "./sections/sync.js";
import { teamSettings } from "./sections/team.js";

/**
 * Every setting. Variables, the unknown-key message and `docs/configuration.md` are derived from it. A feature's are in
 * the section of its topic: the layers below `features/` load the config, and cannot import from it.
 */
export const configSchema = z.object({
  ...coreSettings,
  ...recallSettings,
  ...hookSettings,
  ...claudeCodeHookSettings,
  ...agentSettings,
  ...historySettings,
  ...gatewaySettings,
  ...teamSettings,
  ...syncSettings,
  ...agentScopeSettings,
});

export type Config = z.output<typeof configSchema>;

export interface Setting {
  /** Dotted, such as `http.port`. */
  key: string;
  variable: string;
  schema: z.ZodType;
}

/** The schema without its default and optional wrappers. */
export function bare(schema: z.ZodType): z.ZodType {
  const wrapped = schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault || schema instanceof z.ZodOptional;
  return wrapped ? bare(schema.unwrap() as z.ZodType) : schema;
}

function leaves(schema: z.ZodType, path: string[]): Setting[] {
  const inner = bare(schema);
  if (inner instanceof z.ZodObject) {
    return Object.entries(inner.shape).flatMap(([name, child]) => leaves(child, [...path, name]));
  }
  return [{ key: path.join("."), variable: `CORTEX_${path.join("_").toUpperCase()}`, schema }];
}

export const SETTINGS: readonly Setting[] = leaves(configSchema, []);
