import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join, win32 } from "node:path";
import { z } from "zod";
import { identifier, moment, optional, optionalText, readRow } from "../../importers/fields.js";
import type { Importer, ImportJob } from "../../importers/importer.js";
import { jsonLines } from "../../importers/lines.js";
import { blockTexts, entriesOf, typeOf, unknownType, withoutWrapped } from "../../importers/transcripts/entries.js";
import { importTurns, type Recorded, type RecordedTurn } from "../../importers/transcripts/turns.js";
import { attempt } from "../../system/errors.js";
import { isRecord } from "../../system/files.js";
import { fieldsOf, stringOf } from "../payloads/tool-input.js";
import { OpenCalls } from "./transcript-calls.js";

/** Types of line that hold nothing that anyone said. */
const BOOKKEEPING = new RegExp(
  `^(?:${[
    "summary|task-summary|system|attachment|progress|result|queue-operation|last-prompt|tools-used|cost-state",
    "custom-title|ai-title|tag|pr-link|mode|permission-mode|worktree-state|bridge-session|atis-latch",
    "content-replacement|attribution-snapshot|speculation-accept|api-request|call-started",
    "(?:file-history|agent|api-request|marble-origami)-.+",
  ].join("|")})$`,
);
/** Added to a prompt by the host or an editor. */
const ADDITIONS = ["system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "user-prompt-submit-hook"];
/** Written wholly by the host, though in the user's role. Older versions do not flag them. */
const HOST_WRITTEN =
  /^(?:<(?:local-command-\w+|bash-(?:input|stdout|stderr)|task-notification|teammate-message|session-start-hook)[ >]|\[Request interrupted by user|Caveat: The messages below were generated|This session is being continued from a previous conversation|Stop hook feedback:)/;

/** claude-mem has a second model watch each session, and Claude Code records that like any conversation. */
const OBSERVER = {
  folder: /[\\/]\.?claude-mem[\\/]observer-sessions(?:[\\/]|$)/,
  prompt: /^\s*(?:You are (?:a )?Claude-Mem\b|Hello memory agent, you are continuing|<observed_from_primary_session>)/,
};
/** Side chains that the host starts for itself: to warm its cache, to suggest the next prompt, or to summarise. */
const HOUSEKEEPING = { agent: /^a(?:prompt_suggestion|compact)-/, prompt: /^(?:Warmup$|\[SUGGESTION MODE)/ };

const flag = optional(z.boolean());
const lineSchema = z.object({
  type: z.enum(["user", "assistant"]),
  message: z.object({ content: blockTexts, model: optionalText }),
  sessionId: optional(identifier),
  /** These two name the session from which a fork copied the line. */
  requestSessionId: optional(identifier),
  forkedFrom: optional(z.object({ sessionId: identifier })),
  timestamp: moment,
  cwd: optionalText,
  gitBranch: optionalText.catch(undefined),
  isSidechain: flag,
  agentId: optionalText.catch(undefined),
  isMeta: flag,
  isCompactSummary: flag,
  isApiErrorMessage: flag,
});

type Fields = z.output<typeof lineSchema>;
type Line = Pick<Fields, "type" | "message"> & Partial<Fields>;

/**
 * Nine lines in ten only carry a tool's call or result onward in the same session. Such a line is read without the
 * schema, which would take longer than parsing it did. Undefined for any other line, or one with an unusual field.
 */
function toolLine(entry: Record<string, unknown>, previous: Line | undefined): Line | undefined {
  const { content } = fieldsOf(entry.message);
  const isToolsOnly = Array.isArray(content) && content.every((block) => /^(?:tool_|thinking)/.test(block?.type));
  const isSameSession = entry.sessionId === previous?.sessionId && !entry.requestSessionId && !entry.forkedFrom;
  const time = new Date(stringOf(entry.timestamp) ?? "").toJSON();
  if (!previous || !isToolsOnly || !isSameSession || !time || time !== entry.timestamp) return undefined;
  return {
    type: entry.type as Line["type"],
    message: { content: [], model: undefined },
    timestamp: time,
    cwd: stringOf(entry.cwd),
    gitBranch: stringOf(entry.gitBranch),
    isSidechain: entry.isSidechain === true,
    agentId: stringOf(entry.agentId),
    sessionId: previous.sessionId,
  };
}

/** A command is stored as tags, and a plugin is given it as it was typed. */
function asTyped(prompt: string): string {
  if (!/^<command-(?:name|message)>/.test(prompt)) return prompt;
  // The host's own commands, such as /clear, put their name first and are never sent as a prompt.
  if (prompt.startsWith("<command-name>")) return "";
  const name = /<command-name>([^<]*)</.exec(prompt)?.[1] ?? "";
  return `${name} ${/<command-args>(.*)<\/command-args>/s.exec(prompt)?.[1] ?? ""}`;
}

function textOf({ type, message, ...line }: Line): string {
  if (line.isMeta || line.isCompactSummary || line.isApiErrorMessage || message.model === "<synthetic>") return "";
  if (type === "assistant") return message.content.filter(Boolean).join("\n");
  // A side chain's prompt is the argument of a tool call.
  if (line.isSidechain) return "";
  const blocks = message.content.map((block) => withoutWrapped(block, ADDITIONS));
  return asTyped(blocks.filter((block) => block !== "" && !HOST_WRITTEN.test(block)).join("\n"));
}

/** Whether a conversation that begins with this line is a program's own, with no user in it. */
function isUnattended({ message, cwd = "", isSidechain, agentId = "" }: Line): boolean {
  const text = message.content.join("");
  if (isSidechain && (HOUSEKEEPING.agent.test(agentId) || HOUSEKEEPING.prompt.test(text))) return true;
  return OBSERVER.folder.test(cwd) || OBSERVER.prompt.test(text);
}

/** A prompt that was typed while the agent worked is stored as an attachment. */
function asMessage(entry: Record<string, unknown>): Record<string, unknown> {
  const {
    type,
    commandMode = "prompt",
    prompt,
    isMeta,
  } = isRecord(entry.attachment) ? entry.attachment : ({} as typeof entry);
  if (type !== "queued_command" || commandMode !== "prompt") return entry;
  return { ...entry, type: "user", isMeta, message: { content: prompt } };
}

/** The existing folder below `folder` whose path Claude Code would turn into `name`. */
function folderNamed(name: string, folder = "/"): string | undefined {
  if (name === "") return folder;
  // A file, or a folder that may not be listed, leads nowhere.
  for (const child of attempt(() => readdirSync(folder)) ?? []) {
    const part = `-${child.replace(/[^a-zA-Z0-9]/g, "-")}`;
    const found = `${name}-`.startsWith(`${part}-`) && folderNamed(name.slice(part.length), join(folder, child));
    if (found) return found;
  }
  return undefined;
}

/** For lines with a relative `cwd` or none. It is never relative to where the import runs. */
async function directoryOf(path: string): Promise<string> {
  const only = (line: Buffer): boolean => {
    const at = line.indexOf('cwd":');
    return at >= 0 && /^ ?"(?:[\\/]|\w:)/.test(line.toString("latin1", at + 5, at + 9));
  };
  for await (const { entry } of jsonLines(path, { only })) {
    if (typeof entry?.cwd === "string" && win32.isAbsolute(entry.cwd)) return entry.cwd;
  }
  const project = basename(dirname(path).replace(/[\\/][^\\/]+[\\/]subagents$/, ""));
  return (project && folderNamed(project)) || project;
}

async function* turnsOf(path: string, job: ImportJob): AsyncGenerator<Recorded> {
  const calls = new OpenCalls();
  let previous: Line | undefined;
  const unattended = new Map<string, boolean>();
  const directories = new Map<string, string>();
  let session = basename(path, ".jsonl");
  let time = statSync(path).mtime.toISOString();
  // Only the reply says whether a fork copied the prompt before it.
  let prompt: RecordedTurn | undefined;
  for await (const { entry: raw, place } of entriesOf(path, job)) {
    const entry = asMessage(raw);
    if (entry.type !== "user" && entry.type !== "assistant") {
      if (!BOOKKEEPING.test(typeOf(entry))) job.report.problem(place, unknownType(typeOf(entry)));
      continue;
    }
    const line: Line | undefined = toolLine(entry, previous) ?? readRow(lineSchema, entry, place, job.report);
    if (!line) continue;
    previous = line;
    session = line.sessionId ?? session;
    time = line.timestamp ?? time;
    const conversation = `${session} ${line.isSidechain ? `agent ${line.agentId}` : ""}`;
    // Older versions give a side chain no id. Its first line has no parent.
    if (!unattended.has(conversation) || (line.isSidechain && entry.parentUuid === null)) {
      unattended.set(conversation, isUnattended(line));
    }
    if (unattended.get(conversation)) continue;
    const { cwd = "", type: author } = line;
    const directory = directories.get(session) ?? (win32.isAbsolute(cwd) ? cwd : await directoryOf(path));
    directories.set(session, directory);

    const session_id = line.requestSessionId ?? line.forkedFrom?.sessionId ?? session;
    const text = textOf(line);
    const delegated = line.isSidechain === true;
    const occasion = { session_id, occurred_at: time, where: { directory }, delegated, branch: line.gitBranch };
    for (const call of calls.read(entry, occasion)) yield call;
    if (author === "user" && text === "") continue;
    if (prompt) yield line.requestSessionId ? { ...prompt, session_id } : prompt;
    const turn = { ...occasion, author, text };
    prompt = author === "user" ? turn : undefined;
    if (!prompt && text !== "") yield turn;
  }
  if (prompt) yield prompt;
}

const isMessage = ({ type, message }: Record<string, unknown>): boolean =>
  (type === "user" || type === "assistant") && isRecord(message);

export const claudeCodeImporter: Importer = {
  format: "claude-code",
  recognises: ({ entries }) =>
    // Other hosts have borrowed these types of line, but keep a message's text in `parts`.
    !entries.some(({ message }) => isRecord(message) && "parts" in message) &&
    entries.some(
      (entry) =>
        isMessage(entry) || (BOOKKEEPING.test(typeOf(entry)) && (entry.sessionId ?? entry.leafUuid ?? entry.messageId)),
    ),
  run: (path, job) => importTurns(turnsOf(path, job), job, "claude-code"),
};
