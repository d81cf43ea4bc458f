// Every column that holds what someone wrote, for masking it after the fact.
import { sql } from "kysely";
import { PAGE_ROWS } from "./rows.js";
import type { Db, Tables } from "./store.js";

type Columns<Name extends keyof Tables> = { [Column in keyof Tables[Name]]?: "text" | "json" };

export const TEXT_COLUMNS = {
  memories: { title: "text", content: "text", topic_key: "text", tags: "json" },
  memory_revisions: { state: "json" },
  records: { name: "text", state: "json" },
  record_revisions: { state: "json" },
  links: { reasoning: "text" },
  sessions: { summary: "text" },
  sources: { content: "text", action: "json" },
  user_prompts: { content: "text" },
  hook_state: { value: "json" },
  hook_traces: { trace: "json" },
} satisfies { [Name in keyof Tables]?: Columns<Name> };

export type TextTable = keyof typeof TEXT_COLUMNS;
export type TextRow = { id: number; scope_key?: number } & Record<string, unknown>;

export async function textRowsAfter(db: Db, table: TextTable, after: number, limit = PAGE_ROWS): Promise<TextRow[]> {
  return (
    await sql<TextRow>`select * from ${sql.table(table)} where id > ${after} order by id limit ${limit}`.execute(db)
  ).rows;
}

export async function updateTexts(db: Db, table: TextTable, id: number, texts: Record<string, string>): Promise<void> {
  const changes = Object.entries(texts).map(([column, text]) => sql`${sql.ref(column)} = ${text}`);
  await sql`update ${sql.table(table)} set ${sql.join(changes)} where id = ${id}`.execute(db);
}
