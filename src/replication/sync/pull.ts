import { z } from "zod";
import { clearRefusals, firstRefusedChange, insertRefusals, type RefusalRow } from "../../store/sync-state.js";
import { CortexError } from "../../system/errors.js";
import { receive } from "./incoming/receive.js";
import { followMerges } from "./merges.js";
import { PROTOCOL, type PulledScope } from "./protocol.js";
import type { Session } from "./session.js";
import { noteRun } from "./status.js";

const word = z.string().max(40).catch("unknown");
/** As much of an item as names it, even of one that this version cannot read. */
const named = z.object({ kind: word, uuid: word, revision: z.object({ uuid: word }).optional().catch(undefined) });

function nameOf(item: unknown): Pick<RefusalRow, "entity" | "uuid" | "revision_uuid"> {
  const { kind, uuid, revision } = named.catch({ kind: "unknown", uuid: "unknown" }).parse(item);
  return { entity: kind, uuid, revision_uuid: revision?.uuid ?? null };
}

/** The page and its cursor are one transaction, so a crash repeats the page or has both. */
async function takePage(session: Session, scope_id: string, page: NonNullable<PulledScope["page"]>): Promise<void> {
  const { items, ...cursor } = page;
  if (items.length === 0) return session.ledger.store.write((db) => session.move(db, scope_id, cursor));
  await session.ledger.write(scope_id, async (write) => {
    const { db } = write;
    const intake = await receive(write, items, "laptop");
    // The team's decision on a candidate answers any that this token was not allowed to make.
    const decided = intake.of("candidate").filter(({ revision }) => revision.status !== "pending");
    await clearRefusals(db, [...items.map(nameOf), ...decided.map(({ uuid }) => ({ uuid, revision_uuid: null }))]);
    const refused = intake.refused.map(({ index, reason }) => ({
      ...nameOf(items[index]),
      scope_id,
      change_id: null,
      reason,
    }));
    await insertRefusals(db, refused);
    if (intake.erased) await noteRun(db, { scrub_due: true });
    await session.move(db, scope_id, cursor);
    session.noteRefusals(refused);
    session.report.pulled += intake.applied;
  });
}

/** Records what the server says of the scopes themselves. */
async function takeStanding(session: Session, scopes: readonly PulledScope[]): Promise<void> {
  const news = scopes.filter(({ scope_id, access, lost }) => lost || session.cursors.get(scope_id)?.access !== access);
  if (news.length === 0) return;
  await session.ledger.store.write(async (db) => {
    for (const { scope_id, access, lost } of news) {
      if (lost || !session.cursors.has(scope_id)) await session.restart(db, scope_id);
      // Another role may be allowed what was refused.
      const refused = await firstRefusedChange(db, scope_id);
      const pushed = Math.min(session.cursorOf(scope_id).pushed, (refused ?? Number.POSITIVE_INFINITY) - 1);
      await session.move(db, scope_id, { access, pushed });
      if (lost && !session.report.healed.includes(scope_id)) session.report.healed.push(scope_id);
    }
  });
}

/** Pulls until the server has nothing more. */
export async function pull(session: Session): Promise<void> {
  const { scopes: globs, sources, limit, progress } = session.options;
  for (let asked = "", more = true; more; ) {
    const cursors = [...session.cursors.values()].map(({ scope_id, pulled, witness }) => ({
      scope_id,
      pulled,
      witness,
    }));
    if (JSON.stringify(cursors) === asked) throw new CortexError("unavailable", "the server's pages do not advance");
    asked = JSON.stringify(cursors);
    const reply = await session.remote.pull({ protocol: PROTOCOL, globs: [...globs], sources, limit, cursors });
    const scopes = reply.scopes.filter(({ scope_id }) => session.matches(scope_id));
    session.told = new Map(scopes.map(({ page: _page, ...told }) => [told.scope_id, told]));
    await takeStanding(session, scopes);
    await followMerges(session);
    for (const { scope_id, page } of scopes) if (page) await takePage(session, scope_id, page);
    progress?.(session.report);
    more = reply.more || scopes.some(({ lost }) => lost);
  }
}
