// A session's sources and what Cortex did in it, as one list in the order in which they happened.
import type { TurnActivity } from "../../src/model/activity.js";
import type { Source } from "../../src/model/source.js";

export type Entry = { time: string } & (
  | { source: Source }
  | { turn: TurnActivity }
  | { block: TurnActivity["blocked"][number] }
);

const byTime = (a: { time: string }, b: { time: string }): number => Date.parse(a.time) - Date.parse(b.time);

/**
 * A turn follows its prompt, which a plugin or an early hook may have stored a moment before or after the turn began.
 * So the two are matched by nearness in time. Counting prompts would fail once one is repeated or purged.
 */
function timesOf(sources: readonly Source[], turns: readonly TurnActivity[]): Map<TurnActivity | undefined, string> {
  const marks: { time: string; turn?: TurnActivity }[] = [
    ...sources.filter(({ author }) => author === "user").map(({ occurred_at }) => ({ time: occurred_at })),
    ...turns.filter(({ turn }) => turn > 0).map((turn) => ({ time: turn.time, turn })),
  ].sort(byTime);
  /** From the mark at `index` to the next, if one is a prompt and the other a turn. */
  function gapAt(index: number): number {
    const [first, second] = [marks[index], marks[index + 1]];
    return first && second && !first.turn !== !second.turn ? byTime(second, first) : Number.POSITIVE_INFINITY;
  }
  const isEarly = (index: number): boolean => gapAt(index) < Math.min(gapAt(index - 1), gapAt(index + 1));
  return new Map(marks.map(({ turn, time }, index) => [turn, (isEarly(index) && marks[index + 1]?.time) || time]));
}

export function timelineOf(sources: readonly Source[], turns: readonly TurnActivity[]): Entry[] {
  const entries: Entry[] = sources.map((source) => ({ time: source.occurred_at, source }));
  const times = timesOf(sources, turns);
  for (const turn of turns) {
    // A block's reason counts among the turn's bytes, and is shown by itself.
    if (turn.given.length > 0 || (turn.bytes > 0 && turn.blocked.length === 0))
      entries.push({ time: times.get(turn) ?? turn.time, turn });
    for (const block of turn.blocked) entries.push({ time: block.time, block });
  }
  return entries.sort(byTime);
}
