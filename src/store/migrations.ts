import { CortexError } from "../system/errors.js";
import { type CheckoutTables, createCheckoutTables } from "./checkouts.js";
import { type CitationTables, createCitationTables } from "./citations.js";
import type { Ddl } from "./ddl.js";
import { createPurgeMarkTables, type PurgeMarkTables } from "./purge-marks.js";
import { createHookTables, type HookTables } from "./schema/hooks.js";
import { createMemoryTables, type MemoryTables } from "./schema/memory.js";
import { createRecordTables, type RecordTables } from "./schema/records.js";
import { createSearchTables, type SearchTables } from "./schema/search.js";
import { createSyncTables, type SyncTables } from "./schema/sync.js";

export type Tables = MemoryTables &
  CheckoutTables &
  CitationTables &
  SearchTables &
  HookTables &
  RecordTables &
  SyncTables &
  PurgeMarkTables;

/** Entry N takes a database from format N to N + 1. A released entry never changes: append a new one. */
const MIGRATIONS: readonly ((ddl: Ddl) => Promise<void>)[] = [
  async (ddl) => {
    await createMemoryTables(ddl);
    await createCheckoutTables(ddl);
    await createCitationTables(ddl);
    await createSearchTables(ddl);
    await createHookTables(ddl);
    await createRecordTables(ddl);
    await createSyncTables(ddl);
    await createPurgeMarkTables(ddl);
  },
];

export const FORMAT_VERSION: number = MIGRATIONS.length;

export function refuseNewerFormat(version: number, location: string): void {
  if (version <= FORMAT_VERSION) return;
  throw new CortexError(
    "config",
    `${location} was written by a newer version of Cortex (format ${version}; this one reads up to ${FORMAT_VERSION}). ` +
      "It was left untouched. Upgrade Cortex to open it.",
  );
}

/** Call inside a transaction that excludes other migrators, and record `FORMAT_VERSION` in the same one. */
export async function migrate(ddl: Ddl, from: number): Promise<void> {
  for (const migration of MIGRATIONS.slice(from)) await migration(ddl);
}
