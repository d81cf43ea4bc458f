import type { Ddl } from "../ddl.js";

export type SyncTables = Record<never, never>;

export async function createSyncTables(_ddl: Ddl): Promise<void> {}
