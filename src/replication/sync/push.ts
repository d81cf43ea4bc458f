import { countChanges, logHeads } from "../../store/changes.js";
import { findScope, type ScopeRow } from "../../store/scopes.js";
import { clearRefusals, everyScope, insertRefusals } from "../../store/sync-state.js";
import { CortexError } from "../../system/errors.js";
import { type Outgoing, readPage } from "./outgoing.js";
import { PAGE_BYTES, PAGE_ITEMS, PROTOCOL, type Pushed } from "./protocol.js";
import { allows, type Session, unsent } from "./session.js";

type Declined = Outgoing & { reason: string; home?: string };

/** The server's scope is not the one that the last pull described. */
class Stale extends Error {}

/** One round of pushes. */
class Pusher {
  /** Whether the server has something that another pull would bring. */
  behind = false;

  constructor(private readonly session: Session) {}

  /** Returns the entries that were refused. A page that is refused whole is halved, down to the row at fault. */
  private async send(scope_id: string, entries: readonly Outgoing[]): Promise<Declined[]> {
    if (entries.length === 0) return [];
    const { session } = this;
    const { pulled, witness } = session.cursorOf(scope_id);
    const items = entries.map(({ item }) => item);
    let reply: Pushed;
    try {
      reply = await session.remote.push({ protocol: PROTOCOL, scope_id, pulled, witness, items });
    } catch (error) {
      if (!(error instanceof CortexError && ["too_large", "validation"].includes(error.code))) throw error;
      if (entries.length === 1) return entries.map((entry) => ({ ...entry, reason: error.message }));
      const half = entries.length >> 1;
      return [
        ...(await this.send(scope_id, entries.slice(0, half))),
        ...(await this.send(scope_id, entries.slice(half))),
      ];
    }
    if (reply.outcome === "stale") throw new Stale();
    const moved = { witness: reply.witness, pulled: reply.caught_up ? reply.witness : pulled };
    await session.ledger.store.write((db) => session.move(db, scope_id, moved));
    this.behind ||= !reply.caught_up;
    session.report.pushed += reply.applied;
    return reply.refused.flatMap(({ index, ...why }) => (entries[index] ? { ...entries[index], ...why } : []));
  }

  /** After a merge that only this machine has made, a row's changes go to the scope in which the server has it. */
  private async sendHome(scope: ScopeRow, declined: readonly Declined[]): Promise<Declined[]> {
    const { ledger, told } = this.session;
    const left: Declined[] = [];
    for (const home of new Set(declined.map((each) => each.home))) {
      const entries = declined.filter((each) => each.home === home);
      const open = home !== undefined && allows(told.get(home)?.access, "write");
      const same = open && (await ledger.store.read((db) => findScope(db, home)))?.id === scope.id;
      left.push(...(same ? await this.send(home, entries) : entries));
    }
    return left;
  }

  /** Sends the scope's log up to where it ended at the start, so that a busy writer cannot keep the run going. */
  async pushScope(scope: ScopeRow, end: number): Promise<void> {
    const { session } = this;
    const { store } = session.ledger;
    const { scope_id } = scope;
    const room = { items: session.options.limit ?? PAGE_ITEMS, bytes: PAGE_BYTES };
    while (session.cursorOf(scope_id).pushed < end) {
      const { entries, cut } = await store.read((db) =>
        readPage(db, scope.id, unsent(session.cursorOf(scope_id)), room),
      );
      const refused = (await this.sendHome(scope, await this.send(scope_id, entries))).map(({ change, reason }) => {
        const { id, entity, uuid, revision_uuid } = change;
        return { scope_id, change_id: id, entity, uuid, revision_uuid, reason: reason.slice(0, 500) };
      });
      await store.write(async (db) => {
        await clearRefusals(
          db,
          entries.map(({ change }) => change),
        );
        await insertRefusals(db, refused);
        await session.move(db, scope_id, { pushed: cut?.id ?? Math.max(end, entries.at(-1)?.change.id ?? 0) });
      });
      session.noteRefusals(refused);
      session.options.progress?.(session.report);
    }
  }
}

/** Pushes every scope that the last pull allows. Returns whether another pull is due. */
export async function push(session: Session): Promise<boolean> {
  const { store } = session.ledger;
  const scopes = (await store.read(everyScope)).filter(
    (scope) => !scope.merged_into && session.told.has(scope.scope_id),
  );
  const heads = await store.read((db) =>
    logHeads(
      db,
      scopes.map(({ id }) => id),
    ),
  );
  const pusher = new Pusher(session);
  for (const scope of scopes) {
    const { scope_id } = scope;
    const { access, merged_into } = session.told.get(scope_id) ?? {};
    if (merged_into) continue;
    if (!access) {
      if (scope.known) session.notice(`${scope_id} is not synced: the token has no access to it`);
    } else if (!allows(access, "write")) {
      const own = { ...unsent(session.cursorOf(scope_id)), receivedThrough: 0 };
      const held = await store.read((db) => countChanges(db, scope.id, own));
      if (held > 0)
        session.notice(`${scope_id}: changes not sent: ${held}; the token is read-only and has no write access`);
    } else {
      await pusher.pushScope(scope, heads.get(scope.id)?.id ?? 0).catch((error) => {
        if (!(error instanceof Stale)) throw error;
        pusher.behind = true;
      });
    }
  }
  return pusher.behind;
}
