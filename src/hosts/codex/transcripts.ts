import { statSync } from "node:fs";
import { basename } from "node:path";
import { z } from "zod";
import { identifier, moment, optional, optionalText, readRow } from "../../importers/fields.js";
import type { Importer, ImportJob } from "../../importers/importer.js";
import { blockTexts, entriesOf, typeOf, unknownType } from "../../importers/transcripts/entries.js";
import { importTurns, type Occasion, type Recorded } from "../../importers/transcripts/turns.js";
import { isRecord } from "../../system/files.js";
import { folderOf, positionAfter, recordedCall } from "../payloads/recorded-call.js";
import { fieldsOf, stringOf } from "../payloads/tool-input.js";
import { typedPart } from "./prompt.js";
import { RolloutCalls } from "./transcript-calls.js";

type Entry = Record<string, unknown>;

const LINE_TYPE =
  /^(?:session_meta|response_item|event_msg|turn_context|compacted|world_state|token_usage\w*|inter_agent_communication\w*)$/;
/** The first versions wrote the model's items as lines of their own. */
const BARE_ITEM = /^(?:message|reasoning|\w+_call(?:_output)?)$/;
const ANNOUNCED = new Map<unknown, string>([
  ["user_message", "user"],
  ["agent_message", "assistant"],
]);
/** Threads that Codex starts for itself: to summarise, to keep its own memories, or to judge a request for approval. */
const HOUSEKEEPING = /^(?:compact|memory_consolidation)$/;

const headerSchema = z.object({
  id: identifier,
  session_id: optional(identifier),
  timestamp: moment,
  cwd: optionalText,
  git: optional(z.object({ repository_url: optionalText, branch: optionalText, commit_hash: optionalText })),
  source: z.unknown().optional(),
});
const startedBySchema = z.object({ subagent: z.object({ thread_spawn: z.object({ parent_thread_id: identifier }) }) });

const messageSchema = z.object({
  timestamp: moment,
  metadata: optional(z.object({ compaction_output: optional(z.boolean()) })),
  payload: z.object({
    role: z.string(),
    content: blockTexts,
    internal_chat_message_metadata_passthrough: optional(
      z.object({ content_item_kinds: optional(z.array(z.string())) }),
    ),
  }),
});

const isBareHeader = (entry: Entry): boolean =>
  !entry.type && "id" in entry && "timestamp" in entry && "instructions" in entry;

/** A line of any version as today's, with an event that announces a message as that message. */
function normalised(entry: Entry): { type: string; payload: Entry } {
  if (isBareHeader(entry)) return { type: "session_meta", payload: entry };
  if (entry.record_type === "state") return { type: "world_state", payload: {} };
  if (BARE_ITEM.test(typeOf(entry))) return { type: "response_item", payload: entry };
  const payload = isRecord(entry.payload) ? entry.payload : {};
  const role = entry.type === "event_msg" && ANNOUNCED.get(payload.type);
  if (!role) return { ...entry, type: typeOf(entry), payload };
  return { ...entry, type: "response_item", payload: { type: "message", role, content: payload.message } };
}

function textOf({ payload, metadata }: z.output<typeof messageSchema>): string {
  if (payload.role === "assistant") return metadata?.compaction_output ? "" : payload.content.join("");
  const kinds = payload.internal_chat_message_metadata_passthrough?.content_item_kinds ?? [];
  const isTyped = (block: string, index: number): boolean =>
    block !== "" && /^(?:user\.|unknown)/.test(kinds[index] ?? "unknown");
  return payload.content.filter(isTyped).map(typedPart).filter(Boolean).join("\n");
}

type Thread = Omit<Occasion, "occurred_at">;

function isHousekeeping(source: unknown): boolean {
  const { subagent, internal } = fieldsOf(source);
  return (
    internal !== undefined || HOUSEKEEPING.test(stringOf(subagent) ?? "") || fieldsOf(subagent).other === "guardian"
  );
}

function threadOf({ id, session_id, cwd = "", git, source }: z.output<typeof headerSchema>): Thread {
  const delegated = isRecord(source) && "subagent" in source;
  const parent = startedBySchema.safeParse(source).data?.subagent.thread_spawn.parent_thread_id;
  const where = { directory: cwd, remote: git?.repository_url };
  return {
    session_id: delegated ? (session_id ?? parent ?? id) : id,
    where,
    delegated,
    branch: git?.branch,
    commit: git?.commit_hash,
  };
}

async function* turnsOf(path: string, job: ImportJob): AsyncGenerator<Recorded> {
  const calls = new RolloutCalls();
  const name = basename(path).replace(/\.jsonl(?:\.zst)?$/, "");
  // Stands in for a damaged first line: the file's name ends in the id.
  let thread: Thread = { session_id: name.slice(-36), where: { directory: "" }, delegated: false };
  let time = statSync(path).mtime.toISOString();
  let [hasHeader, previous] = [false, ""];
  for await (const { entry, place } of entriesOf(path, job)) {
    const line = normalised(entry);
    const { type, payload } = line;
    if (!LINE_TYPE.test(type)) job.report.problem(place, unknownType(type));
    // A later header is that of the thread which this one was forked from.
    const header = type === "session_meta" && !hasHeader && readRow(headerSchema, payload, place, job.report);
    if (header && isHousekeeping(header.source)) return;
    if (header) [thread, time, hasHeader] = [threadOf(header), header.timestamp ?? time, true];
    if (type === "turn_context" && typeof payload.cwd === "string") thread.where.directory ||= payload.cwd;
    const finished = calls.read(type, payload, folderOf(thread));
    if (finished) {
      time = moment.safeParse(entry.timestamp).data ?? time;
      thread = { ...thread, ...positionAfter(finished, thread) };
      yield* recordedCall({ ...thread, occurred_at: time }, finished);
    }

    const message =
      type === "response_item" && payload.type === "message" && readRow(messageSchema, line, place, job.report);
    if (!message) continue;
    const { role: author, content } = message.payload;
    time = message.timestamp ?? time;
    thread.where.directory ||= /^<environment_context>\s*<cwd>([^<]+)/.exec(content[0] ?? "")?.[1] ?? "";
    if (author !== "assistant" && (author !== "user" || thread.delegated)) continue;
    const text = textOf(message).trim();
    // Older versions record each message twice: as an item and as an event.
    if (text === "" || author + text === previous) continue;
    previous = author + text;
    yield { ...thread, author, text, occurred_at: time };
  }
}

export const codexImporter: Importer = {
  format: "codex",
  recognises: ({ entries }) =>
    entries.some((entry) => isBareHeader(entry) || (LINE_TYPE.test(typeOf(entry)) && isRecord(entry.payload))),
  run: (path, job) => importTurns(turnsOf(path, job), job, "codex"),
};
