import { z } from "zod";
import type { RevisionEntry } from "../../memory/entries/schema.js";
import type { RevisedKind } from "../../memory/kinds/kind.js";
import { REVISED_KINDS } from "../../memory/kinds/registry.js";
import { clearRefusals, firstRefusedChange, insertRefusals, type RefusalRow } from "../../store/sync-state.js";
import { CortexError } from "../../system/errors.js";
import { followMerges } from "./merges.js";
import { PROTOCOL, type PulledScope } from "./protocol.js";
import { receive } from "./receive.js";
import type { SyncRun } from "./run-state.js";
import { noteRun } from "./status.js";

const word = z.string().max(40).catch("unknown");
/** As much of an entry as names it, even of one that this version cannot read. */
const named = z.object({ type: word, uuid: word, revision: z.object({ uuid: word }).optional().catch(undefined) });

function nameOf(entry: unknown): Pick<RefusalRow, "entity" | "uuid" | "revision_uuid"> {
  const { type, uuid, revision } = named.catch({ type: "unknown", uuid: "unknown" }).parse(entry);
  return { entity: type, uuid, revision_uuid: revision?.uuid ?? null };
}

/** A revision that took a reviewer to make. It answers any that this token was refused for the same row. */
const isDecision = (kind: RevisedKind, { revision }: RevisionEntry): boolean =>
  kind.rank(revision) > 0 && kind.needsReview?.({ ...revision, revision: revision.number }, revision) !== undefined;

/** The page and its cursor are one transaction, so a crash repeats the page or has both. */
async function takePage(run: SyncRun, scope_id: string, page: NonNullable<PulledScope["page"]>): Promise<void> {
  const { entries, ...cursor } = page;
  if (entries.length === 0) return run.ledger.store.write((db) => run.move(db, scope_id, cursor));
  await run.ledger.write(scope_id, async (write) => {
    const { db } = write;
    const { intake, refused: unread } = await receive(write, entries, "laptop");
    const decided = REVISED_KINDS.flatMap((kind) =>
      intake.revisionsOf(kind).filter((entry) => isDecision(kind, entry)),
    );
    await clearRefusals(db, [...entries.map(nameOf), ...decided.map(({ uuid }) => ({ uuid, revision_uuid: null }))]);
    const refused = unread.map(({ index, reason }) => ({
      ...nameOf(entries[index]),
      scope_id,
      change_id: null,
      reason,
    }));
    await insertRefusals(db, refused);
    if (intake.erased) await noteRun(db, { scrub_due: true });
    await run.move(db, scope_id, cursor);
    run.noteRefusals(refused);
    run.report.pulled += intake.applied;
  });
}

/** Records what the server says of the scopes themselves. */
async function takeStanding(run: SyncRun, scopes: readonly PulledScope[]): Promise<void> {
  const news = scopes.filter(({ scope_id, access, lost }) => lost || run.cursors.get(scope_id)?.access !== access);
  if (news.length === 0) return;
  await run.ledger.store.write(async (db) => {
    for (const { scope_id, access, lost } of news) {
      if (lost || !run.cursors.has(scope_id)) await run.restart(db, scope_id);
      // Another role may be allowed what was refused.
      const refused = await firstRefusedChange(db, scope_id);
      const pushed = Math.min(run.cursorOf(scope_id).pushed, (refused ?? Number.POSITIVE_INFINITY) - 1);
      await run.move(db, scope_id, { access, pushed });
      if (lost && !run.report.healed.includes(scope_id)) run.report.healed.push(scope_id);
    }
  });
}

/** Pulls until the server has nothing more. */
export async function pull(run: SyncRun): Promise<void> {
  const { scopes: globs, sources, limit, progress } = run.options;
  for (let asked = "", more = true; more; ) {
    const cursors = [...run.cursors.values()].map(({ scope_id, pulled, newest }) => ({
      scope_id,
      pulled,
      newest,
    }));
    if (JSON.stringify(cursors) === asked) throw new CortexError("unavailable", "the server's pages do not advance");
    asked = JSON.stringify(cursors);
    const reply = await run.remote.pull({ protocol: PROTOCOL, globs: [...globs], sources, limit, cursors });
    const scopes = reply.scopes.filter(({ scope_id }) => run.matches(scope_id));
    run.told = new Map(scopes.map(({ page: _page, ...told }) => [told.scope_id, told]));
    await takeStanding(run, scopes);
    await followMerges(run);
    for (const { scope_id, page } of scopes) if (page) await takePage(run, scope_id, page);
    progress?.(run.report);
    more = reply.more || scopes.some(({ lost }) => lost);
  }
}
