import { z } from "zod";
import type { Right } from "../model/rights.js";
import { sha256 } from "../scope/id.js";
import { memoryById } from "../store/memories.js";
import { type ScopeRow, scopeByKey } from "../store/scopes.js";
import type { Db, PublicId } from "../store/store.js";
import { CortexError } from "../system/errors.js";
import type { Ledger, ScopeWrite } from "./ledger.js";

/** Names one row. With `scope_id`, a row of any other scope is not found. */
export interface Target {
  id: PublicId;
  scope_id?: string;
}

/** Reads `12` or a UUID, with or without a `#` before it. */
export function parseId(text: string | number): PublicId {
  const id = String(text).trim().toLowerCase().replace(/^#/, "");
  if (/^\d{1,15}$/.test(id)) return Number(id);
  if (z.guid().safeParse(id).success) return id;
  throw new CortexError("invalid_id", "invalid id");
}

/** Reads a handle as it is cited or typed; a bare id is a memory's. */
export function parseHandle(handle: string | number): { kind: "memory" | "source"; id: PublicId } {
  const [, letter, id = ""] = /^\[?([sm])?(.*?)\]?$/i.exec(String(handle).trim()) ?? [];
  return { kind: letter?.toLowerCase() === "s" ? "source" : "memory", id: parseId(id) };
}

/** Finds a row by id. One that the caller may not read is not found, exactly like one that does not exist. */
export async function locate<Row extends { scope_key: number }>(
  ledger: Ledger,
  db: Db,
  what: string,
  target: Target,
  byId: (db: Db, id: PublicId) => Promise<Row | undefined>,
): Promise<{ row: Row; scope: ScopeRow }> {
  const guessable = typeof target.id === "number" && ledger.store.ids === "uuid";
  const row = guessable ? undefined : await byId(db, target.id);
  const scope = row && (await scopeByKey(db, row.scope_key));
  const within = target.scope_id === undefined ? scope : await ledger.find(db, target.scope_id);
  if (row && scope && scope.id === within?.id && ledger.access(scope.scope_id, "read")) return { row, scope };
  throw new CortexError("not_found", `${what} ${target.id} not found${target.scope_id ? " in this scope" : ""}`);
}

/** For a read by id: an agent that still has the id must not get the text back with it. */
export function refuseHidden(what: string, { id }: Target, row: { hidden_at: string | null }): void {
  if (row.hidden_at) throw new CortexError("not_found", `${what} ${id} is hidden: the user asked to forget it`);
}

export const locateMemory = (ledger: Ledger, db: Db, target: Target) =>
  locate(ledger, db, "memory", target, memoryById);

/** Runs `work` on a row inside a write to the row's own scope. */
export async function writeRow<Row extends { scope_key: number }, T>(
  ledger: Ledger,
  what: string,
  target: Target,
  byId: (db: Db, id: PublicId) => Promise<Row | undefined>,
  work: (write: ScopeWrite, row: Row) => Promise<T>,
  right?: Right,
): Promise<T> {
  const { scope_id } = (await ledger.store.read((db) => locate(ledger, db, what, target, byId))).scope;
  // Read again under the lock: the row may have changed since.
  const locked = async (write: ScopeWrite): Promise<T> =>
    work(write, (await locate(ledger, write.db, what, { id: target.id, scope_id }, byId)).row);
  return ledger.write(scope_id, locked, right);
}

/** The same for the same `parts` on every run and machine. */
export function nameBasedUuid(...parts: (string | undefined)[]): string {
  const hex = sha256(JSON.stringify(parts));
  return [hex.slice(0, 8), hex.slice(8, 12), `8${hex.slice(13, 16)}`, `8${hex.slice(17, 20)}`, hex.slice(20, 32)].join(
    "-",
  );
}
