// The server's first look at a push: which of its purges and retirements the token may make now.
import type { HeadRow } from "../../store/revisions.js";
import { revisionsByUuid } from "../../store/revisions.js";
import { rowsByUuid, type ScopedRow, uuidsOf } from "../../store/rows.js";
import { isLocal, isRevised, type Kind, owns, type RevisedKind } from "../kinds/kind.js";
import { MEMORIES } from "../kinds/memory.js";
import { KINDS } from "../kinds/registry.js";
import { isBurst, noteRemovals, REMOVALS_AN_HOUR, type Removal } from "../team/bursts.js";
import { retire, verdictOn } from "../team/purge.js";
import { standingOf } from "../team/standing.js";
import { byUuid, type Intake } from "./intake.js";
import type { Entry } from "./schema.js";

const BURST = `held for an admin, as one of more than ${REMOVALS_AN_HOUR} removals in an hour`;
const RESTORE = "held for an admin: the purge is older than the server's restore, which brought the row back";

/** `instead` is set where a purge becomes a retirement. */
type Asked = Removal & { entry: Entry; counts: boolean; instead?: [RevisedKind, HeadRow] };

/** The shared rows of the scope that these entries name. Any other is dealt with, or refused, later. */
async function rowsNamed(intake: Intake, kind: Kind, entries: readonly Entry[]): Promise<Map<string, ScopedRow>> {
  const rows: ScopedRow[] = await rowsByUuid(intake.own.db, kind.table, uuidsOf(entries));
  return byUuid(rows.filter((row) => intake.isHere(row) && owns(kind, row) && !isLocal(kind, row)));
}

async function purgesAsked(intake: Intake, kind: Kind): Promise<Asked[]> {
  const { own } = intake;
  const entries = intake.of("tombstone").filter(({ entity }) => entity === kind.name);
  const rows = await rowsNamed(intake, kind, entries);
  const [asked, old]: [Asked[], Removal[]] = [[], []];
  for (const entry of entries) {
    const row = rows.get(entry.uuid);
    if (!row) continue;
    const named = { entity: kind.name, uuid: entry.uuid };
    if (entry.resent) {
      old.push({ ...named, op: "purge" });
      intake.forbid(entry, RESTORE);
      continue;
    }
    const { op, counts } = await verdictOn(own, await standingOf(own), kind, row);
    if (op === "keep") intake.forbid(entry, `purging this ${kind.name}, which is the team's, needs the review role`);
    else
      asked.push({
        ...named,
        op,
        entry,
        counts,
        instead: op === "retire" ? [kind as RevisedKind, row as HeadRow] : undefined,
      });
  }
  await noteRemovals(own, [...byUuid(old).values()], "restore");
  return asked;
}

async function retirementsAsked(intake: Intake, kind: RevisedKind): Promise<Asked[]> {
  const revisions = intake.revisionsOf(kind).filter(({ revision }) => kind.isRetired?.(revision));
  const known = byUuid(
    await revisionsByUuid(intake.own.db, kind.table, uuidsOf(revisions.map(({ revision }) => revision))),
  );
  const entries = [
    ...revisions.filter(({ revision }) => !known.has(revision.uuid)),
    ...(kind.name === MEMORIES.name ? intake.of("withdrawal") : []),
  ];
  const rows = await rowsNamed(intake, kind, entries);
  return entries.flatMap((entry): Asked[] => {
    const head = rows.get(entry.uuid) as HeadRow | undefined;
    const before = head && kind.versionOf(head);
    const ended = before && kind.retiring?.(before);
    if (!ended || (kind.needsReview?.({ ...ended, revision: head.revision + 1 }, before) && !intake.may("review")))
      return [];
    return [{ entity: kind.name, uuid: entry.uuid, op: "retire", entry, counts: true }];
  });
}

/** Takes what is refused or held out of the batch. A burst is held whole, since half of a mistake is no use. */
export async function screenRemovals(intake: Intake): Promise<void> {
  const { own } = intake;
  const asked: Asked[] = [];
  for (const kind of KINDS) {
    // Of two for one row the later counts, and a purge is the stronger.
    if (isRevised(kind)) asked.push(...(await retirementsAsked(intake, kind)));
    asked.push(...(await purgesAsked(intake, kind)));
  }
  const removals = [...byUuid(asked.filter(({ counts }) => counts)).values()];
  const held = await isBurst(own, removals.length);
  await noteRemovals(own, removals, held ? "burst" : null);
  for (const { entry, entity, counts, instead } of asked) {
    if (held && counts) intake.forbid(entry, BURST);
    else if (instead) {
      const [kind, { uuid }] = instead;
      for (const head of await rowsByUuid(own.db, kind.table, [uuid])) await retire(own, kind, head);
      intake.forbid(entry, `retired, not erased: teammates wrote in this ${entity}, so only a reviewer can erase it`);
    }
  }
  const refused = new Set(intake.refused.map(({ entry }) => entry));
  intake.entries = intake.entries.filter((entry) => !refused.has(entry));
}
