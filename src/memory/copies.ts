// What code above the store may know of the database's file and of its copies.
import type { Purged } from "../model/scope.js";
import { countWrites } from "../store/writes.js";
import type { Ledger } from "./ledger.js";

export { type Backup, backupsOf, newBackupPath, unfinishedBackups } from "../store/sqlite/copies.js";
export { howToRecover, lossOf } from "../store/sqlite/file.js";

/** Grows with all that a backup is for, and not with the hooks' working data. */
export const writesSoFar = (ledger: Ledger): Promise<number> => ledger.store.read(countWrites);

/** `text`, and what the purge did about the copies of the database. */
export function withCopies(
  text: string,
  { deleted_copies: deleted, own_backups: own, retired, kept }: Partial<Purged>,
): string {
  const lines = [
    text,
    retired &&
      `Retired, not erased: ${retired}. Teammates wrote in them, so only a reviewer can erase them. "cortex restore" undoes it for a memory.`,
    kept && `Left as they are: ${kept}. They are the team's, and your role may not remove them.`,
    deleted &&
      `Also deleted the automatic backups and damaged files that could hold it (${deleted.length}). ` +
        "The runtime takes a new backup within a minute, or when it next starts.",
    own && `Your own backups were not touched, and may still hold it: ${own.join(", ")}`,
  ];
  return lines.filter(Boolean).join("\n");
}
