// The work of a request that takes longer the more is stored. Arguments and results must survive a structured clone.

import type { Target } from "../../memory/ids.js";
import type { Kind } from "../../memory/kinds/kind.js";
import { KINDS } from "../../memory/kinds/registry.js";
import type { Ledger } from "../../memory/ledger.js";
import { mergeScopes } from "../../memory/merge.js";
import { purgeMemory, purgeRow, purgeScope, purgeSession } from "../../memory/purge.js";
import { sentEnvelopeSchema } from "../../model/wire.js";
import { eraseCopies, purgeNamingCopies } from "../../recall/forget/erase.js";
import { exportEnvelope, takeEnvelope } from "../../replication/archive/envelope.js";
import { parseJsonBytes, validate } from "../../system/validate.js";

const BULK_JOBS = {
  mergeScopes,
  purgeScope,
  purgeSession,
  purgeSource: (ledger: Ledger, target: Target) => purgeNamingCopies(ledger, "source", target),
  eraseCopies,
  purgeMemory,
  purgeRow: (ledger: Ledger, kind: Kind["name"], target: Target) =>
    purgeRow(KINDS.find(({ name }) => name === kind) as Kind, ledger, target),
  importJson: (ledger: Ledger, json: ArrayBuffer, scopeId?: string) =>
    takeEnvelope(ledger, validate(sentEnvelopeSchema, parseJsonBytes(json)), scopeId),
  exportJson: async (ledger: Ledger, scopeId?: string) =>
    Buffer.from(JSON.stringify(await exportEnvelope(ledger, scopeId))),
};

type Jobs = typeof BULK_JOBS;
export type JobName = keyof Jobs;
export type ArgumentsOf<Name extends JobName> = Parameters<Jobs[Name]> extends [Ledger, ...infer Rest] ? Rest : never;
export type ResultOf<Name extends JobName> = Awaited<ReturnType<Jobs[Name]>>;

export const runJob = (ledger: Ledger, name: JobName, args: unknown[]): Promise<unknown> =>
  (BULK_JOBS[name] as (ledger: Ledger, ...args: unknown[]) => Promise<unknown>)(ledger, ...args);
