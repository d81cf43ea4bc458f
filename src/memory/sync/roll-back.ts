// Takes back the changes that the server refused for good, so that this laptop does not differ from the team.
import { handleOf } from "../../model/fields.js";
import { type ChangeRow, deleteRemovalsOf } from "../../store/changes.js";
import { deleteRevisions, type HeadRow, type Lineage, lineageOf, revisionsByUuid } from "../../store/revisions.js";
import { idsOf, rowsByUuid, uuidsOf } from "../../store/rows.js";
import { erase } from "../erase.js";
import type { RevisedKind } from "../kinds/kind.js";
import { REVISED_KINDS } from "../kinds/registry.js";
import type { ScopeWrite } from "../ledger.js";
import { electAgain, put, versionIn } from "../revisions.js";

/** These revisions and all that follow them, the latest last. */
function withFollowers(lineage: readonly Lineage[], refused: ReadonlySet<unknown>): Lineage[] {
  const gone = new Set(refused);
  return lineage
    .toSorted((a, b) => a.revision - b.revision)
    .filter(({ uuid, parent_uuid, settles }) => {
      const follows = [uuid, parent_uuid, ...JSON.parse(settles ?? "[]")].some((each) => gone.has(each));
      if (follows) gone.add(uuid);
      return follows;
    });
}

/** Returns the handle of the personal copy, if the member's text needed one. */
async function dropRevisions(
  write: ScopeWrite,
  kind: RevisedKind,
  head: HeadRow,
  refused: ReadonlySet<unknown>,
): Promise<string | undefined> {
  const { db } = write;
  const lineage = await lineageOf(db, kind.table, [head.id]);
  const dropped = withFollowers(lineage, refused);
  // One with an author came from a server, and is not this member's to keep.
  const [own] = await revisionsByUuid(db, kind.table, uuidsOf(dropped.filter(({ writer_id }) => !writer_id).slice(-1)));
  let left: HeadRow | undefined;
  if (dropped.length === lineage.length)
    await erase({ ...write, log: async () => undefined }, kind, [head], { twins: false });
  else {
    await deleteRevisions(db, kind.table, idsOf(dropped));
    left = await electAgain(write, kind, head);
    await kind.moved?.(write, [{ before: head, after: left }]);
  }
  const version = own && kind.personalCopy?.(versionIn(own), left && kind.versionOf(left));
  if (!version) return undefined;
  const { id } = await put(write, kind, {}, version);
  return kind.table === "memories" ? handleOf("memory", id) : `c${id}`;
}

/** Returns the handles of the personal copies, by their rows' UUIDs. The scope must then be pulled from its start. */
export async function rollBack(write: ScopeWrite, changes: readonly ChangeRow[]): Promise<Map<string, string>> {
  const { db } = write;
  for (const op of ["purge", "withdraw"] as const)
    await deleteRemovalsOf(db, op, uuidsOf(changes.filter((change) => change.op === op)));
  const copies = new Map<string, string>();
  for (const kind of REVISED_KINDS) {
    const puts = changes.filter(({ op, entity }) => op === "put" && entity === kind.name);
    const refused = new Set(puts.map(({ revision_uuid }) => revision_uuid));
    for (const head of await rowsByUuid(db, kind.table, uuidsOf(puts))) {
      const copy = await dropRevisions(write, kind, head, refused);
      if (copy) copies.set(head.uuid, copy);
    }
  }
  return copies;
}
