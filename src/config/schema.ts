import { z } from "zod";
import { agentScopeSettings } from "./sections/agent-scopes.js";
import { agentSettings } from "./sections/agents.js";
import { claudeCodeHookSettings } from "./sections/claude-code-hooks.js";
import { commentSettings } from "./sections/comments.js";
import { compactionSettings } from "./sections/compaction.js";
import { continuationSettings } from "./sections/continuation.js";
import { coreSettings } from "./sections/core.js";
import { delegationSettings } from "./sections/delegation.js";
import { extractionSettings } from "./sections/extraction.js";
import { gatewaySettings } from "./sections/gateway.js";
import { guardSettings } from "./sections/guards.js";
import { handoffSettings } from "./sections/handoffs.js";
import { hashlineSettings } from "./sections/hashline.js";
import { modelSettings } from "./sections/models.js";
import { modeSettings } from "./sections/modes.js";
import { noticeSettings } from "./sections/notices.js";
import { recallSettings } from "./sections/recall.js";
import { recoverySettings } from "./sections/recovery.js";
import { retentionSettings } from "./sections/retention.js";
import { syncSettings } from "./sections/sync.js";
import { teamSettings } from "./sections/team.js";
import { terminalSettings } from "./sections/terminal.js";
import { toolOutputSettings } from "./sections/tool-output.js";
import { traceSettings } from "./sections/traces.js";

/**
 * Every setting. Variables, the unknown-key message and `docs/configuration.md` are derived from it. A feature's are in
 * the section that is named after its folder: the layers below `features/` load the config, and cannot import from it.
 */
export const configSchema = z.object({
  ...coreSettings,
  ...recallSettings,
  ...hashlineSettings,
  ...toolOutputSettings,
  ...commentSettings,
  ...guardSettings,
  ...terminalSettings,
  ...continuationSettings,
  ...modeSettings,
  ...compactionSettings,
  ...noticeSettings,
  ...claudeCodeHookSettings,
  ...recoverySettings,
  ...agentSettings,
  ...delegationSettings,
  ...traceSettings,
  ...handoffSettings,
  ...extractionSettings,
  ...gatewaySettings,
  ...teamSettings,
  ...retentionSettings,
  ...modelSettings,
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
