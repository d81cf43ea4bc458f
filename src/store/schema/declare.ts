// The words in which tables are declared. Times are ISO 8601 text in UTC, flags are 0 or 1 and lists are JSON text,
// so a row is the same on both back ends. `scope_key` is always the `id` of a row of `scopes`.
import type { Generated } from "kysely";

export interface ColumnSpec {
  type: "text" | "integer" | "bigint" | "double precision" | "bytes";
  nullable?: boolean;
  default?: string | number;
  /** The table whose `id` this is. Deleting that row deletes this one. */
  owner?: string;
}

/** A column that is added to a released table needs `orNull()` or `default()`, for the rows that are there already. */
class Column<Value> {
  declare readonly value: Value;

  constructor(readonly spec: ColumnSpec) {}

  /** Narrows the type for the compiler only. The database checks nothing. */
  as<Narrow extends Value>(): Column<Narrow> {
    return new Column(this.spec);
  }

  orNull(): Column<Value | null> {
    return new Column({ ...this.spec, nullable: true });
  }

  default(value: Value & (string | number)): Column<Generated<Value>> {
    return new Column({ ...this.spec, default: value });
  }
}

export type { Column };

export const text = new Column<string>({ type: "text" });
export const integer = new Column<number>({ type: "integer" });
export const bigint = new Column<number>({ type: "bigint" });
export const real = new Column<number>({ type: "double precision" });
export const bytes = new Column<Buffer>({ type: "bytes" });
export const ownedBy = (owner: string): Column<number> => new Column({ type: "bigint", owner });

export interface Index<Name extends string = string> {
  on: Name[];
  unique?: boolean;
  /** Puts the tenant first on PostgreSQL. Not needed when the first column is a row's id, which one tenant owns. */
  perTenant?: boolean;
  /** Indexes only the rows with this value in this column. A query must give the value as a literal to use it. */
  only?: [column: Name, value: string | number];
  /** Indexes only the rows in which this column is not null. */
  having?: Name;
}

type Columns = Record<string, { spec: ColumnSpec; value: unknown }>;

export interface Table<Declared extends Columns = Columns> {
  columns: Declared;
  indexes: Index[];
}

/**
 * Every table also gets an `id` that is never reused, and on PostgreSQL a `tenant` with its row security.
 * Put long text last: SQLite reads a row from its start up to the column that is wanted.
 */
export function table<Declared extends Columns>(
  columns: Declared,
  indexes: Index<NoInfer<keyof Declared & string> | "id">[] = [],
): Table<Declared> {
  return { columns, indexes };
}

export type RowOf<Declared extends Columns> = { id: Generated<number> } & {
  [Name in keyof Declared]: Declared[Name]["value"];
};
