// Tells an import what was purged or pruned here, under whatever scope, session or id the file has it.
import { sha256 } from "../scope/id.js";
import { digestsAmong, hasDigests, insertDigests, markAllPurged, prunedBefore } from "../store/purge-marks.js";
import type { SourceRow } from "../store/sources.js";
import type { Db } from "../store/store.js";
import { holdsCode, proseIn } from "../text/quotes.js";
import type { Access } from "./access.js";
import type { ScopeWrite } from "./ledger.js";

const MINUTE_MS = 60_000;
/** A shorter text, such as "go on", is said again and again. */
const MIN_TELLING_CHARS = 24;

export type Said = Pick<SourceRow, "content" | "occurred_at"> & { action?: unknown };

const digest = (...parts: unknown[]): string => sha256(parts.join("\n").replace(/\s+/g, " ").trim()).slice(0, 14);

/** A text that may well recur is known together with its minute, of which a hook and a transcript differ a little. */
function sourceDigests({ content, occurred_at, action }: Said, minutes: number[]): string[] {
  if ((!action && content.length >= MIN_TELLING_CHARS) || holdsCode(content)) return [digest("source", content)];
  const minute = Math.floor(Date.parse(occurred_at) / MINUTE_MS);
  return minutes.map((offset) => digest("source", minute + offset, content));
}

/** Of a revision of a memory or of a record. */
export function stateDigest(kind: string, state: object, created_at: string): string {
  if (kind !== "memory") return digest(kind, created_at, ...proseIn(state).sort());
  const { title, content } = state as { title: string; content: string };
  return digest(kind, content.length < MIN_TELLING_CHARS ? title : "", content);
}

export const summaryDigest = (summary: string): string => digest("summary", summary);

/** In `purge_marks`, stands for one source as a session's id does for all of them. */
export const turnKey = (source: { session_id: string; source_id: string }): string =>
  `${source.session_id}\n${source.source_id}`;
/** Likewise for the events that a runtime has yet to store as traces. */
export const tracesKey = (sessionId: string): string => `${sessionId}\n`;

export const rememberPurged = ({ db, scope }: ScopeWrite, digests: readonly string[]): Promise<void> =>
  insertDigests(db, scope.id, digests);

export const rememberSources = (write: ScopeWrite, rows: readonly SourceRow[]): Promise<void> =>
  rememberPurged(
    write,
    rows.flatMap((row) => sourceDigests(row, [0])),
  );

export function markTurnsPurged({ db, scope, now }: ScopeWrite, rows: readonly SourceRow[]): Promise<void> {
  const keys = rows.flatMap(({ session_id, source_id }) =>
    session_id ? [turnKey({ session_id, source_id }), tracesKey(session_id)] : [],
  );
  return markAllPurged(db, scope.id, now, keys);
}

/** The items that have a digest of something purged. A purge in a scope that the caller may not read does not count. */
export async function purgedAmong<Item>(
  db: Db,
  access: Access,
  items: readonly Item[],
  digestsOf: (item: Item) => string[],
): Promise<Set<Item>> {
  if (!(await hasDigests(db))) return new Set();
  const digests = items.map(digestsOf);
  const rows = await digestsAmong(db, digests.flat());
  const purged = new Set(rows.flatMap((row) => (access(row.scope_id, "read") ? row.digest : [])));
  return new Set(items.filter((_item, at) => digests[at]?.some((each) => purged.has(each))));
}

/** The sources that were purged, or that are as old as those which retention has deleted. */
export async function unwantedSources<Item extends Said>(
  db: Db,
  access: Access,
  sources: readonly Item[],
): Promise<Set<Item>> {
  const unwanted = await purgedAmong(db, access, sources, (source) => sourceDigests(source, [-1, 0, 1]));
  const horizon = Date.parse((await prunedBefore(db)) ?? "");
  for (const source of sources) if (Date.parse(source.occurred_at) < horizon) unwanted.add(source);
  return unwanted;
}
