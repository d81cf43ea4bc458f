import type { ColumnDefinitionBuilder, CreateTableBuilder } from "kysely";

/** What a migration needs from a back end, so that each table is defined once for both. */
export interface Ddl {
  /** The column type for bytes. */
  readonly bytes: "blob" | "bytea";
  /** Creates a table with a generated integer `id` that is never reused, and a tenant where there are tenants. */
  table(
    name: string,
    columns: (table: CreateTableBuilder<string, string>) => CreateTableBuilder<string, string>,
  ): Promise<void>;
  /**
   * An index that starts with a key or id of another table is a tenant's own by that alone.
   * `perTenant` is for the others: the tenant is put in front where there is one.
   */
  index(table: string, columns: string[], options?: { unique?: boolean; perTenant?: boolean }): Promise<void>;
}

export const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();

/** A required reference to `table`, whose row takes this one with it when it is deleted. */
export const ownedBy =
  (table: string) =>
  (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder =>
    column.notNull().references(`${table}.id`).onDelete("cascade");
