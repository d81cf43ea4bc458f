// What hooks refused, read from the traces. The activity log counts blocks too, but holds none of their text.
import { readTurns } from "../memory/activity.js";
import { loadBlockTraces } from "../memory/hook-data.js";
import type { Ledger } from "../memory/ledger.js";
import { scopeIdsFor } from "../memory/scopes.js";
import type { Block, TurnActivity } from "../model/activity.js";
import { subjectOfEvent } from "./event-subject.js";
import type { Trace } from "./trace.js";

function blockIn(json: string): Block[] {
  const { time, event, steps, applied }: Trace = JSON.parse(json);
  const step = steps.find(({ effects }) => effects.includes("block"));
  // At a model's error, a block only ends the retries.
  if (!step || !applied.includes("block") || event.type === "ModelError") return [];
  const { id: session_id, host } = event.session;
  const tool = "call" in event ? event.call.name : undefined;
  return [
    { time, session_id, host, hook: step.hook, tool, subject: subjectOfEvent(event) || undefined, reason: step.note },
  ];
}

/** Newest first. */
export async function readBlocks(ledger: Ledger, scopeId: string): Promise<Block[]> {
  const scope_ids = [scopeId, ...(await scopeIdsFor(ledger, scopeId))];
  return (await loadBlockTraces(ledger, { scope_ids })).flatMap(blockIn);
}

/** A session's turns. A block comes with its subject and reason for as long as its trace is kept. */
export async function readTurnsWithReasons(ledger: Ledger, sessionId: string): Promise<TurnActivity[]> {
  const turns = await readTurns(ledger, sessionId);
  const blocks = turns.flatMap(({ blocked }) => blocked);
  const traced = blocks.length > 0 ? (await loadBlockTraces(ledger, { session_id: sessionId })).flatMap(blockIn) : [];
  for (const block of blocks) {
    // Calls that were made at once can share a time, so each trace is used once.
    const index = traced.findLastIndex(({ time, hook }) => time === block.time && hook === block.hook);
    const [own] = index < 0 ? [] : traced.splice(index, 1);
    block.reason = own?.reason;
    block.subject = own?.subject;
  }
  return turns;
}
