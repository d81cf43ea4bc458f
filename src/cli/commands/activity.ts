import { readActivity } from "../../memory/activity.js";
import { describeGiven } from "../../memory/given.js";
import type { Activity, Counts, TurnActivity } from "../../model/activity.js";
import { readTurnsWithReasons } from "../../pipeline/blocks.js";
import { CortexError } from "../../system/errors.js";
import { oneLine } from "../../text/clip.js";
import { type CommandGroup, table } from "../command.js";

const COLUMNS: [title: string, field: keyof Counts][] = [
  ["prompts", "prompts"],
  ["recalls", "recalls"],
  ["saves", "saves"],
  ["blocks", "blocks"],
  ["handoffs given", "handoffs"],
  ["written", "handoffs_written"],
  ["bytes", "bytes"],
];
const MAX_LISTED = 5;

function describeActivity({ scope_id, since, totals, days, memories, blockers, sessions }: Activity): string {
  const start = `${scope_id} since ${since.slice(0, 16).replace("T", " ")} UTC`;
  if (days.length === 0) return `Nothing was recorded in ${start}.`;
  const row = (name: string, counts: Counts): string[] => [name, ...COLUMNS.map(([, field]) => String(counts[field]))];
  const list = (title: string, rows: string[][]): string[] =>
    rows.length > 0
      ? [`${title}\n${table(rows.slice(0, MAX_LISTED).map(([first, ...rest]) => [`  ${first}`, ...rest]))}`]
      : [];
  return [
    `Activity in ${start}`,
    table([["", ...COLUMNS.map(([title]) => title)], ...days.map((each) => row(each.day, each)), row("total", totals)]),
    `Of the ${totals.bytes} bytes that hooks added for the model, ${totals.recall_bytes} were recalled text and handoffs.`,
    ...list(
      "Most often recalled:",
      memories.map(({ id, times, title }) => [`${times}×`, `#${id}`, oneLine(title, 80)]),
    ),
    ...list(
      "Blocked by:",
      blockers.map(({ hook, times }) => [`${times}×`, hook]),
    ),
    ...list(
      "Latest sessions (--session ID shows each turn):",
      sessions.map(({ session_id, host, bytes }) => [session_id, host, `${bytes} B`]),
    ),
  ].join("\n\n");
}

function describeTurn({ turn, time, bytes, given, blocked }: TurnActivity): string {
  return [
    `${turn === 0 ? "Start" : `Turn ${turn}`}, ${time.slice(0, 19).replace("T", " ")} UTC: ${bytes} B`,
    ...given.map((item) => `gave ${describeGiven(item)}`),
    ...blocked.map(
      ({ hook, tool = "the prompt", reason }) => `${hook} blocked ${tool}${reason ? `: ${oneLine(reason, 160)}` : ""}`,
    ),
  ].join("\n  ");
}

export const activityCommands: CommandGroup = (program) => {
  program
    .command("activity")
    .description("count what was recalled, saved, blocked and handed off, and the bytes that it cost")
    .option("--since <span>", "such as 12h, 30d or 2026-03-02", "7d")
    .option("--session <id>", "show what was given and blocked at each turn of this session")
    .examples("cortex activity", "cortex activity --since 30d")
    .run(async (cli, { since, session }: { since: string; session?: string }) => {
      const { ledger, scopeId } = await cli.scoped();
      if (session === undefined) {
        const activity = await readActivity(ledger, scopeId, since);
        return { json: activity, text: describeActivity(activity) };
      }
      const turns = await readTurnsWithReasons(ledger, session);
      if (turns.length === 0) throw new CortexError("not_found", `session ${session} has no recorded activity`);
      return { json: turns, text: turns.map(describeTurn).join("\n") };
    });
};
