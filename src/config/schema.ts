import { z } from "zod";
import { agentSettings } from "./sections/agents.js";
import { coreSettings } from "./sections/core.js";
import { fallbackSettings } from "./sections/fallback.js";
import { gatewaySettings } from "./sections/gateway.js";
import { modelSettings } from "./sections/models.js";
import { openClawSettings } from "./sections/openclaw.js";
import { recallSettings } from "./sections/recall.js";
import { retentionSettings } from "./sections/retention.js";
import { sessionHookSettings } from "./sections/session-hooks.js";
import { syncSettings } from "./sections/sync.js";
import { teamSettings } from "./sections/team.js";
import { toolHookSettings } from "./sections/tool-hooks.js";
import { traceSettings } from "./sections/traces.js";
import { workSettings } from "./sections/work.js";

/** Every setting. Variables, the unknown-key message and `docs/configuration.md` are derived from it. */
export const configSchema = z.object({
  ...coreSettings,
  ...recallSettings,
  ...toolHookSettings,
  ...sessionHookSettings,
  ...fallbackSettings,
  ...agentSettings,
  ...traceSettings,
  ...workSettings,
  ...gatewaySettings,
  ...teamSettings,
  ...retentionSettings,
  ...modelSettings,
  ...syncSettings,
  ...openClawSettings,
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
