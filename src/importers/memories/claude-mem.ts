import { z } from "zod";
import { identifier, jsonText, moment, optional, optionalText, projectName } from "../fields.js";
import type { Importer, ImportJob } from "../importer.js";
import { databaseTables, jsonFileTables, rowsOf, type Tables } from "./tables.js";
import { type ForeignPrompt, MemoryWriter } from "./writer.js";

const reference = optional(identifier);
const list = optional(jsonText(z.array(z.string()).nullable())).transform((items) => items ?? []);
/** Some versions store a summary's files as plain text. */
const files = list.or(z.string().transform((text) => [text]));

// A session has two ids, the host's and the observer's. Before schema version 17 they had the second names below.
const rowFields = {
  id: reference,
  content_session_id: reference,
  claude_session_id: reference,
  memory_session_id: reference,
  sdk_session_id: reference,
  project: projectName,
  merged_into_project: projectName,
  created_at: moment,
  created_at_epoch: moment,
};
type Row = z.output<z.ZodObject<typeof rowFields>>;
const hostId = (row: Row): string | undefined => row.content_session_id ?? row.claude_session_id;
const observerId = (row: Row): string | undefined => row.memory_session_id ?? row.sdk_session_id;

const sessionSchema = z.object({ ...rowFields, user_prompt: optionalText, started_at: moment, completed_at: moment });
const promptSchema = z.object({ ...rowFields, session_db_id: reference, prompt_text: z.string() });
const observationSchema = z.object({
  ...rowFields,
  type: optionalText,
  title: optionalText,
  subtitle: optionalText,
  narrative: optionalText,
  text: optionalText,
  facts: list,
  concepts: list,
  files_read: files,
  files_modified: files,
});
const summarySchema = z.object({
  ...rowFields,
  request: optionalText,
  investigated: optionalText,
  learned: optionalText,
  completed: optionalText,
  next_steps: optionalText,
  notes: optionalText,
  files_read: files,
  files_edited: files,
});

const paragraphs = (...texts: (string | undefined)[]): string => texts.filter(Boolean).join("\n\n");
const labelled = (sections: Record<string, string | undefined>): string =>
  paragraphs(...Object.entries(sections).map(([name, text]) => text && `${name}: ${text}`));

/** A project has the name of its folder, and a worktree is `parent/worktree`. */
const parentOf = (project: string): string | undefined => /^([^/]+)\/[^/]+$/.exec(project)?.[1];

async function importTables(tables: Tables, job: ImportJob): Promise<void> {
  const { report } = job;
  const writer = new MemoryWriter(job, parentOf);
  type Origin = { id?: string; project?: string };
  const [byRow, byObserver] = [new Map<string | undefined, Origin>(), new Map<string | undefined, Origin>()];
  const common = (row: Row, session = byObserver.get(observerId(row))) => ({
    session_id: session?.id ?? hostId(row) ?? observerId(row),
    project: row.merged_into_project ?? row.project ?? session?.project,
    created_at: row.created_at ?? row.created_at_epoch,
  });

  const firstPrompts = new Map<string | undefined, ForeignPrompt>();
  for await (const row of rowsOf(tables, ["sdk_sessions", "sessions"], sessionSchema, report)) {
    const [id, observer] = [hostId(row), observerId(row)];
    // Early databases also have a table `sessions`, of another shape.
    if (!id) continue;
    const { project, started_at, completed_at: ended_at, user_prompt: content } = row;
    if (row.id) byRow.set(row.id, { id, project });
    if (observer) byObserver.set(observer, { id, project });
    if (content) firstPrompts.set(id, { session_id: id, project, content, created_at: started_at });
    await writer.session({ id, project, started_at, ended_at });
  }

  for await (const row of rowsOf(tables, ["observations"], observationSchema, report)) {
    const { title, type, concepts: tags } = row;
    const content = paragraphs(
      row.subtitle,
      row.narrative ?? row.text,
      row.facts.map((fact) => `- ${fact}`).join("\n"),
      labelled({ "Files read": row.files_read.join(", "), "Files changed": row.files_modified.join(", ") }),
    );
    await writer.memory({
      ...common(row),
      key: row.id,
      title,
      content,
      type,
      tags,
      personal: type === "sensitive",
    });
  }

  for await (const row of rowsOf(tables, ["session_summaries", "summaries"], summarySchema, report)) {
    const content = labelled({
      Investigated: row.investigated,
      Learned: row.learned,
      Completed: row.completed,
      "Next steps": row.next_steps,
      Notes: row.notes,
      "Files read": row.files_read.join(", "),
      "Files changed": row.files_edited.join(", "),
    });
    const key = row.id && `summary ${row.id}`;
    await writer.memory({
      ...common(row),
      key,
      title: row.request,
      content,
      type: "session_summary",
    });
  }

  for await (const row of rowsOf(tables, ["user_prompts", "prompts"], promptSchema, report)) {
    const prompt = { ...common(row, byRow.get(row.session_db_id)), content: row.prompt_text };
    if (firstPrompts.get(prompt.session_id)?.content === prompt.content) firstPrompts.delete(prompt.session_id);
    await writer.prompt(prompt);
  }
  for (const prompt of firstPrompts.values()) await writer.prompt(prompt);
  await writer.finish();
}

export const claudeMemImporter: Importer = {
  format: "claude-mem",
  recognises: ({ database, head }) =>
    database
      ? database.has("sdk_sessions")
      : /^\s*\{/.test(head) &&
        /"observations"\s*:/.test(head) &&
        /"(?:exportedAt|(?:memory|sdk)_session_id)"\s*:/.test(head),
  run: (path, job, { database }) =>
    importTables(database ? databaseTables(path, database, job) : jsonFileTables(path, false, job.report), job),
};
