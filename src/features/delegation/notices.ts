// What a parent hears of its background tasks.

import { whySilent } from "../../pipeline/arbiter/silence.js";
import { markSaid, receiptFor, saidOrWaiting } from "../../pipeline/context-injector.js";
import type { Effect, Receipt } from "../../pipeline/effects.js";
import type { HookEvent } from "../../pipeline/events.js";
import type { Hook, HookContext, Slot } from "../../pipeline/hook.js";
import { reportProgress } from "../../pipeline/session/progress.js";
import { clipBytes } from "../../text/clip.js";
import { frame } from "../../text/frame.js";
import { BACKGROUND_TOOL } from "./task-request.js";
import { isUnfinished, TASKS, type Task, taskOf, updateTasks } from "./tasks.js";

/** The calls whose tasks were named in a notice that reached this agent. */
const ANNOUNCED: Slot<string[]> = { name: "tasks.announced", initial: [] };
/** The reports of silence that reached this agent. */
const REPORTED: Slot<{ callId: string; at: number }[]> = { name: "tasks.reported", initial: [] };

type Notice = Effect<"inject"> & { receipt: Receipt };

const MAX_RESULTS_BYTES = 3000;
const REPORT_EVERY_MS = 5 * 60_000;

const backgroundTasksOf = ({ session }: HookEvent, { mainState }: HookContext): Task[] =>
  mainState.get(TASKS).filter(({ background, parent }) => background && parent === session.subagent);

const label = ({ subagent, description }: Task): string => `${subagent ?? "A task"} ${JSON.stringify(description)}`;

/** Gives an idle parent the notice as its next prompt, unless the arbiter would refuse that. */
function wake(notice: Notice | undefined, event: HookEvent, context: HookContext): Effect<"continue"> | undefined {
  if (!notice || whySilent(event, context, true)) return undefined;
  markSaid(context.state, notice.receipt);
  return { type: "continue", prompt: notice.text, news: true };
}

/** The ended tasks to announce. It is empty until all have ended or one has failed, to interrupt the parent only once. */
function ended(event: HookEvent, context: HookContext, announced: readonly string[]): Task[] {
  const tasks = backgroundTasksOf(event, context).filter(({ tool }) => tool === BACKGROUND_TOOL);
  const untold = tasks.filter((task) => !isUnfinished(task) && !task.told && !announced.includes(task.callId));
  const due = untold.some(({ status }) => status === "failed") || !tasks.some(isUnfinished);
  return due ? untold : [];
}

function announce(tasks: readonly Task[], { config }: HookContext): Notice | undefined {
  if (tasks.length === 0) return undefined;
  const share = Math.min(MAX_RESULTS_BYTES, config.injection.max_bytes / 4) / tasks.length;
  const results = tasks.map(
    (task) => `${label(task)} ${task.status}: ${clipBytes(task.result || "(no reply)", Math.floor(share))}`,
  );
  const text = `Background tasks have ended. background_output gives a whole result.\n${frame(results.join("\n"), "The start of each result")}`;
  const callIds = tasks.map(({ callId }) => callId);
  return { type: "inject", priority: "high", text, receipt: receiptFor(ANNOUNCED, callIds) };
}

const announceNow = (event: HookEvent, context: HookContext): Notice | undefined =>
  announce(ended(event, context, saidOrWaiting(context.state, ANNOUNCED)), context);

export const backgroundNotification: Hook = {
  name: "background-notification",
  tier: "continuation",
  summary:
    "Gives the parent one notice when all its background tasks have ended or one has failed, and wakes it if it is idle. A notice that the arbiter holds back joins the next prompt.",
  needs: ["Stop:continue"],
  standsDown: ({ native }) => native.taskNotices && "the host tells the parent itself",
  on: {
    Message: announceNow,
    PostToolUse(event, context) {
      const { call, failed } = event;
      const fetched =
        call.name === "background_output" && !failed ? taskOf(context.mainState, String(call.args.task_id)) : undefined;
      if (fetched && !isUnfinished(fetched)) updateTasks(context.mainState, [fetched], { told: true });
      return announceNow(event, context);
    },
    Stop(event, context) {
      // A notice that is still waiting would not wake the parent, so it is given here instead.
      const tasks = ended(event, context, context.state.get(ANNOUNCED));
      for (const { callId } of tasks) reportProgress(context, ["task", callId]);
      return wake(announce(tasks, context), event, context);
    },
  },
};

function silenceReport(event: HookEvent, context: HookContext): Notice | undefined {
  const now = Date.now();
  const recent = saidOrWaiting(context.state, REPORTED).filter(({ at }) => now - at < REPORT_EVERY_MS);
  const silent = backgroundTasksOf(event, context).filter(
    ({ status, activeAt = now, callId }) =>
      status === "running" &&
      now - activeAt >= context.config.babysitting.timeout_ms &&
      !recent.some((report) => report.callId === callId),
  );
  if (silent.length === 0) return undefined;
  const lines = silent.map(
    (task) =>
      `- ${label(task)} has been silent for ${Math.round((now - (task.activeAt ?? now)) / 1000)} s, ${task.doing ?? "since it started"}.`,
  );
  const text = `A background task may be stuck:\n${lines.join("\n")}\nIt was not cancelled. Look at its output, then wait, or cancel it and delegate again.`;
  const reports = silent.map(({ callId }) => ({ callId, at: now }));
  return { type: "inject", text, receipt: receiptFor(REPORTED, reports) };
}

export const unstableAgentBabysitter: Hook = {
  name: "unstable-agent-babysitter",
  tier: "continuation",
  profile: "strict",
  summary:
    "Tells the parent of a background task that has been silent for `babysitting.timeout_ms`, on any model, at most every 5 minutes. It never cancels one.",
  needs: ["PostToolUse", "Stop:continue"],
  limits: ({ caveats }) => caveats.idleParent,
  on: {
    Message: silenceReport,
    PostToolUse: silenceReport,
    Stop: (event, context) => wake(silenceReport(event, context), event, context),
  },
};
