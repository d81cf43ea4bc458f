// Engram and the Go Cortex, which grew out of it: the same three tables, each with additions of its own.

import { basename } from "node:path";
import { parse } from "jsonc-parser";
import { z } from "zod";
import { label } from "../../model/fields.js";
import { LINK_TYPES } from "../../model/link.js";
import type { ForeignDatabase } from "../../sqlite/foreign.js";
import { isRecord } from "../../system/files.js";
import { validate } from "../../system/validate.js";
import { identifier, jsonText, moment, optional, optionalText, projectName } from "../fields.js";
import type { Importer, ImportJob, Sample } from "../importer.js";
import { backupTables, databaseTables, documentTables, jsonFileTables, rowsOf, type Tables } from "./tables.js";
import { type Counts, type ForeignLink, MemoryWriter } from "./writer.js";

const number = optional(z.number());
const reference = optional(identifier);

const sessionSchema = z.object({
  id: identifier,
  project: projectName,
  directory: optional(label(4096)),
  host: optional(label()),
  started_at: moment,
  ended_at: moment,
  summary: optionalText,
});

const observationSchema = z
  .object({
    id: reference,
    sync_id: reference,
    superseded_by_sync_id: reference,
    session_id: reference,
    project: projectName,
    title: optionalText,
    content: optionalText,
    type: optionalText,
    scope: optionalText,
    personal: z.unknown().optional(),
    topic_key: optionalText,
    confidence: number,
    source: optionalText,
    tags: optional(jsonText(z.array(z.string()).nullable())),
    created_at: moment,
    updated_at: moment,
    deleted_at: moment,
  })
  .refine(({ title, content }) => title ?? content, "has neither a title nor content");

const promptSchema = z.object({ session_id: reference, project: projectName, content: z.string(), created_at: moment });

const edgeSchema = z.object({
  from_obs_id: identifier,
  to_obs_id: identifier,
  relation_type: z.enum(LINK_TYPES),
  weight: optional(z.number().min(0).max(10)),
  confidence: optional(z.number().min(0).max(1)),
  reasoning: optionalText,
  created_at: moment,
  invalid_at: moment,
});

const relationSchema = z.object({
  source_id: identifier,
  target_id: identifier,
  relation: z.string(),
  reason: optionalText,
  confidence: optional(z.number().min(0).max(1)),
  judgment_status: optionalText,
  created_at: moment,
});

/** Engram's other verdicts say that two observations have nothing to do with each other, or that nobody has judged. */
const RELATIONS: ReadonlyMap<string, ForeignLink["type"]> = new Map([
  ["supersedes", "supersedes"],
  ["conflicts_with", "contradicts"],
  ["related", "relates_to"],
  ["compatible", "relates_to"],
  ["scoped", "relates_to"],
]);

async function importTables(tables: Tables, job: ImportJob): Promise<Counts> {
  const { report } = job;
  const writer = new MemoryWriter(job);
  for await (const session of rowsOf(tables, ["sessions"], sessionSchema, report)) await writer.session(session);

  const corrections: ForeignLink[] = [];
  for await (const row of rowsOf(tables, ["observations"], observationSchema, report)) {
    const { id: key, sync_id: alias, superseded_by_sync_id: successor, scope = "project", source: origin } = row;
    if (row.deleted_at) writer.skip();
    else
      await writer.memory({
        ...row,
        key,
        alias,
        origin,
        // Nobody is there to ask, so a row that is not clearly shared stays on this machine.
        personal: scope.toLowerCase() !== "project" || Boolean(row.personal),
        tags: row.tags ?? [],
      });
    if (successor && alias) corrections.push({ from: successor, to: alias, type: "supersedes" });
  }
  for await (const prompt of rowsOf(tables, ["user_prompts", "prompts"], promptSchema, report))
    await writer.prompt(prompt);

  for await (const edge of rowsOf(tables, ["edges"], edgeSchema, report)) {
    if (edge.invalid_at) writer.skip();
    else await writer.link({ ...edge, from: edge.from_obs_id, to: edge.to_obs_id, type: edge.relation_type });
  }
  for await (const row of rowsOf(tables, ["memory_relations", "relations"], relationSchema, report)) {
    const type = (row.judgment_status ?? "judged") === "judged" ? RELATIONS.get(row.relation) : undefined;
    if (type) await writer.link({ ...row, from: row.source_id, to: row.target_id, type, reasoning: row.reason });
    else writer.skip();
  }
  for (const link of corrections) await writer.link(link);
  return writer.finish();
}

const rows = z.array(z.unknown()).nullish();
const envelopeSchema = z
  .looseObject({ sessions: rows, observations: rows, prompts: rows })
  .refine(
    (document) => ["version", "sessions", "observations", "prompts"].some((key) => key in document),
    "this is not an export: it has no sessions, observations or prompts",
  );

/** Imports a parsed export of Engram, the Go Cortex or `/api/export`. Bad rows are reported, and the rest is stored. */
export async function importEnvelope(document: unknown, job: ImportJob): Promise<Counts> {
  return importTables(documentTables(validate(envelopeSchema, document)), job);
}

/** The first row decides, since a transcript or an export that was made a list has rows with such keys further down. */
function isList({ head }: Sample): boolean {
  if (!/^\s*\[\s*\{/.test(head)) return /^\s*\[\s*\]\s*$/.test(head);
  // This parser gives what it has read of a text that is cut short.
  const [row]: unknown[] = parse(head);
  const has = (...keys: string[]): boolean => isRecord(row) && keys.some((key) => key in row);
  return has("title", "content") && has("project", "session_id");
}

const isEnvelope = ({ head }: Sample): boolean =>
  /^\s*\{/.test(head) && /"(?:sessions|observations|prompts)"\s*:\s*(?:\[|null)/.test(head);
const isBackup = ({ path, head }: Sample): boolean =>
  /"format"\s*:\s*"cortex-backup"/.test(head) && (basename(path) === "manifest.json" || /\.t?gz$/.test(path));

async function run(path: string, job: ImportJob, sample: Sample): Promise<void> {
  const fileTables = (): Tables =>
    isBackup(sample) ? backupTables(path, job.report) : jsonFileTables(path, isList(sample), job.report);
  await importTables(sample.database ? databaseTables(path, sample.database, job) : fileTables(), job);
}

const hasObservations = (database: ForeignDatabase, ...columns: string[]): boolean =>
  database.has("observations", "session_id", "title", "content", ...columns);

export const goCortexImporter: Importer = {
  format: "go-cortex",
  recognises: (sample) =>
    sample.database
      ? hasObservations(sample.database, "confidence", "source")
      : isBackup(sample) ||
        isList(sample) ||
        (isEnvelope(sample) && /"(?:started_at|created_at)"\s*:\s*"[\d-]+T/.test(sample.head)),
  run,
};

export const engramImporter: Importer = {
  format: "engram",
  recognises: (sample) => (sample.database ? hasObservations(sample.database) : isEnvelope(sample)),
  run,
};
