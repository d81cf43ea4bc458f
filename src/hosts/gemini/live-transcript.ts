// Gemini CLI's events carry no call id, sub-agent, token count or compaction. Its transcript has them, and is written
// before the hook runs.
import { closeSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Session } from "../../pipeline/events.js";
import { attempt } from "../../system/errors.js";
import type { Payload } from "../hook-protocol/payload.js";
import { type Fields, fieldsOf, listOf, numberOf, stringOf } from "../payloads/tool-input.js";
import { findInTranscript } from "../payloads/transcript-tail.js";

/** What the host has the model answer to the summary of a compaction. */
export const SUMMARY_RECEIPT = "Got it. Thanks for the additional context!";
const isFinished = ({ status }: Fields): boolean => /^(?:success|error|cancelled)$/.test(String(status));

/** The model's last message. The copies that a compaction makes have no `thoughts`. */
export const lastMessage = (transcript: string | undefined): Fields =>
  findInTranscript(transcript, { marker: '"thoughts":' }, (entry) => (entry.type === "gemini" ? entry : undefined)) ??
  {};

export const modelOf = ({ model, tokens }: Fields): Pick<Session, "model" | "usage"> => ({
  model: stringOf(model),
  usage: { tokens: numberOf(fieldsOf(tokens).total) },
});

export const openCalls = (message: Fields): Fields[] => listOf(message.toolCalls).filter((call) => !isFinished(call));

/** Only the newest sub-agents can still be at work. */
const MAX_SUBAGENTS = 16;

function subagentsOf({ transcript_path = "", session_id }: Payload): { subagent: string; message: Fields }[] {
  const folder = join(dirname(transcript_path), session_id);
  const changedAt = (name: string): number => attempt(() => statSync(join(folder, name)).mtimeMs) ?? 0;
  return (attempt(() => readdirSync(folder)) ?? [])
    .map((name) => ({ name, at: changedAt(name) }))
    .sort((a, b) => b.at - a.at)
    .slice(0, MAX_SUBAGENTS)
    .map(({ name }) => ({ subagent: name.replace(/\.jsonl$/, ""), message: lastMessage(join(folder, name)) }));
}

/** The call that a tool event is about, and the message and sub-agent that made it. `main` is the session's last message. */
export function locateCall(payload: Payload, main: Fields): { id?: string; subagent?: string; message: Fields } {
  const delegates = openCalls(main).some(({ name }) => name === "invoke_agent");
  const candidates = [{ message: main }, ...(delegates ? subagentsOf(payload) : [])].flatMap((agent) =>
    openCalls(agent.message)
      .filter(({ name }) => name === payload.tool_name)
      .map(({ id, args }) => ({ ...agent, id: stringOf(id), args })),
  );
  // The host or a hook may have changed the arguments since they were recorded.
  const [only] = candidates.length === 1 ? candidates : [];
  return candidates.find(({ args }) => isDeepStrictEqual(args, payload.tool_input)) ?? only ?? { message: main };
}

const COMPACTED = Buffer.from(`"type":"gemini","content":[{"text":${JSON.stringify(SUMMARY_RECEIPT)}}]`);
const CHUNK_BYTES = 256 * 1024;

export const sizeOf = (transcript = ""): number => attempt(() => statSync(transcript).size) ?? 0;

/** Whether a compaction was recorded between two sizes of the transcript. */
export function compactedBetween(transcript: string, from: number, to: number): boolean {
  const file = to > from ? attempt(() => openSync(transcript, "r")) : undefined;
  if (file === undefined) return false;
  try {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES + COMPACTED.length);
    for (let at = from; at < to; at += CHUNK_BYTES) {
      const length = readSync(file, chunk, 0, Math.min(chunk.length, to - at), at);
      if (chunk.subarray(0, length).includes(COMPACTED)) return true;
    }
    return false;
  } finally {
    closeSync(file);
  }
}
