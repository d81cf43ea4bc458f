import type { Outgoing } from "../../memory/entries/outgoing.js";
import type { Entry } from "../../memory/entries/schema.js";
import type { Declined, SyncScope } from "../../memory/sync/cursors.js";
import { isNameOf, type LoggedScope, localMerges, scopesToPush } from "../../memory/sync/scopes.js";
import { allows } from "../../model/rights.js";
import { PAGE_BYTES, PAGE_ENTRIES, PROTOCOL, type Pushed } from "../../model/sync.js";
import { CortexError } from "../../system/errors.js";
import type { SyncRun } from "./run-state.js";

/** The server's scope is not the one that the last pull described. */
class Stale extends Error {}

/** What came from a server, and is not this token's own work, is marked so that it is not taken for that. */
function asPushed({ change, entry: { writer, ...entry } }: Outgoing, { writer_id, written_by }: SyncScope): Entry {
  const foreign = change.reach === "received" || (writer !== undefined && writer.written_by !== written_by);
  return foreign && writer?.writer_id !== writer_id ? { ...entry, resent: true } : entry;
}

/** Returns the entries that were refused. A page that is refused whole is halved, down to the row at fault. */
async function send(run: SyncRun, scope_id: string, outgoing: readonly Outgoing[]): Promise<Declined[]> {
  if (outgoing.length === 0) return [];
  const cursor = run.cursors.of(scope_id);
  const { pulled, newest } = cursor;
  const entries = outgoing.map((each) => asPushed(each, cursor));
  let reply: Pushed;
  try {
    reply = await run.remote.push({ protocol: PROTOCOL, scope_id, pulled, newest, entries });
  } catch (error) {
    if (!(error instanceof CortexError && ["too_large", "validation"].includes(error.code))) throw error;
    if (outgoing.length === 1) return outgoing.map((each) => ({ ...each, reason: error.message }));
    const half = outgoing.length >> 1;
    return [
      ...(await send(run, scope_id, outgoing.slice(0, half))),
      ...(await send(run, scope_id, outgoing.slice(half))),
    ];
  }
  if (reply.outcome === "stale") throw new Stale();
  const moved = { newest: reply.newest, pulled: reply.caught_up ? reply.newest : pulled };
  const authors = reply.authors.flatMap(({ index, ...author }) =>
    entries[index] ? [[entries[index], author] as const] : [],
  );
  await run.cursors.advance(scope_id, moved, new Map(authors));
  run.behind ||= !reply.caught_up;
  run.report.pushed += reply.applied;
  return reply.refused.flatMap(({ index, ...why }) => (outgoing[index] ? { ...outgoing[index], ...why } : []));
}

/** After a merge that only this machine has made, a row's changes go to the scope in which the server has it. */
async function sendHome(run: SyncRun, scope: LoggedScope, declined: readonly Declined[]): Promise<Declined[]> {
  const left: Declined[] = [];
  for (const home of new Set(declined.map((each) => each.home))) {
    const outgoing = declined.filter((each) => each.home === home);
    const open = home !== undefined && allows(run.told.get(home)?.access, "write");
    const same = open && (await isNameOf(run.ledger, home, scope));
    left.push(...(same ? await send(run, home, outgoing) : outgoing));
  }
  return left;
}

/** Sends the scope's log up to where it ended at the start, so that a busy writer cannot keep the run going. */
async function pushScope(run: SyncRun, scope: LoggedScope): Promise<void> {
  const { scope_id, end } = scope;
  while (run.cursors.of(scope_id).pushed < end) {
    const page = await run.cursors.nextPage(scope, { entries: run.options.limit ?? PAGE_ENTRIES, bytes: PAGE_BYTES });
    const declined = await sendHome(run, scope, await send(run, scope_id, page.outgoing));
    run.noteRefusals(await run.cursors.takeAnswer(scope_id, page, declined, end));
    run.behind ||= declined.some(({ final }) => final);
    run.options.progress?.(run.report);
  }
}

/** Repeats on the server what an admin merged here, between scopes that are synced. Returns whether there was any. */
export async function offerMerges({ ledger, remote, told }: SyncRun): Promise<boolean> {
  let merged = false;
  for (const names of await localMerges(ledger)) {
    const [from, into] = names.map((name) => told.get(name));
    if (!from?.known || !into || into.merged_into || !allows(from.access, "admin") || !allows(into.access, "admin"))
      continue;
    await remote.merge(from.scope_id, into.scope_id);
    merged = true;
  }
  return merged;
}

/** Pushes every scope that the last pull allows. Returns whether another pull is due. */
export async function push(run: SyncRun): Promise<boolean> {
  run.behind = false;
  for (const scope of await scopesToPush(run.ledger, run.told)) {
    const { scope_id } = scope;
    const { access, merged_into } = run.told.get(scope_id) ?? {};
    if (merged_into) continue;
    if (!access) {
      if (scope.known) run.notice(`${scope_id} is not synced: the token has no access to it`);
    } else if (!allows(access, "write")) {
      const held = await run.cursors.countOwn(scope);
      if (held > 0)
        run.notice(`${scope_id}: changes not sent: ${held}; the token is read-only and has no write access`);
    } else {
      await pushScope(run, scope).catch((error) => {
        if (!(error instanceof Stale)) throw error;
        run.behind = true;
      });
    }
  }
  return run.behind;
}
