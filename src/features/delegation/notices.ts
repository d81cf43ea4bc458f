// What a parent hears of its background tasks.

import { whySilent } from "../../pipeline/arbiter/silence.js";
import type { Effect } from "../../pipeline/effects.js";
import type { HookEvent } from "../../pipeline/events.js";
import type { Hook, HookContext } from "../../pipeline/hook.js";
import { reportProgress } from "../../pipeline/session/progress.js";
import { clipBytes } from "../../text/clip.js";
import { frame } from "../../text/frame.js";
import { BACKGROUND_TOOL } from "./task-request.js";
import { isUnfinished, TASKS, type Task, taskOf, updateTasks } from "./tasks.js";

const MAX_RESULTS_BYTES = 3000;
const REPORT_EVERY_MS = 5 * 60_000;

const backgroundTasksOf = ({ session }: HookEvent, { mainState }: HookContext): Task[] =>
  mainState.get(TASKS).filter(({ background, parent }) => background && parent === session.subagent);

const label = ({ subagent, description }: Task): string => `${subagent ?? "A task"} ${JSON.stringify(description)}`;

/** The ended tasks to announce. It is empty until all have ended or one has failed, to interrupt the parent only once. */
function ended(event: HookEvent, context: HookContext): Task[] {
  const tasks = backgroundTasksOf(event, context).filter(({ tool }) => tool === BACKGROUND_TOOL);
  const untold = tasks.filter((task) => !isUnfinished(task) && !task.told);
  const due = untold.some(({ status }) => status === "failed") || !tasks.some(isUnfinished);
  return due ? untold : [];
}

function announce(tasks: readonly Task[], { mainState, config }: HookContext): string {
  updateTasks(mainState, tasks, { told: true });
  const share = Math.min(MAX_RESULTS_BYTES, config.injection.max_bytes / 4) / tasks.length;
  const results = tasks.map(
    (task) => `${label(task)} ${task.status}: ${clipBytes(task.result || "(no reply)", Math.floor(share))}`,
  );
  return `Background tasks have ended. background_output gives a whole result.\n${frame(results.join("\n"), "The start of each result")}`;
}

function announceNow(event: HookEvent, context: HookContext): Effect<"inject"> | undefined {
  const tasks = ended(event, context);
  return tasks.length > 0 ? { type: "inject", priority: "high", text: announce(tasks, context) } : undefined;
}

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
      const tasks = ended(event, context);
      for (const { callId } of tasks) reportProgress(context, ["task", callId]);
      if (tasks.length === 0 || whySilent(event, context)) return undefined;
      return { type: "continue", prompt: announce(tasks, context) };
    },
  },
};

function silenceReport(event: HookEvent, context: HookContext): string | undefined {
  const now = Date.now();
  const silent = backgroundTasksOf(event, context).filter(
    ({ status, activeAt = now, reportedAt = 0 }) =>
      status === "running" &&
      now - activeAt >= context.config.babysitting.timeout_ms &&
      now - reportedAt >= REPORT_EVERY_MS,
  );
  if (silent.length === 0) return undefined;
  updateTasks(context.mainState, silent, { reportedAt: now });
  const lines = silent.map(
    (task) =>
      `- ${label(task)} has been silent for ${Math.round((now - (task.activeAt ?? now)) / 1000)} s, ${task.doing ?? "since it started"}.`,
  );
  return `A background task may be stuck:\n${lines.join("\n")}\nIt was not cancelled. Look at its output, then wait, or cancel it and delegate again.`;
}

function reportNow(event: HookEvent, context: HookContext): Effect<"inject"> | undefined {
  const text = silenceReport(event, context);
  return text ? { type: "inject", text } : undefined;
}

export const unstableAgentBabysitter: Hook = {
  name: "unstable-agent-babysitter",
  tier: "continuation",
  summary:
    "Tells the parent of a background task that has been silent for `babysitting.timeout_ms`, on any model, at most every 5 minutes. It never cancels one.",
  needs: ["PostToolUse", "Stop:continue"],
  limits: ({ caveats }) => caveats.idleParent,
  on: {
    Message: reportNow,
    PostToolUse: reportNow,
    Stop(event, context) {
      const prompt = whySilent(event, context) ? undefined : silenceReport(event, context);
      return prompt ? { type: "continue", prompt } : undefined;
    },
  },
};
