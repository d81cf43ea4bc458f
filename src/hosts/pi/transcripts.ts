import { existsSync, statSync } from "node:fs";
import { basename } from "node:path";
import { z } from "zod";
import { identifier, moment, optionalText, readRow } from "../../importers/fields.js";
import type { Importer, ImportJob } from "../../importers/importer.js";
import { blockTexts, entriesOf, typeOf, unknownType } from "../../importers/transcripts/entries.js";
import { importTurns, type Occasion, type Recorded } from "../../importers/transcripts/turns.js";
import type { ToolCall } from "../../pipeline/events.js";
import { folderOf, positionAfter, recordedCall } from "../payloads/recorded-call.js";
import { fieldsOf, listOf } from "../payloads/tool-input.js";
import { callOf, resultOf } from "./tools.js";

const headerSchema = z.object({ id: identifier, timestamp: moment, cwd: optionalText, parentSession: optionalText });
const contentSchema = z.object({ content: blockTexts });

/** pi stores a `/skill:name` with the skill's text in its place. */
const SKILL = /^<skill name="([^"\n]+)" location="[^"\n]*">\n[\s\S]*?\n<\/skill>\s*/;

async function* turnsOf(path: string, job: ImportJob): AsyncGenerator<Recorded> {
  const calls = new Map<unknown, ToolCall>();
  // Stands in for a damaged first line: the file is named TIME_ID.
  const session_id = basename(path, ".jsonl").replace(/^[^_]*_/, "");
  let now: Occasion = { session_id, where: { directory: "" }, occurred_at: statSync(path).mtime.toISOString() };
  let forkedAt = "";
  for await (const { entry, place } of entriesOf(path, job)) {
    const type = typeOf(entry);
    if (!type) job.report.problem(place, unknownType(type));
    now = { ...now, occurred_at: moment.safeParse(entry.timestamp).data ?? now.occurred_at };
    const header = type === "session" ? readRow(headerSchema, entry, place, job.report) : undefined;
    if (header) now = { ...now, session_id: header.id, where: { directory: header.cwd ?? "" } };
    // A fork begins with a copy of its parent, which is read from the parent's own file.
    if (header?.parentSession && existsSync(header.parentSession)) forkedAt = header.timestamp ?? "";

    const message = fieldsOf(entry.message);
    const { role } = message;
    if (type !== "message" || now.occurred_at < forkedAt) continue;
    if (role !== "user" && role !== "assistant" && role !== "toolResult") continue;
    const blocks = readRow(contentSchema, message, place, job.report)?.content.filter(Boolean) ?? [];
    if (role === "toolResult") {
      const [call, output = ""] = [calls.get(message.toolCallId), blocks[0]];
      calls.delete(message.toolCallId);
      if (!call) continue;
      const result = resultOf(call, output, message.isError === true);
      // A command that a hook refused has failed too, but never ran.
      if (result.failed && result.exitCode === undefined && !/Command (?:timed out|aborted)/.test(output)) continue;
      now = { ...now, ...positionAfter(result, now) };
      yield* recordedCall(now, result);
      continue;
    }
    for (const { type: kind, id, name, arguments: args } of listOf(message.content)) {
      if (kind === "toolCall")
        calls.set(id, callOf({ id: String(id), name: String(name), args: fieldsOf(args) }, folderOf(now)));
    }
    const text = blocks.join("\n");
    const said = (role === "user" ? text.replace(SKILL, "/skill:$1 ") : text).trim();
    if (said) yield { ...now, author: role, text: said };
  }
}

export const piImporter: Importer = {
  format: "pi",
  recognises: ({ entries }) =>
    entries.some(
      (entry) =>
        (entry.type === "session" && typeof entry.cwd === "string" && typeof entry.id === "string") ||
        (entry.type === "message" && "parentId" in entry && "role" in fieldsOf(entry.message)),
    ),
  run: (path, job) => importTurns(turnsOf(path, job), job, "pi"),
};
