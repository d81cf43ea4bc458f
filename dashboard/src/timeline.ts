// A session's sources and what Cortex did in it, as one list in the order in which they happened.
import type { TurnActivity } from "../../src/model/activity.js";
import type { Source } from "../../src/model/source.js";

export type Entry = { time: string } & (
  | { source: Source }
  | { turn: TurnActivity }
  | { block: TurnActivity["blocked"][number] }
);

/** A turn has the time of its prompt, and follows it. Counting prompts would fail once one is repeated or purged. */
export function timelineOf(sources: readonly Source[], turns: readonly TurnActivity[]): Entry[] {
  const entries: Entry[] = sources.map((source) => ({ time: source.occurred_at, source }));
  for (const turn of turns) {
    // A block's reason counts among the turn's bytes, and is shown by itself.
    if (turn.given.length > 0 || (turn.bytes > 0 && turn.blocked.length === 0)) entries.push({ time: turn.time, turn });
    for (const block of turn.blocked) entries.push({ time: block.time, block });
  }
  return entries.sort((a, b) => Date.parse(a.time) - Date.parse(b.time));
}
