import { type Outgoing, readPage } from "../../memory/entries/outgoing.js";
import { countChanges, logHeads } from "../../store/changes.js";
import { findScope, type ScopeRow } from "../../store/scopes.js";
import { clearRefusals, everyScope, insertRefusals } from "../../store/sync-state.js";
import { CortexError } from "../../system/errors.js";
import { PAGE_BYTES, PAGE_ENTRIES, PROTOCOL, type Pushed } from "./protocol.js";
import { allows, type SyncRun, unsent } from "./run-state.js";

type Declined = Outgoing & { reason: string; home?: string };

/** The server's scope is not the one that the last pull described. */
class Stale extends Error {}

/** One round of pushes. */
class Pusher {
  /** Whether the server has something that another pull would bring. */
  behind = false;

  constructor(private readonly run: SyncRun) {}

  /** Returns the entries that were refused. A page that is refused whole is halved, down to the row at fault. */
  private async send(scope_id: string, outgoing: readonly Outgoing[]): Promise<Declined[]> {
    if (outgoing.length === 0) return [];
    const { run } = this;
    const { pulled, newest } = run.cursorOf(scope_id);
    const entries = outgoing.map(({ entry }) => entry);
    let reply: Pushed;
    try {
      reply = await run.remote.push({ protocol: PROTOCOL, scope_id, pulled, newest, entries });
    } catch (error) {
      if (!(error instanceof CortexError && ["too_large", "validation"].includes(error.code))) throw error;
      if (outgoing.length === 1) return outgoing.map((each) => ({ ...each, reason: error.message }));
      const half = outgoing.length >> 1;
      return [
        ...(await this.send(scope_id, outgoing.slice(0, half))),
        ...(await this.send(scope_id, outgoing.slice(half))),
      ];
    }
    if (reply.outcome === "stale") throw new Stale();
    const moved = { newest: reply.newest, pulled: reply.caught_up ? reply.newest : pulled };
    await run.ledger.store.write((db) => run.move(db, scope_id, moved));
    this.behind ||= !reply.caught_up;
    run.report.pushed += reply.applied;
    return reply.refused.flatMap(({ index, ...why }) => (outgoing[index] ? { ...outgoing[index], ...why } : []));
  }

  /** After a merge that only this machine has made, a row's changes go to the scope in which the server has it. */
  private async sendHome(scope: ScopeRow, declined: readonly Declined[]): Promise<Declined[]> {
    const { ledger, told } = this.run;
    const left: Declined[] = [];
    for (const home of new Set(declined.map((each) => each.home))) {
      const outgoing = declined.filter((each) => each.home === home);
      const open = home !== undefined && allows(told.get(home)?.access, "write");
      const same = open && (await ledger.store.read((db) => findScope(db, home)))?.id === scope.id;
      left.push(...(same ? await this.send(home, outgoing) : outgoing));
    }
    return left;
  }

  /** Sends the scope's log up to where it ended at the start, so that a busy writer cannot keep the run going. */
  async pushScope(scope: ScopeRow, end: number): Promise<void> {
    const { run } = this;
    const { store } = run.ledger;
    const { scope_id } = scope;
    const room = { entries: run.options.limit ?? PAGE_ENTRIES, bytes: PAGE_BYTES };
    while (run.cursorOf(scope_id).pushed < end) {
      const { outgoing, cut } = await store.read((db) => readPage(db, scope.id, unsent(run.cursorOf(scope_id)), room));
      const refused = (await this.sendHome(scope, await this.send(scope_id, outgoing))).map(({ change, reason }) => {
        const { id, entity, uuid, revision_uuid } = change;
        return { scope_id, change_id: id, entity, uuid, revision_uuid, reason: reason.slice(0, 500) };
      });
      await store.write(async (db) => {
        await clearRefusals(
          db,
          outgoing.map(({ change }) => change),
        );
        await insertRefusals(db, refused);
        await run.move(db, scope_id, { pushed: cut?.id ?? Math.max(end, outgoing.at(-1)?.change.id ?? 0) });
      });
      run.noteRefusals(refused);
      run.options.progress?.(run.report);
    }
  }
}

/** Pushes every scope that the last pull allows. Returns whether another pull is due. */
export async function push(run: SyncRun): Promise<boolean> {
  const { store } = run.ledger;
  const scopes = (await store.read(everyScope)).filter((scope) => !scope.merged_into && run.told.has(scope.scope_id));
  const heads = await store.read((db) =>
    logHeads(
      db,
      scopes.map(({ id }) => id),
    ),
  );
  const pusher = new Pusher(run);
  for (const scope of scopes) {
    const { scope_id } = scope;
    const { access, merged_into } = run.told.get(scope_id) ?? {};
    if (merged_into) continue;
    if (!access) {
      if (scope.known) run.notice(`${scope_id} is not synced: the token has no access to it`);
    } else if (!allows(access, "write")) {
      const own = { ...unsent(run.cursorOf(scope_id)), receivedThrough: 0 };
      const held = await store.read((db) => countChanges(db, scope.id, own));
      if (held > 0)
        run.notice(`${scope_id}: changes not sent: ${held}; the token is read-only and has no write access`);
    } else {
      await pusher.pushScope(scope, heads.get(scope.id)?.id ?? 0).catch((error) => {
        if (!(error instanceof Stale)) throw error;
        pusher.behind = true;
      });
    }
  }
  return pusher.behind;
}
