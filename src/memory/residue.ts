// What the hooks keep of an erased text: in traces, in sessions' state, in checkpoints and in saved outputs.
// Each of those has a limit of its own, so searching them costs the same however much is stored.
import { deleteSlots, deleteTracesById, hookStatePages, setTrace, tracePages } from "../store/erase.js";
import type { SourceRow } from "../store/sources.js";
import type { Db } from "../store/store.js";
import type { Quotes } from "../text/quotes.js";
import type { ScopeWrite } from "./ledger.js";
import { deleteOutputs } from "./output-files.js";

const ERASED = "(erased)";
/** Fields of a trace that say where and what kind of thing happened. */
const NAMES = new Set(["session", "scope_id", "time", "type", "kind", "id", "hook", "effects", "applied", "given"]);

/** The part of `pipeline/trace.ts`'s `Trace` that is read here. */
interface Traced {
  event: { type: string; session: { subagent?: unknown }; text?: string; synthetic?: boolean; call?: { id?: string } };
}

function withoutQuotes(value: unknown, quotes: Quotes): unknown {
  if (typeof value === "string") return quotes.areIn(value) ? ERASED : value;
  if (Array.isArray(value)) return value.map((item) => withoutQuotes(item, quotes));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, NAMES.has(key) ? item : withoutQuotes(item, quotes)]),
  );
}

const isPrompt = ({ event }: Traced): boolean =>
  event.type === "Message" && !event.synthetic && !event.session.subagent;

/** Deletes the traces of these sources of one session: a prompt's whole turn, a reply's event, an action's call. */
export async function deleteTracesOf(db: Db, sessionId: string, sources: readonly SourceRow[]): Promise<void> {
  const traces = [];
  for await (const page of tracePages(db, sessionId))
    traces.push(...page.map((row) => ({ ...row, ...(JSON.parse(row.trace) as Traced) })));
  const [times, texts] = [new Set(sources.map((row) => row.occurred_at)), new Set(sources.map((row) => row.content))];
  // A plugin that stores the prompt itself gives it another time.
  const own = new Set(
    traces.filter(({ created_at, event }) => times.has(created_at) || texts.has(event.text?.trim() ?? "")),
  );
  const calls = new Set([...own].flatMap(({ event }) => event.call?.id || []));
  let inTurn = false;
  const ids = traces.flatMap((trace) => {
    if (isPrompt(trace)) inTurn = own.has(trace);
    return inTurn || own.has(trace) || calls.has(trace.event.call?.id ?? "") ? trace.id : [];
  });
  await deleteTracesById(db, ids);
}

/**
 * Takes the `quotes` out of every trace, and deletes each slot of state and each saved output that holds one. The files
 * go before the commit, after which nothing could tell them any more.
 */
export async function eraseQuotes({ db, store }: ScopeWrite, quotes: Quotes): Promise<void> {
  if (quotes.isEmpty) return;
  for await (const page of tracePages(db)) {
    for (const { id, trace } of page) {
      const cleaned = JSON.stringify(withoutQuotes(JSON.parse(trace), quotes));
      if (cleaned !== trace) await setTrace(db, id, cleaned);
    }
  }
  for await (const page of hookStatePages(db)) {
    const quoting = page.filter(({ value }) => JSON.stringify(withoutQuotes(JSON.parse(value), quotes)) !== value);
    await deleteSlots(
      db,
      quoting.map(({ id }) => id),
    );
  }
  deleteOutputs(store.savedOutputs, { quotes });
}
