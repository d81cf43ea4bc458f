import { replicateMemories, replicateRecords } from "../../../memory/replicate.js";
import { needsReview } from "../../../memory/revisions.js";
import type { RecordRow } from "../../../store/records.js";
import { type AnyRevision, type RevisionTable, type RowOf, rowsByUuid } from "../../../store/sync-rows.js";
import type { ItemOf } from "../items.js";
import { byUuid, type Intake, uuidsOf } from "./intake.js";

type Revised = ItemOf<"memory" | "handoff" | "candidate">;

/** Keeps a forged number from using up the column's range, and with it every later edit. */
const MAX_LEAP = 1_000_000;

function isSame({ revision }: Revised, owner: number | undefined, stored: AnyRevision): boolean {
  const sameRow =
    "memory_row" in stored
      ? stored.memory_row === owner
      : stored.record_row === owner && "status" in revision && revision.status === stored.status;
  return sameRow && revision.revision === stored.revision && revision.parent_uuid === stored.parent_uuid;
}

/** The items that are news and may be stored. `objection` gives the reason to refuse one. */
async function admitted<Item extends Revised, Head extends RowOf<"memories" | "records">>(
  intake: Intake,
  items: readonly Item[],
  heads: Map<string, Head>,
  table: RevisionTable,
  objection: (item: Item, head?: Head) => string | undefined,
): Promise<Item[]> {
  const purged = await intake.purged(uuidsOf(items));
  const known = byUuid(
    await rowsByUuid(
      intake.own.db,
      table,
      items.map(({ revision }) => revision.uuid),
    ),
  );
  const news: Item[] = [];
  for (const item of items) {
    const [head, stored] = [heads.get(item.uuid), known.get(item.revision.uuid)];
    if (!head && purged(item.kind, item.uuid)) continue;
    const repeated = stored && isSame(item, head?.id, stored as AnyRevision);
    if (head && !intake.isHere(head)) {
      if (!repeated || !(await intake.homeOf(head))) await intake.refuseAsForeign(item, head);
    } else if (stored) {
      if (!repeated) intake.refuse(item, "its id cannot be used");
    } else if (intake.side === "server" && item.revision.revision > (head?.revision ?? 0) + MAX_LEAP) {
      intake.refuse(item, "its revision number is out of range");
    } else {
      const reason = objection(item, head);
      if (reason) intake.refuse(item, reason);
      else news.push(item);
    }
  }
  return news;
}

function stored<Revision extends Revised["revision"]>({ settles, state, ...revision }: Revision) {
  return { ...revision, settles: settles.length > 0 ? JSON.stringify(settles) : null, state: JSON.stringify(state) };
}

export async function takeMemories(intake: Intake): Promise<void> {
  const items = intake.of("memory");
  const heads = byUuid(await rowsByUuid(intake.own.db, "memories", uuidsOf(items)));
  const news = await admitted(intake, items, heads, "memory_revisions", ({ revision }, head) => {
    if (head?.personal) return "it is personal on the server";
    const forged = needsReview(revision.state, head) && !intake.may("review");
    return forged ? "the memory of an approved experience needs the review role" : undefined;
  });
  const revisions = news.map(({ uuid, session_id, created_at, revision }) => ({
    ...stored(revision),
    of: { uuid, session_id, created_at },
  }));
  intake.applied += (await replicateMemories(intake.received, revisions)).added;
}

const kindOf = (item: ItemOf<"handoff" | "candidate">): string =>
  item.kind === "handoff" ? item.kind : item.revision.state.kind;

/** Returns the records that got a revision. */
export async function takeRecords(intake: Intake): Promise<RecordRow[]> {
  const items = intake.of("handoff", "candidate");
  const heads = byUuid(await rowsByUuid(intake.own.db, "records", uuidsOf(items)));
  const kinds = new Map([...heads].map(([uuid, { kind }]) => [uuid, kind]));
  const news = await admitted(intake, items, heads, "record_revisions", (item) => {
    const [kind, { status, revision }] = [kinds.get(item.uuid), item.revision];
    if (kind !== undefined && kind !== kindOf(item)) return `it is a ${kind}, not a ${kindOf(item)}`;
    // Without the role one can only propose. Any later revision could take a reviewed one's place as the head.
    const proposes = kind === undefined && status === "pending" && revision === 1;
    if (item.kind === "candidate" && !proposes && !intake.may("review")) {
      return `${status === "pending" ? "editing a candidate" : `marking a candidate as ${status}`} needs the review role`;
    }
    kinds.set(item.uuid, kindOf(item));
    return undefined;
  });
  const revisions = news.map((item) => {
    const { uuid, name, session_id, created_at, revision } = item;
    return { ...stored(revision), of: { uuid, kind: kindOf(item), name, session_id, created_at } };
  });
  const { added, heads: changed } = await replicateRecords(intake.received, revisions);
  intake.applied += added;
  return changed;
}
