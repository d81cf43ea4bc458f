import { z } from "zod";
import { identifier, moment, optionalText, readRow } from "../../importers/fields.js";
import type { Importer, ImportJob } from "../../importers/importer.js";
import { entriesOf, typeOf, unknownType } from "../../importers/transcripts/entries.js";
import { importTurns, type Occasion, type Recorded } from "../../importers/transcripts/turns.js";
import { CONTINUATION_MARK } from "../../pipeline/session/prompt.js";
import { finishedCall } from "../gemini-family/recorded.js";
import { textsOf, typedIn } from "../gemini-family/text.js";
import { folderOf } from "../payloads/recorded-call.js";
import { type Fields, fieldsOf, listOf, stringOf } from "../payloads/tool-input.js";

const lineSchema = z.object({
  sessionId: identifier,
  timestamp: moment,
  cwd: optionalText,
  gitBranch: optionalText,
  message: z.object({ parts: z.array(z.unknown()) }),
});

/** The host also writes notifications, scheduled prompts and its goals' turns in the user's role, each with a subtype. */
function typedOf({ subtype = "mid_turn_user_message", systemPayload, isSidechain }: Fields, parts: unknown): string {
  if (isSidechain || subtype !== "mid_turn_user_message") return "";
  const [shown = "", sent] = [stringOf(fieldsOf(systemPayload).displayText), typedIn(parts)];
  // What was shown has a command as it was typed, but only a placeholder for a long paste.
  const text = shown.startsWith("/") ? shown : sent;
  return text.includes(CONTINUATION_MARK) ? "" : text;
}

async function* turnsOf(path: string, job: ImportJob): AsyncGenerator<Recorded> {
  const open = new Map<unknown, Fields>();
  let [directory, time] = ["", new Date().toISOString()];
  for await (const { entry, place } of entriesOf(path, job)) {
    const type = typeOf(entry);
    // A branch begins with a copy of the session that it left.
    if (type === "system" || entry.forkedFrom) continue;
    if (!/^(?:user|assistant|tool_result)$/.test(type)) {
      job.report.problem(place, unknownType(type));
      continue;
    }
    const line = readRow(lineSchema, entry, place, job.report);
    if (!line) continue;
    [directory, time] = [directory || (line.cwd ?? ""), line.timestamp ?? time];
    const occasion: Occasion = {
      session_id: line.sessionId,
      occurred_at: time,
      where: { directory },
      delegated: entry.isSidechain === true,
      branch: line.gitBranch,
    };
    const { parts } = line.message;
    const text = type === "user" ? typedOf(entry, parts) : type === "assistant" ? textsOf(parts).join("") : "";
    if (text.trim()) yield { ...occasion, author: type === "user" ? "user" : "assistant", text };

    const { executionStatus, status } = fieldsOf(entry.toolCallResult);
    for (const { functionCall, functionResponse } of listOf(parts)) {
      if (functionCall) open.set(fieldsOf(functionCall).id, unbridged(fieldsOf(functionCall)));
      const { id, response } = fieldsOf(functionResponse);
      const call = functionResponse ? open.get(id) : undefined;
      if (!call) continue;
      open.delete(id);
      if (executionStatus !== "not_started" && status !== "cancelled")
        yield* finishedCall(occasion, call, fieldsOf(response), undefined, folderOf(occasion, line.cwd));
    }
  }
}

/** A deferred tool is called through `tool_call`, and hooks see the call inside. */
function unbridged(call: Fields): Fields {
  const { name, arguments: args } = fieldsOf(call.args);
  return call.name === "tool_call" ? { id: call.id, name, args } : call;
}

export const qwenImporter: Importer = {
  format: "qwen",
  recognises: ({ entries }) =>
    entries.some(
      ({ sessionId, uuid, message, systemPayload }) =>
        sessionId && uuid && (systemPayload || Array.isArray(fieldsOf(message).parts)),
    ),
  run: (path, job) => importTurns(turnsOf(path, job), job, "qwen"),
};
