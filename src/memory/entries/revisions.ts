import { type HeadRow, lineageOf, type RevisionRow, revisionsByUuid } from "../../store/revisions.js";
import { rowsByUuid, uuidsOf } from "../../store/rows.js";
import { sourceNames } from "../../store/sources.js";
import type { Db } from "../../store/store.js";
import { authorIn } from "../authors.js";
import { isLocal, type RevisedKind } from "../kinds/kind.js";
import { sourcesCitedBy, withRenamedSources } from "../references.js";
import { type Birth, replicate } from "../revisions.js";
import { byUuid, type Intake } from "./intake.js";
import type { RevisionEntry } from "./schema.js";

/** Keeps a forged number from using up the column's range, and with it every later edit. */
const MAX_LEAP = 1_000_000;

/** An entry for each of these revisions, whose owners are among `heads`. */
export async function revisionEntries(
  db: Db,
  kind: RevisedKind,
  heads: readonly (HeadRow & Birth)[],
  revisions: readonly RevisionRow[],
): Promise<RevisionEntry[]> {
  const owners = new Map(heads.map((head) => [head.id, head]));
  const parsed = revisions.map((row) => ({ row, state: JSON.parse(row.state) as object }));
  const citing = parsed.map(({ state }) => sourcesCitedBy(kind, state));
  const sources = await sourceNames(db, heads[0]?.scope_key ?? 0, "source_id", citing.flat());
  const bySourceId = new Map(sources.map((source) => [source.source_id, source]));
  return parsed.map(({ row: { id: _id, owner, revision: number, settles, ...stored }, state }, index) => {
    const { written_by: _name, writer_id: _token, written_at: _time, ...row } = stored;
    const { uuid, kind: variant, name, session_id, created_at, revision_uuid } = owners.get(owner) as HeadRow & Birth;
    const cited = citing[index]?.flatMap((id) => bySourceId.get(id) ?? []) ?? [];
    const revision = {
      ...row,
      number,
      settles: JSON.parse(settles ?? "[]"),
      state,
      ...(cited.length > 0 && { cited }),
    };
    const current = revision_uuid === row.uuid;
    return {
      type: kind.name,
      uuid,
      ...(variant && { kind: variant, name }),
      session_id,
      created_at,
      current,
      ...authorIn(stored),
      revision,
    };
  });
}

const isSame = ({ revision }: RevisionEntry, head: HeadRow | undefined, stored: RevisionRow): boolean =>
  stored.owner === head?.id &&
  stored.revision === revision.number &&
  stored.parent_uuid === revision.parent_uuid &&
  stored.status === revision.status;

/** The entries that are news and may be stored. */
async function admitted(intake: Intake, kind: RevisedKind): Promise<RevisionEntry[]> {
  const { own, side } = intake;
  const entries = intake.revisionsOf(kind);
  const heads = byUuid<HeadRow & Birth>(await rowsByUuid(own.db, kind.table, uuidsOf(entries)));
  const purged = await intake.purged(
    kind,
    uuidsOf(entries).filter((uuid) => !heads.has(uuid)),
  );
  const known = byUuid(
    await revisionsByUuid(
      own.db,
      kind.table,
      entries.map(({ revision }) => revision.uuid),
    ),
  );
  /** For each row that this batch makes, the entry that does. */
  const firsts = new Map<string, RevisionEntry>();

  function objection(entry: RevisionEntry, head?: HeadRow & Birth): string | undefined {
    const { revision } = entry;
    const first = firsts.get(entry.uuid);
    const variant = (head ?? first ?? entry).kind;
    if (variant !== entry.kind) return `it is a ${variant}, not a ${entry.kind}`;
    if (side !== "import" && isLocal(kind, head ?? entry)) return `it is not shared on the ${side}`;
    if (own.store.tenant !== "" && isLocal(kind, { ...entry, ...kind.columns(revision, revision.created_at) }))
      return "it is personal, and others could read it on a team server";
    if (side === "server" && revision.number > (head?.revision ?? 0) + MAX_LEAP)
      return "its revision number is out of range";
    return undefined;
  }

  /** The revisions that the sender will take back, and with them all that follows from them. */
  const forbidden = new Map(
    intake.refused.flatMap(({ entry, reason, final }) =>
      final && "revision" in entry ? [[entry.revision.uuid, reason]] : [],
    ),
  );

  async function isAuthors(entry: RevisionEntry, head?: HeadRow): Promise<boolean> {
    const first = firsts.get(entry.uuid);
    if (entry.resent || !head) return !entry.resent && !first?.resent;
    const claimed = new Set(
      [...intake.reattributed.keys()].flatMap((each) => ("revision" in each ? each.revision.uuid : [])),
    );
    const lineage = await lineageOf(own.db, kind.table, [head.id]);
    return lineage.every(({ uuid, writer_id }) => claimed.has(uuid) || writer_id === own.writer?.writer_id);
  }

  async function lackedRight(entry: RevisionEntry, head?: HeadRow): Promise<string | undefined> {
    const { revision } = entry;
    const follows = [revision.parent_uuid ?? "", ...revision.settles].find((uuid) => forbidden.has(uuid));
    if (follows) return forbidden.get(follows);
    if (intake.may("review")) return undefined;
    const before = head ? kind.versionOf(head) : firsts.get(entry.uuid)?.revision;
    const deed = kind.needsReview?.({ ...revision, revision: revision.number }, before);
    if (!deed || (before && kind.authorMay?.(revision, before) && (await isAuthors(entry, head)))) return undefined;
    return `${deed} needs the review role`;
  }

  const news: RevisionEntry[] = [];
  for (const entry of entries) {
    const [head, stored] = [heads.get(entry.uuid), known.get(entry.revision.uuid)];
    const repeated = stored && isSame(entry, head, stored);
    if (!head && purged.has(entry.uuid)) intake.leftOut++;
    else if (head && !intake.isHere(head)) {
      // A laptop that has merged two scopes offers the rows of one under the name of the other.
      const harmless = repeated && side !== "import" && (await intake.homeOf(head));
      if (!harmless) await intake.refuseAsForeign(entry, head);
    } else if (repeated) intake.reattribute(entry, stored);
    else {
      const reason = stored ? "its id cannot be used" : objection(entry, head);
      const lacked = reason ? undefined : await lackedRight(entry, head);
      if (reason) intake.refuse(entry, reason);
      else if (lacked) {
        intake.forbid(entry, lacked);
        forbidden.set(entry.revision.uuid, lacked);
      } else {
        news.push(entry);
        if (!head && !firsts.has(entry.uuid)) firsts.set(entry.uuid, entry);
      }
    }
  }
  return news;
}

/** Returns the heads that got a revision. */
export async function takeRevisions(intake: Intake, kind: RevisedKind): Promise<HeadRow[]> {
  const { db, scope } = intake.own;
  if (intake.revisionsOf(kind).length === 0) return [];
  const news = await admitted(intake, kind);
  const sources = byUuid(
    await sourceNames(db, scope.id, "uuid", uuidsOf(news.flatMap(({ revision }) => revision.cited ?? []))),
  );
  const revisions = news.map((entry) => {
    const { type: _type, current: _current, writer: _writer, resent: _resent, revision, ...of } = entry;
    const { number, settles, state, cited = [], ...rest } = revision;
    const idsHere = new Map(cited.map(({ source_id, uuid }) => [source_id, sources.get(uuid)?.source_id ?? source_id]));
    const settled = settles.length > 0 ? JSON.stringify(settles) : null;
    return {
      ...rest,
      ...intake.attribute(entry),
      of,
      revision: number,
      settles: settled,
      state: JSON.stringify(withRenamedSources(kind, state, idsHere)),
    };
  });
  const { added, heads } = await replicate(intake.received, kind, revisions);
  intake.applied += added;
  return heads;
}
