// When the arbiter sends nothing, and the state from which that is decided.

import type { HookEvent } from "../events.js";
import type { HookContext, Slot } from "../hook.js";
import { PROGRESS } from "../session/progress.js";
import { type Wish, whyWaiting } from "./words.js";

export const MAX_IDLE_NUDGES = 3;

export type Silence =
  "stopped" | "aborted" | "blocked" | "question" | "failed" | "stalled" | "turns" | "time" | "tokens";

/** What was spent since the user's last prompt, by the conversation and all its sub-agents. In `mainState`. */
export interface Run {
  /** Counts the user's prompts. */
  id: number;
  turns: number;
  tokens: number;
  firstNudgeAt?: number;
  aborted?: boolean;
  /** What the prompt said about going on. */
  wish?: Wish;
  /** This prompt or an earlier one said to stop, and none since has said to go on. */
  paused?: boolean;
}

/** A nudge is a prompt with which Cortex asks for another turn. These are one agent's, since the user's last prompt. */
export interface Nudges {
  run: number;
  /** How many nudges in a row brought no progress. */
  idle: number;
  /** The session's count of progress when the latest nudge was sent. */
  progress: number;
  /** Lasts until the user's next prompt. */
  halted?: Silence;
  /** The last request to the model failed for good, and nothing has happened since. */
  failed?: boolean;
  /** A digest of the working tree before this turn's first shell command. */
  worktree?: string;
  /** Digests of the shell commands that were run. */
  commands?: string[];
  /** Since the latest nudge: a command was run for the first time; one that had been run failed or wrote its log again. */
  tried?: boolean;
  reran?: boolean;
}

export const RUN: Slot<Run> = { name: "continuation.run", initial: { id: 0, turns: 0, tokens: 0 } };
const NUDGES: Slot<Nudges> = { name: "continuation.nudges", initial: { run: 0, idle: 0, progress: 0 } };
/** The switch that `/stop-continuation` sets. In `mainState`. */
export const STOPPED: Slot<boolean> = { name: "continuation.stopped", initial: false };

type States = Pick<HookContext, "state" | "mainState">;

export function nudgesOf({ state, mainState }: States): Nudges {
  const run = mainState.get(RUN).id;
  const nudges = state.get(NUDGES);
  if (nudges.run !== run) return { ...NUDGES.initial, run };
  return state.get(PROGRESS).count > nudges.progress ? { ...nudges, idle: 0 } : nudges;
}

export function updateNudges(context: States, change: Partial<Nudges>): void {
  context.state.set(NUDGES, { ...nudgesOf(context), ...change });
}

/** Why the arbiter would refuse a `continue` at this event, or `undefined` when it would send it. */
export function whySilent(
  event: HookEvent,
  context: States & Pick<HookContext, "config">,
  news = false,
): Silence | undefined {
  const run = context.mainState.get(RUN);
  const nudges = nudgesOf(context);
  const { max_turns, max_minutes, max_tokens } = context.config.continuation;
  if (context.mainState.get(STOPPED)) return "stopped";
  if (run.aborted || (event.type === "Stop" && event.aborted)) return "aborted";
  if (nudges.halted) return nudges.halted;
  if (event.type === "Stop") {
    // The turn ended because the model failed. Asking it again would only spend quota.
    if (nudges.failed) return "failed";
    const waiting = run.wish === "stop" ? "stopped" : whyWaiting(event.reply, news);
    if (waiting) return waiting;
  }
  if (run.turns >= max_turns) return "turns";
  if (run.tokens >= max_tokens) return "tokens";
  if (run.firstNudgeAt !== undefined && Date.now() - run.firstNudgeAt >= max_minutes * 60_000) return "time";
  return nudges.idle >= MAX_IDLE_NUDGES ? "stalled" : undefined;
}
