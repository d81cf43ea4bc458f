import { type ColumnDefinitionBuilder, type CreateIndexBuilder, type CreateTableBuilder, sql } from "kysely";

export interface IndexOptions {
  unique?: boolean;
  perTenant?: boolean;
  /** Indexes only the rows with this value in this column. A query must give the value as a literal to use it. */
  only?: [column: string, value: string | number];
}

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
  index(table: string, columns: string[], options?: IndexOptions): Promise<void>;
}

export function createIndex(index: CreateIndexBuilder, { unique, only }: IndexOptions): Promise<void> {
  const partial = only ? index.where(sql.ref(only[0]), "=", only[1]) : index;
  return (unique ? partial.unique() : partial).execute();
}

export const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();

/** A required reference to `table`, whose row takes this one with it when it is deleted. */
export const ownedBy =
  (table: string) =>
  (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder =>
    column.notNull().references(`${table}.id`).onDelete("cascade");
