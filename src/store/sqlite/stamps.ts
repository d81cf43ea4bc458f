// Cheap signs that what a process keeps in memory is out of date.
import type { Store } from "../store.js";
import type { SqliteConnection } from "./connection.js";

/** `data_version` tells of other connections' commits, and triggers of this one's `changes`. */
function watch({ native }: SqliteConnection, name: string, changes: readonly string[]): () => string | undefined {
  const dataVersion = native.prepare("PRAGMA data_version").pluck();
  let count = 0;
  native.function(`count_${name}`, () => count++);
  for (const [at, change] of changes.entries())
    native.exec(`CREATE TEMP TRIGGER ${name}_${at} AFTER ${change} BEGIN SELECT count_${name}(); END`);
  return () => (native.inTransaction ? undefined : `${dataVersion.get()} ${count}`);
}

export const stampsOf = (writer: SqliteConnection): Pick<Store, "hookStateStamp" | "rulesStamp"> => ({
  hookStateStamp: watch(writer, "state_deleted", ["DELETE ON hook_state"]),
  rulesStamp: watch(writer, "rules_changed", [
    "INSERT ON records WHEN NEW.kind = 'rule'",
    "UPDATE ON records WHEN 'rule' IN (OLD.kind, NEW.kind)",
    "DELETE ON records WHEN OLD.kind = 'rule'",
    "INSERT ON scopes",
    "UPDATE OF scope_id, merged_into, known ON scopes",
  ]),
});
