// The one JSON document of `/api/export` and `/api/import`, which clients of the Go Cortex know.

import { projectName } from "../../importers/fields.js";
import { ImportReport } from "../../importers/importer.js";
import { importEnvelope } from "../../importers/memories/engram.js";
import { visitCurrentRows } from "../../memory/entries/export.js";
import { requireWritable } from "../../memory/entries/restore.js";
import type { Ledger } from "../../memory/ledger.js";
import { type Envelope, type EnvelopeImported, toObservation, withProject } from "../../model/wire.js";
import { CortexError } from "../../system/errors.js";
import { isRecord } from "../../system/files.js";

/** The reply is built in memory. Past this it is refused, since a shortened export would pass for a whole one. */
const MAX_BYTES = 128 * 1024 * 1024;

/** The current sessions, memories and prompts of one scope or of all that the caller may read. */
export async function exportEnvelope(ledger: Ledger, scopeId?: string, maxBytes = MAX_BYTES): Promise<Envelope> {
  const exported_at = new Date().toISOString();
  const envelope: Envelope = { version: "0.1.0", exported_at, sessions: [], observations: [], prompts: [] };
  let bytes = 0;
  function add<Row>(list: Row[], row: Row): void {
    bytes += Buffer.byteLength(JSON.stringify(row));
    if (bytes > maxBytes) {
      throw new CortexError("too_large", 'this is too much for one reply; name a scope_id, or use "cortex export"');
    }
    list.push(row);
  }
  await visitCurrentRows(ledger, scopeId, {
    session: (session) => add(envelope.sessions, withProject(session)),
    memory: (memory) => add(envelope.observations, toObservation(memory)),
    prompt: ({ scope_id: project, ...prompt }) => add(envelope.prompts, { ...prompt, project }),
  });
  return envelope;
}

function projectsIn(document: Record<string, unknown>): Set<string> {
  const rows = [document.sessions, document.observations, document.prompts].flat().filter(isRecord);
  return new Set(rows.flatMap((row) => projectName.safeParse(row.project).data ?? []));
}

/** Stores nothing unless the caller may write to every scope that the document names, or to `scope` if it is given. */
export async function takeEnvelope(
  ledger: Ledger,
  document: Record<string, unknown>,
  scope?: string,
): Promise<EnvelopeImported> {
  await requireWritable(ledger, scope === undefined ? projectsIn(document) : [scope]);
  const report = new ImportReport();
  const { sessions, observations, prompts } = await importEnvelope(document, { ledger, report, scope });
  const { skipped, problems } = report;
  return {
    sessions_imported: sessions,
    observations_imported: observations,
    prompts_imported: prompts,
    skipped,
    problems,
  };
}
