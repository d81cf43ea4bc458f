import type { RowOf } from "./declare.js";
import { HOOK_TABLES } from "./hooks.js";
import { MEMORY_TABLES } from "./memory.js";
import { RECORD_TABLES } from "./records.js";
import { SEARCH_TABLES } from "./search.js";
import { SYNC_TABLES } from "./sync.js";

/** Every table of today's format. An owner comes before the tables that it owns. */
export const TABLES = { ...MEMORY_TABLES, ...SEARCH_TABLES, ...HOOK_TABLES, ...RECORD_TABLES, ...SYNC_TABLES };

export type Tables = { [Name in keyof typeof TABLES]: RowOf<(typeof TABLES)[Name]["columns"]> };
