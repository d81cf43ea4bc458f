import { statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { textOrEmpty } from "../../config/host-settings.js";
import { moment } from "../../importers/fields.js";
import type { Importer, ImportJob } from "../../importers/importer.js";
import { entriesOf, typeOf, unknownType } from "../../importers/transcripts/entries.js";
import { importTurns, type Occasion, type Recorded } from "../../importers/transcripts/turns.js";
import { CONTINUATION_MARK } from "../../pipeline/session/prompt.js";
import { parseJsonc, readUserFile } from "../../system/files.js";
import { finishedCall } from "../gemini-family/recorded.js";
import { textsOf, typedIn } from "../gemini-family/text.js";
import { type Fields, fieldsOf, listOf } from "../payloads/tool-input.js";
import { SUMMARY_RECEIPT } from "./live-transcript.js";

const HOST_WRITTEN =
  /^(?:Here is (?:the|a summary of changes in the) user's editor context|Please continue\.$|System: |I ran the following shell command:|Okay, just setting up the context)/;
const NOT_SAID = /^(?:info|warning|error)$/;

/** Older versions write a session as one JSON document, with the header's fields and `messages`. */
async function* recordsOf(path: string, job: ImportJob): AsyncGenerator<{ entry: Fields; place: string }> {
  const whole = path.endsWith(".json") && fieldsOf(parseJsonc(readUserFile(path) ?? "", path));
  for await (const { entry, place } of whole ? [{ entry: whole, place: path }] : entriesOf(path, job)) {
    yield { entry, place };
    for (const message of listOf(entry.messages ?? fieldsOf(entry.$set).messages)) yield { entry: message, place };
  }
}

/** The header has only a hash of the project's path. The path stands in a file beside the folder of chats. */
function projectOf(path: string): string {
  const above = [dirname(dirname(path)), dirname(dirname(dirname(path)))];
  return above.map((folder) => textOrEmpty(join(folder, ".project_root")).trim()).find(Boolean) ?? "";
}

function* callsOf({ toolCalls }: Fields, occasion: Occasion, seen: Set<unknown>): Generator<Recorded> {
  for (const call of listOf(toolCalls)) {
    // A call that was refused or cancelled did nothing. A command that fails counts as a success here.
    if (call.status !== "success" || seen.has(call.id)) continue;
    seen.add(call.id);
    const response = fieldsOf(fieldsOf(listOf(call.result)[0]?.functionResponse).response);
    const occurred_at = moment.safeParse(call.timestamp).data ?? occasion.occurred_at;
    yield* finishedCall({ ...occasion, occurred_at }, call, response, call.resultDisplay);
  }
}

async function* turnsOf(path: string, job: ImportJob): AsyncGenerator<Recorded> {
  const where = { directory: projectOf(path) };
  let occasion: Occasion = { session_id: basename(path), where, occurred_at: statSync(path).mtime.toISOString() };
  // A message is written again each time that one of its calls moves on.
  const seen = new Set<unknown>();
  // Held back for one message, which shows whether it was the summary of a compaction.
  let prompt: Recorded | undefined;
  let inCopies = false;
  for await (const { entry, place } of recordsOf(path, job)) {
    const type = typeOf(entry);
    if (typeof entry.sessionId === "string") {
      const delegated = entry.kind === "subagent";
      occasion = { ...occasion, delegated, session_id: delegated ? basename(dirname(path)) : entry.sessionId };
      continue;
    }
    if (entry.$patch) inCopies = false;
    if (Object.keys(entry).some((key) => key.startsWith("$")) || NOT_SAID.test(type)) continue;
    if (type !== "user" && type !== "gemini") {
      job.report.problem(place, unknownType(type));
      continue;
    }
    const whole = textsOf(entry.content).join("");
    occasion = { ...occasion, occurred_at: moment.safeParse(entry.timestamp).data ?? occasion.occurred_at };
    // After the summary, the messages that a compaction keeps are written once more, under new ids.
    if (type === "gemini" && whole === SUMMARY_RECEIPT) [prompt, inCopies] = [undefined, true];
    else if (type === "gemini" && typeof entry.content === "string") inCopies = false;
    if (prompt) yield prompt;
    prompt = undefined;
    if (inCopies) continue;

    if (type === "gemini") {
      if (whole.trim() && !seen.has(entry.id)) {
        seen.add(entry.id);
        yield { ...occasion, author: "assistant", text: whole };
      }
      yield* callsOf(entry, occasion, seen);
    } else if (!seen.has(entry.id) && !occasion.delegated) {
      seen.add(entry.id);
      where.directory ||= /^<session_context>.*?\*\*Workspace Directories:\*\*\n {2}- ([^\n]+)/s.exec(whole)?.[1] ?? "";
      const text = typedIn(entry.displayContent ?? entry.content);
      if (text && !HOST_WRITTEN.test(text) && !text.includes(CONTINUATION_MARK))
        prompt = { ...occasion, author: "user", text };
    }
  }
  if (prompt) yield prompt;
}

export const geminiImporter: Importer = {
  format: "gemini",
  recognises: ({ head }) => /^\s*\{\s*"sessionId":\s*"[^"]+",\s*"projectHash":/.test(head),
  run: (path, job) => importTurns(turnsOf(path, job), job, "gemini"),
};
