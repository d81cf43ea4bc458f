// What Copilot's hooks leave out and its session folder has. It writes `events.jsonl` some 100 ms late.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Session, Todo } from "../../pipeline/events.js";
import { ForeignDatabase } from "../../sqlite/foreign.js";
import { type Fields, fieldsOf, numberOf, statusOf, stringOf } from "../payloads/tool-input.js";
import { findInTranscript } from "../payloads/transcript-tail.js";

const CATCH_UP_MS = 2000;
const POLL_MS = 15;

const REPLY = '"type":"assistant.message"';

const timeOf = ({ timestamp }: Fields): number => Date.parse(String(timestamp));

export const hasReplied = (transcript: string): boolean =>
  findInTranscript(transcript, { marker: REPLY }, () => true) ?? false;

/** The reply of the turn that stopped at `time`. */
export async function replyAt(transcript: string, time: number): Promise<string | undefined> {
  const hasCaughtUp = (): boolean | undefined =>
    findInTranscript(transcript, { marker: '"timestamp":"' }, (entry) => timeOf(entry) >= time || undefined);
  const deadline = Date.now() + CATCH_UP_MS;
  while (!hasCaughtUp()) {
    // The last message so far would be an earlier one.
    if (Date.now() > deadline || !existsSync(transcript)) return undefined;
    await sleep(POLL_MS);
  }
  return findInTranscript(transcript, { marker: REPLY }, (entry) =>
    entry.agentId || timeOf(entry) > time ? undefined : stringOf(fieldsOf(entry.data).content),
  );
}

const COMPACTED = '"type":"session.compaction_complete"';

/** Whether a compaction that began at `time` has succeeded; `undefined` while it runs in the background. */
export const compactedSince = (transcript: string, time: number): boolean | undefined =>
  findInTranscript(transcript, { marker: COMPACTED }, (entry) =>
    entry.agentId || timeOf(entry) < time ? undefined : fieldsOf(entry.data).success === true,
  );

export function lastRequest(transcript: string, agent?: string): Pick<Session, "model" | "usage"> | undefined {
  return findInTranscript(transcript, { marker: '"type":"session.usage_record"', barrier: COMPACTED }, (entry) => {
    const { model, inputTokens, maxPromptTokens, interactionType } = fieldsOf(fieldsOf(entry.data).usage);
    if (entry.agentId !== agent || !/^conversation-(sub)?agent$/.test(String(interactionType))) return undefined;
    return { model: stringOf(model), usage: { tokens: numberOf(inputTokens), limit: numberOf(maxPromptTokens) } };
  });
}

/** The model keeps its todo list with SQL, in a database beside the transcript. */
export async function todosBeside(transcript: string): Promise<Todo[] | undefined> {
  const file = join(dirname(transcript), "session.db");
  if (!existsSync(file)) return undefined;
  const database = await ForeignDatabase.open(file);
  try {
    return [...database.rows("todos")].map(({ id, title, status }) => ({
      id: stringOf(id),
      text: stringOf(title) ?? "",
      status: status === "blocked" ? status : status === "done" ? "completed" : (statusOf(status) ?? "pending"),
    }));
  } finally {
    database.close();
  }
}
