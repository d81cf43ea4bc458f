import { z } from "zod";
import { validate } from "../system/validate.js";
import type { ImportJob } from "./importer.js";
import { importTables } from "./memories/engram.js";
import { documentTables } from "./memories/tables.js";
import type { Counts } from "./memories/writer.js";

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
