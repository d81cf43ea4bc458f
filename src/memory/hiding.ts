// Hiding takes a row out of everything that an agent reads, on this machine. It makes no revision, so it is not synced.
import { changed } from "../store/changes.js";
import { conversationOf, HIDEABLE, type Holder, sessionsWithHidden, setHiddenAt } from "../store/hiding.js";
import type { NewSourceRow } from "../store/sources.js";
import type { ScopeWrite } from "./ledger.js";
import { refsOf, reproject } from "./projection.js";

/** Hides the rows as of `at`, or with `null` brings them back. */
export async function setHidden(write: ScopeWrite, holders: readonly Holder[], at: string | null): Promise<void> {
  const { db, scope, projection } = write;
  const idsIn = (table: Holder["table"]): number[] =>
    holders.flatMap((each) => (each.table === table ? each.row.id : []));
  for (const table of HIDEABLE) await setHiddenAt(db, table, idsIn(table), at);
  await reproject(write, idsIn("memories"));
  await projection.remove(db, scope.id, refsOf("source", idsIn("sources")), { erase: false });
  const sources = holders.flatMap(({ table, row }) => (table === "sources" ? row : []));
  if (at !== null || sources.length === 0) return;
  sources.sort((a, b) => a.position - b.position);
  await projection.add(
    db,
    scope.id,
    sources.map((row) => ({ kind: "source", row })),
  );
  // A sync has passed over them while they were hidden.
  await write.log(changed("source", "put", sources));
}

/** New sources, of which each reply to a hidden prompt is hidden with it: it tends to repeat what was to be forgotten. */
export async function withEchoesHidden(
  { db, scope }: ScopeWrite,
  rows: readonly NewSourceRow[],
): Promise<readonly NewSourceRow[]> {
  const isReply = ({ author, action }: NewSourceRow): boolean => author === "assistant" && !action;
  if (!rows.some(isReply)) return rows;
  const affected = await sessionsWithHidden(db, scope.id);
  const prompts = new Map<unknown, Pick<NewSourceRow, "occurred_at" | "hidden_at"> | undefined>();
  for (const id of new Set(rows.map((row) => row.session_id))) {
    if (!id || !affected.has(id)) continue;
    prompts.set(
      id,
      (await conversationOf(db, scope.id, id)).findLast(({ author }) => author === "user"),
    );
  }
  return rows.map((row) => {
    if (row.author === "user") prompts.delete(row.session_id);
    const prompt = prompts.get(row.session_id);
    const echoes = prompt?.hidden_at && isReply(row) && row.occurred_at >= prompt.occurred_at;
    return echoes ? { ...row, hidden_at: prompt.hidden_at } : row;
  });
}
