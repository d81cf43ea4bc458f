import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { identifier, jsonText, moment, optional, optionalText, readRow } from "../../importers/fields.js";
import type { Importer, ImportJob } from "../../importers/importer.js";
import { blockTexts, unknownType } from "../../importers/transcripts/entries.js";
import { importTurns, type Recorded, type RecordedTurn } from "../../importers/transcripts/turns.js";
import { sha256 } from "../../scope/id.js";
import type { ForeignDatabase } from "../../sqlite/foreign.js";
import { readUserFile } from "../../system/files.js";
import { type Fields, fieldsOf, listOf } from "../payloads/tool-input.js";
import { callOfPart } from "./transcript-calls.js";

/** Version 2's types of message that hold nothing that anyone said. */
const BOOKKEEPING = /^(?:idle|system|synthetic|compaction|shell|skill|\w+-switched)$/;

const sessionSchema = z.object({
  id: identifier,
  parent_id: optional(identifier),
  directory: z.string(),
  time_created: moment,
});
const infoSchema = jsonText(z.object({ role: z.enum(["user", "assistant"]), summary: z.unknown().optional() }));
const partSchema = jsonText(
  z.looseObject({
    type: z.string(),
    text: optionalText,
    synthetic: optional(z.boolean()),
    ignored: optional(z.boolean()),
    time: optional(z.object({ end: optional(z.number()) })),
  }),
);
const version2Schema = z.union([
  z.object({ text: blockTexts }).transform(({ text }) => text),
  z.object({ content: blockTexts }).transform(({ content }) => content),
]);
const anyJson = jsonText(z.unknown());

type Session = z.output<typeof sessionSchema>;
type Message = Pick<RecordedTurn, "author" | "text"> & {
  time: unknown /** Its parts of the type `tool`. */;
  tools: Fields[];
};
interface Stored {
  place: string;
  data: unknown;
}

/** Version 1 keeps a message's text in parts. They are joined as the plugin joins them. */
function* version1Message(
  info: Stored,
  time: unknown,
  parts: Iterable<Stored>,
  { report }: ImportJob,
): Generator<Message> {
  const { role, summary } = readRow(infoSchema, info.data, info.place, report) ?? {};
  if (!role || summary === true) return;
  const texts: string[] = [];
  const tools: Fields[] = [];
  for (const { data, place } of parts) {
    const part = readRow(partSchema, data, place, report);
    const isStreaming = role === "assistant" && part?.time && part.time.end === undefined;
    if (part?.type === "text" && part.text && !part.synthetic && !part.ignored && !isStreaming) texts.push(part.text);
    if (part?.type === "tool") tools.push(part);
  }
  yield { author: role, text: texts.join(role === "user" ? "\n" : "\n\n"), time, tools };
}

function* version1Messages(path: string, database: ForeignDatabase, id: string, job: ImportJob): Generator<Message> {
  function* parts(message_id: unknown): Generator<Stored> {
    for (const row of database.rows("part", { message_id }, ["id"]))
      yield { place: `${path}: part ${row.id}`, data: row.data };
  }
  for (const row of database.rows("message", { session_id: id }, ["time_created", "id"])) {
    yield* version1Message(
      { place: `${path}: message ${row.id}`, data: row.data },
      row.time_created,
      parts(row.id),
      job,
    );
  }
}

function* version2Messages(
  path: string,
  database: ForeignDatabase,
  id: string,
  { report }: ImportJob,
): Generator<Message> {
  const order = database.has("session_message", "seq") ? "seq" : "time_created";
  for (const { type, ...row } of database.rows("session_message", { session_id: id }, [order])) {
    const place = `${path}: session_message ${row.id}`;
    if (type === "user" || type === "assistant") {
      const data = anyJson.parse(row.data);
      const texts = readRow(version2Schema, data, place, report) ?? [];
      const tools = listOf(fieldsOf(data).content).filter((part) => part.type === "tool");
      yield { author: type, text: texts.filter(Boolean).join("\n"), time: row.time_created, tools };
    } else if (!BOOKKEEPING.test(String(type))) report.problem(place, unknownType(String(type)));
  }
}

/** `earlier` has what older sessions said, and when: a fork starts with a copy of that. */
function* sessionTurns(
  session: Session,
  root: string,
  messages: Iterable<Message>,
  earlier = new Set<string>(),
): Generator<Recorded> {
  const { directory, time_created: start = new Date().toISOString() } = session;
  const delegated = root !== session.id;
  for (const { author, text, time, tools } of messages) {
    if ((text === "" && tools.length === 0) || (delegated && author === "user")) continue;
    const occurred_at = moment.safeParse(time).data ?? start;
    const mark = sha256(occurred_at + text).slice(0, 16);
    if (occurred_at < start && earlier.has(mark)) continue;
    earlier.add(mark);
    const occasion = { session_id: root, occurred_at, where: { directory }, delegated };
    if (text !== "") yield { ...occasion, author, text };
    for (const part of tools) yield* callOfPart(part, occasion);
  }
}

/**
 * The sessions that are as the last import found them. When a fork has changed there are none, because its copied
 * messages are known only by comparing them with the older sessions.
 */
function unchangedSessions(
  path: string,
  database: ForeignDatabase,
  tables: [string, string],
  job: ImportJob,
): Set<unknown> {
  const unchanged = new Set<unknown>();
  let hasChangedFork = false;
  for (const { id, time_created } of database.rows(tables[0], {}, ["time_created"])) {
    let [count, updated, isFork] = [0, 0, false];
    for (const message of database.rows(tables[1], { session_id: id }, ["time_created"])) {
      count++;
      updated = Math.max(updated, Number(message.time_updated ?? message.time_created));
      isFork ||= Number(message.time_created) < Number(time_created);
    }
    if (job.hasPart?.(`${path} ${tables[0]} ${id}`, `${count} ${updated}`)) unchanged.add(id);
    else hasChangedFork ||= isFork;
  }
  return hasChangedFork ? new Set() : unchanged;
}

function* databaseTurns(path: string, database: ForeignDatabase, job: ImportJob): Generator<Recorded> {
  // A database that both versions have used has the tables of both.
  const tables = [
    ["session", "message", version1Messages],
    ["session_v2", "session_message", version2Messages],
  ] as const;
  const total = database.count("session") + database.count("session_v2");
  const [roots, earlier] = [new Map<string, string>(), new Set<string>()];
  let done = 0;
  for (const [table, messageTable, messagesOf] of tables) {
    const unchanged = unchangedSessions(path, database, [table, messageTable], job);
    for (const row of database.rows(table, {}, ["time_created"])) {
      job.progress?.(done++ / total);
      const session = readRow(sessionSchema, row, `${path}: ${table} ${row.id}`, job.report);
      if (!session) continue;
      const { id, parent_id } = session;
      const root = parent_id ? (roots.get(parent_id) ?? parent_id) : id;
      roots.set(id, root);
      if (!unchanged.has(row.id)) yield* sessionTurns(session, root, messagesOf(path, database, id, job), earlier);
    }
  }
}

export const openCodeImporter: Importer = {
  format: "opencode",
  recognises: ({ database }) =>
    Boolean(database?.has("part", "message_id", "data") || database?.has("session_message", "session_id", "data")),
  run: (path, job, { database }) => importTurns(databaseTurns(path, database as ForeignDatabase, job), job, "opencode"),
};

const fileName = z.string().regex(/^[\w-]+$/);
const timedSchema = jsonText(z.object({ id: fileName, time: z.object({ created: moment }) }));
const sessionFileSchema = jsonText(
  z.object({
    id: fileName,
    parentID: optional(identifier),
    directory: z.string(),
    time: z.object({ created: moment }),
  }),
);

function* filesIn(folder: string): Generator<Stored> {
  for (const name of existsSync(folder) ? readdirSync(folder).sort() : []) {
    if (name.endsWith(".json")) yield { place: join(folder, name), data: readUserFile(join(folder, name)) };
  }
}

function* fileMessages(storage: string, id: string, job: ImportJob): Generator<Message> {
  for (const info of filesIn(join(storage, "message", id))) {
    const message = readRow(timedSchema, info.data, info.place, job.report);
    if (message) yield* version1Message(info, message.time.created, filesIn(join(storage, "part", message.id)), job);
  }
}

/** Before it had a database, OpenCode kept a JSON file for each session, message and part. */
export const openCodeFilesImporter: Importer = {
  format: "opencode",
  recognises: ({ path }) => /\/session\/[^/]+\/ses_[^/]+\.json$/.test(path),
  async run(path, job) {
    const file = readRow(sessionFileSchema, readUserFile(path), path, job.report);
    if (!file) return;
    const session = { ...file, parent_id: file.parentID, time_created: file.time.created };
    const messages = fileMessages(join(path, "../../.."), file.id, job);
    await importTurns(sessionTurns(session, file.parentID ?? file.id, messages), job, "opencode");
  },
};
