// Two laptops can each propose, or approve, the same rule. The server keeps one, so that retiring it ends the rule.
import { JOINED, type RecordRow, recordsIn } from "../../store/records.js";
import { revisionsByUuid } from "../../store/revisions.js";
import { authorColumns } from "../authors.js";
import { rivalsOf } from "../heads.js";
import { nameBasedUuid } from "../ids.js";
import { CANDIDATES } from "../kinds/candidate.js";
import type { ScopeWrite } from "../ledger.js";
import { replicate } from "../revisions.js";

const LIVE = ["approved", "pending"];
const MAX_TWINS = 100;

/** An approved one is kept before a pending one, and then the older. */
const orderOf = ({ status, created_at, uuid }: RecordRow): string => LIVE.indexOf(status) + created_at + uuid;

export async function joinSameRules(write: ScopeWrite, heads: readonly RecordRow[]): Promise<void> {
  const { db, scope } = write;
  const live = heads.filter(({ kind, status }) => kind === "rule" && LIVE.includes(status));
  for (const name of new Set(live.map((row) => row.name))) {
    const twins = await recordsIn(db, scope.id, { kinds: ["rule"], name, statuses: LIVE, limit: MAX_TWINS });
    for (const other of twins.sort((a, b) => (orderOf(a) < orderOf(b) ? -1 : 1)).slice(1)) {
      const rivals = await revisionsByUuid(db, "records", rivalsOf(other));
      const end = {
        of: other,
        // A restored server that joins the two again makes the same revision.
        uuid: nameBasedUuid("end", other.revision_uuid, other.rivals ?? ""),
        revision: Math.max(other.revision, ...rivals.map(({ revision }) => revision)) + 1,
        parent_uuid: other.revision_uuid,
        settles: other.rivals,
        status: JOINED,
        state: other.state,
        created_at: other.updated_at,
      };
      await replicate(write, CANDIDATES, [{ ...end, ...authorColumns(other) }]);
    }
  }
}
