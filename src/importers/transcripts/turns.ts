import { actionSources, type CallActions } from "../../memory/actions.js";
import {
  capturedOfSession,
  type ImportedSource,
  noteSession,
  storedOfSession,
} from "../../memory/imported/sessions.js";
import type { ScopeWrite } from "../../memory/ledger.js";
import { gitColumns, type Turn } from "../../memory/sources.js";
import { noteVisit } from "../../memory/visits.js";
import { redactingNow, secretsIn } from "../../text/redact.js";
import type { ImportJob } from "../importer.js";
import { addSources, BATCH, sourcesOf } from "../writes.js";
import { forgetMasked, maskedSoFar } from "./masked.js";
import { scopeOf, type Whereabouts } from "./scope.js";
import { repositoriesChanged } from "./visits.js";

/** When and where something happened, as a host recorded it. */
export interface Occasion {
  session_id: string;
  occurred_at: string;
  where: Whereabouts;
  /** Said or done by a sub-agent, and filed under the session that started it. */
  delegated?: boolean;
  branch?: string;
  commit?: string;
}

/** A prompt or an assistant's text. */
export interface RecordedTurn extends Occasion, Pick<Turn, "author" | "text"> {}

/** A finished tool call, at the time of its result. `recordedCall` in `hosts/payloads/` makes one. */
export interface RecordedCall extends Occasion, CallActions {}

export type Recorded = RecordedTurn | RecordedCall;

/** Consecutive sources of one session. */
interface Batch extends Pick<Occasion, "session_id" | "where" | "delegated"> {
  sources: ImportedSource[];
  characters: number;
}

/** The scope chosen for each session, so that all its files and batches agree. */
const homes = new WeakMap<ImportJob, Map<string, string>>();

/** A session goes where its replies already are: its folder may have moved since, or a scope was set by hand. */
async function place(job: ImportJob, batch: Batch): Promise<{ scopeId: string; held: Set<string> }> {
  if (job.scope !== undefined) return { scopeId: job.scope, held: new Set() };
  const chosen = homes.get(job) ?? new Map<string, string>();
  homes.set(job, chosen);
  const ids = batch.sources.map((source) => source.source_id);
  const held = await storedOfSession(job.ledger, batch.session_id, ids);
  const key = batch.delegated ? batch.session_id : `${batch.session_id}\n${batch.where.directory}`;
  // Actions may be all that is new of a session, and the file of a sub-agent all that has changed.
  const isSequel = batch.delegated || batch.sources.every((source) => source.action);
  const holder = held.find(({ source_ids }) => source_ids.length > 0) ?? (isSequel ? held[0] : undefined);
  const scopeId = chosen.get(key) ?? holder?.scope_id ?? (await scopeOf(job.ledger, batch.where));
  if (!batch.delegated) chosen.set(key, scopeId).set(batch.session_id, scopeId);
  return { scopeId, held: new Set(held.flatMap((row) => row.source_ids)) };
}

async function store(job: ImportJob, batch: Batch, host: string): Promise<void> {
  const { ledger, report } = job;
  const { session_id, where, delegated } = batch;
  const { scopeId, held } = await place(job, batch);
  // A host's plugin may have kept a sub-agent's result as a passive memory.
  const results = delegated ? await capturedOfSession(ledger, scopeId, session_id) : [];
  const sources = batch.sources.filter(
    ({ source_id, content }) => !held.has(source_id) && !results.some((result) => result.includes(content)),
  );
  report.skipped += batch.sources.length - sources.length;
  async function recordSession(write: ScopeWrite): Promise<void> {
    const { scope_id } = write.scope;
    if (scope_id.startsWith("local:")) report.folders.set(scope_id, where.directory);
    const times = sources.map((source) => source.occurred_at).sort();
    const span = { started_at: times[0] as string, ended_at: times.at(-1) as string };
    await noteSession(write, scope_id, { session_id, directory: where.directory, host, summary: null, ...span });
  }
  const added = await addSources(job, scopeId, sources, delegated ? {} : { alongside: recordSession });
  if (added === 0 || job.scope !== undefined) return;
  for (const visit of await repositoriesChanged(ledger, where.directory, sources))
    await noteVisit(ledger, { ...visit, scope_id: scopeId, session_id });
}

function sourcesFor(job: ImportJob, item: Recorded): ImportedSource[] {
  const { session_id, occurred_at, where } = item;
  const position = gitColumns(item);
  const kind = "actions" in item ? "actions" : item.author === "user" ? "prompts" : "replies";
  if (job.keeps?.(kind, where.directory, session_id) === false) {
    const rows = "actions" in item ? item.actions.length : 1;
    job.report.withheld += rows;
    job.report.skipped += rows;
    return [];
  }
  if ("actions" in item) {
    return actionSources(session_id, item).map((source) => ({ ...source, occurred_at, ...position }));
  }
  const turn = { session_id, occurred_at, author: item.author, text: item.text };
  const masked = maskedSoFar(session_id, secretsIn(item.text));
  return redactingNow(masked, () => sourcesOf(turn)).map((source) => ({
    ...source,
    ...position,
  }));
}

const begun = new WeakSet<ImportJob>();

/** Stores a stream of turns and calls, each session in its own scope. `host` is the name of the host that wrote them. */
export async function importTurns(
  items: AsyncIterable<Recorded> | Iterable<Recorded>,
  job: ImportJob,
  host: string,
): Promise<void> {
  if (!begun.has(job)) forgetMasked();
  begun.add(job);
  let batch: Batch | undefined;
  for await (const item of items) {
    const { session_id, where, delegated } = item;
    for (const source of sourcesFor(job, item)) {
      if (batch) {
        const isFull = batch.sources.length >= BATCH.rows || batch.characters >= BATCH.characters;
        if (isFull || batch.session_id !== session_id || batch.delegated !== delegated) {
          await store(job, batch, host);
          batch = undefined;
        }
      }
      batch ??= { session_id, where, delegated, sources: [], characters: 0 };
      batch.sources.push(source);
      batch.characters += source.content.length;
    }
  }
  if (batch) await store(job, batch, host);
}
