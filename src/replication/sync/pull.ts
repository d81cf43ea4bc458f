import { followMerge } from "../../memory/sync/scopes.js";
import { PROTOCOL, type PulledScope } from "../../model/sync.js";
import { CortexError } from "../../system/errors.js";
import type { SyncRun } from "./run-state.js";

/** Only scopes that both match `sync.scopes` are merged, or a private scope's rows could reach a shared one. */
async function followMerges(run: SyncRun): Promise<void> {
  for (const { scope_id: from, merged_into: into } of run.told.values()) {
    if (into === undefined) continue;
    if (run.matches(into)) await followMerge(run.ledger, from, into);
    else run.notice(`${from} is not synced: the server merged it into ${into}, which is not in sync.scopes`);
  }
}

async function takePage(run: SyncRun, { scope_id, page }: PulledScope): Promise<void> {
  if (!page) return;
  if (page.entries.length === 0) return run.cursors.advance(scope_id, { pulled: page.pulled, newest: page.newest });
  const { applied, refused } = await run.cursors.takePage(scope_id, page);
  run.noteRefusals(refused);
  run.report.pulled += applied;
}

/** Pulls until the server has nothing more. */
export async function pull(run: SyncRun): Promise<void> {
  const { scopes: globs, sources, limit, progress } = run.options;
  for (let asked = "", more = true; more; ) {
    const cursors = [...run.cursors.all.values()].map(({ scope_id, pulled, newest }) => ({ scope_id, pulled, newest }));
    if (JSON.stringify(cursors) === asked) throw new CortexError("unavailable", "the server's pages do not advance");
    asked = JSON.stringify(cursors);
    const reply = await run.remote.pull({ protocol: PROTOCOL, globs: [...globs], sources, limit, cursors });
    const scopes = reply.scopes.filter(({ scope_id }) => run.matches(scope_id));
    run.told = new Map(scopes.map(({ page: _page, ...told }) => [told.scope_id, told]));
    await run.cursors.takeStanding(scopes, reply.writer);
    const healed = scopes.flatMap(({ scope_id, lost }) => (lost ? scope_id : []));
    run.report.healed = [...new Set([...run.report.healed, ...healed])];
    await followMerges(run);
    for (const scope of scopes) await takePage(run, scope);
    progress?.(run.report);
    more = reply.more || healed.length > 0;
  }
}
