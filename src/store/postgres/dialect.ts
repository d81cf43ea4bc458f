import {
  type BinaryOperationNode,
  type ColumnDefinitionNode,
  ColumnNode,
  DataTypeNode,
  Kysely,
  type OnConflictNode,
  OperatorNode,
  PostgresDialect,
  type PostgresPoolClient,
  PostgresQueryCompiler,
  PrimitiveValueListNode,
  RawNode,
} from "kysely";
import type { Db, Tables } from "../store.js";

const LIST_OPERATORS: Record<string, string> = { in: " = any(", "not in": " <> all(" };

/** Gives the shared queries the meaning that they have on SQLite, so that none of them has to know of tenants. */
class Compiler extends PostgresQueryCompiler {
  /** Text compares and sorts byte for byte, whatever the database's locale. */
  protected override visitColumnDefinition(node: ColumnDefinitionNode): void {
    const isText = DataTypeNode.is(node.dataType) && node.dataType.dataType === "text";
    super.visitColumnDefinition(isText ? { ...node, dataType: RawNode.createWithSql('text collate "C"') } : node);
  }

  /** A list travels as one array, which may be empty or longer than the limit on parameters. */
  protected override visitBinaryOperation(node: BinaryOperationNode): void {
    const operator = OperatorNode.is(node.operator) && LIST_OPERATORS[node.operator.operator];
    if (operator && PrimitiveValueListNode.is(node.rightOperand)) {
      this.visitNode(node.leftOperand);
      this.append(operator);
      this.appendValue(node.rightOperand.values);
      this.append(")");
    } else super.visitBinaryOperation(node);
  }

  /** Every unique index but the primary key includes the tenant. */
  protected override visitOnConflict(node: OnConflictNode): void {
    const columns = node.columns?.some(({ column }) => column.name !== "id")
      ? [...node.columns, ColumnNode.create("tenant")]
      : node.columns;
    super.visitOnConflict({ ...node, columns });
  }
}

class Dialect extends PostgresDialect {
  override createQueryCompiler(): Compiler {
    return new Compiler();
  }
}

/** A query builder on one connection, which stays its owner's to release. */
export function builderOn(query: (text: string, values: unknown[]) => Promise<unknown>): Db {
  const client = { query, release: () => undefined } as PostgresPoolClient;
  const pool = { connect: async () => client, end: async () => undefined };
  return new Kysely<Tables>({ dialect: new Dialect({ pool }) });
}
