import type { Ddl } from "../ddl.js";

export type SearchTables = Record<never, never>;

export async function createSearchTables(_ddl: Ddl): Promise<void> {}
