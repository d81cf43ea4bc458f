import { statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { z } from "zod";
import { identifier, moment, optional, optionalText, readRow } from "../../importers/fields.js";
import type { Importer, ImportJob } from "../../importers/importer.js";
import { entriesOf, typeOf, unknownType } from "../../importers/transcripts/entries.js";
import { importTurns, type Occasion, type Recorded } from "../../importers/transcripts/turns.js";
import type { ToolResult } from "../../pipeline/events.js";
import { CONTINUATION_MARK } from "../../pipeline/session/prompt.js";
import { isRecord } from "../../system/files.js";
import { folderOf, positionAfter, recordedCall } from "../payloads/recorded-call.js";
import { type Fields, fieldsOf, stringOf } from "../payloads/tool-input.js";
import { actionOf, finishing, resultOf } from "./tools.js";

const contextSchema = z.object({ cwd: optionalText, branch: optionalText, headCommit: optionalText });
const startSchema = z.object({ sessionId: optional(identifier), context: optional(contextSchema) });
const messageSchema = z.object({
  content: z.string(),
  source: optionalText,
  isAutopilotContinuation: optional(z.boolean()),
});

const HOST_WRITTEN = /^<(?:system_notification|system_reminder|skill-context)[ >]/;
/** A skill, another agent or the host itself may write in the user's role. */
const OTHER_SOURCE = /^(?:skill|agent|system|schedule|autopilot|hook)/;

const isTyped = ({ content, source = "", isAutopilotContinuation }: z.output<typeof messageSchema>): boolean =>
  !isAutopilotContinuation &&
  !OTHER_SOURCE.test(source) &&
  !HOST_WRITTEN.test(content) &&
  !content.startsWith(CONTINUATION_MARK);

/** Finds the finished calls among a session's events. */
class Calls {
  private readonly started = new Map<unknown, Fields>();
  private readonly shells = new Map<string, Fields>();
  /** The tools whose call a hook was told of, and whose own record of the result is still to come. */
  private readonly reported: unknown[] = [];

  read(type: string, data: Fields, cwd: string): ToolResult | undefined {
    if (type === "tool.execution_start") this.started.set(data.toolCallId, data);
    // Where hooks ran, their input is read in place of the result: it has the time by which Cortex knows the call.
    if (type === "hook.start" && data.hookType === "postToolUse") {
      const { toolName, toolArgs, toolResult, timestamp } = fieldsOf(data.input);
      this.reported.push(toolName);
      return this.result(timestamp, toolName, toolArgs, fieldsOf(toolResult).textResultForLlm, cwd);
    }
    if (type !== "tool.execution_complete") return undefined;
    const call = this.started.get(data.toolCallId);
    this.started.delete(data.toolCallId);
    if (!call || data.success !== true) return undefined;
    const at = this.reported.indexOf(call.toolName);
    if (at >= 0) return void this.reported.splice(at, 1);
    return this.result(data.toolCallId, call.toolName, call.arguments, fieldsOf(data.result).content, cwd);
  }

  private result(id: unknown, tool: unknown, args: unknown, output: unknown, cwd: string): ToolResult {
    const text = stringOf(output) ?? "";
    const { name, input } = finishing({ name: String(tool), input: args }, text, this.shells);
    const call = { ...actionOf(name, input, cwd), id: String(id), name, args: fieldsOf(input) };
    return { call, ...resultOf(call, text) };
  }
}

async function* turnsOf(path: string, job: ImportJob): AsyncGenerator<Recorded> {
  const calls = new Calls();
  // Stands in for a damaged first line: the folder is named by the id.
  const name = basename(path) === "events.jsonl" ? basename(dirname(path)) : basename(path, ".jsonl");
  let now: Occasion = { session_id: name, where: { directory: "" }, occurred_at: statSync(path).mtime.toISOString() };
  let cwd: string | undefined;
  for await (const { entry, place } of entriesOf(path, job)) {
    const [type, data] = [typeOf(entry), fieldsOf(entry.data)];
    if (!isRecord(entry.data)) job.report.problem(place, unknownType(type));
    const delegated = Boolean(entry.agentId ?? data.parentToolCallId);
    now = { ...now, delegated, occurred_at: moment.safeParse(entry.timestamp).data ?? now.occurred_at };

    if (/^session\.(?:start|resume|context_changed)$/.test(type) && !delegated) {
      const start = readRow(startSchema, type.endsWith("changed") ? { context: data } : data, place, job.report);
      const { sessionId = now.session_id, context } = start ?? {};
      cwd = context?.cwd ?? cwd;
      const where = { directory: now.where.directory || (cwd ?? "") };
      now = { ...now, session_id: sessionId, where, branch: context?.branch, commit: context?.headCommit };
    }
    const finished = calls.read(type, data, folderOf(now, cwd));
    if (finished) {
      now = { ...now, ...positionAfter(finished, now) };
      yield* recordedCall(now, finished, folderOf(now, cwd));
    }

    if (type !== "assistant.message" && (type !== "user.message" || delegated)) continue;
    const author = type === "user.message" ? "user" : "assistant";
    const message = readRow(messageSchema, data, place, job.report);
    if (message?.content.trim() && (author === "assistant" || isTyped(message)))
      yield { ...now, author, text: message.content.trim() };
  }
}

export const copilotImporter: Importer = {
  format: "copilot",
  recognises: ({ entries }) =>
    entries.some(
      (entry) =>
        /^(?:session\.start|user\.message)$/.test(typeOf(entry)) && isRecord(entry.data) && "parentId" in entry,
    ),
  run: (path, job) => importTurns(turnsOf(path, job), job, "copilot"),
};
