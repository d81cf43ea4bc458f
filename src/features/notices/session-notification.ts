import { basename } from "node:path";
import type { HookEvent } from "../../pipeline/events.js";
import type { Hook } from "../../pipeline/hook.js";
import type { PipelineContext } from "../../pipeline/run.js";
import { openTodos } from "../../pipeline/session/tracker.js";
import { runProgram } from "../../system/run-program.js";
import { clipBytes } from "../../text/clip.js";
import { redact } from "../../text/redact.js";

const IDLE_MS = 1500;
/** Any of these shows that the session is not idle after all, or that its user has left. */
const ACTIVITY: readonly HookEvent["type"][] = ["Message", "PreToolUse", "Params", "Stop", "SessionEnd"];

/** Each takes the title and the text as its last two arguments, so neither is ever read as code. */
const NOTIFIERS: Partial<Record<NodeJS.Platform, string[]>> = {
  linux: ["notify-send", "--app-name=Cortex", "--"],
  darwin: [
    "osascript",
    "-e",
    "on run argv",
    "-e",
    "display notification (item 2 of argv) with title (item 1 of argv)",
    "-e",
    "end run",
  ],
};

const waiting = new Map<string, NodeJS.Timeout>();

async function announce(text: string, context: PipelineContext): Promise<void> {
  const { host } = context;
  const { command, force_enable } = context.config.notification;
  const notifier = command.length > 0 ? command : NOTIFIERS[process.platform];
  if (!notifier || (command.length === 0 && !force_enable && host.installed.notifier?.(context))) return;
  const argv = [...notifier, `Cortex: ${host.name} in ${basename(context.root)}`, clipBytes(redact(text), 200)];
  const { code, failure } = await runProgram(argv, { cwd: context.paths.userHome, env: context.env, timeoutMs: 5000 });
  // A machine without a desktop has no notifier, and that is no fault.
  if (code !== 0 && command.length > 0) throw new Error(`notification.command ${failure ?? `exited with ${code}`}`);
}

export const sessionNotification: Hook = {
  name: "session-notification",
  tier: "core",
  summary:
    "Shows a desktop notification when the agent asks for something, or has been idle for 1.5 s. It steps aside for another notifier.",
  stage: "record",
  needs: ["Stop"],
  standsDown: ({ traits }) => traits.chat && "the host answers in a chat, which notifies",
  on: {
    Attention({ message }, context) {
      announce(message, context).catch((error) => context.log.failure("notification", error));
    },
  },
  // Only now is it known whether the arbiter lets the turn end.
  conclude(effects, event, context) {
    const { id, subagent } = event.session;
    if (subagent || !ACTIVITY.includes(event.type)) return undefined;
    clearTimeout(waiting.get(id));
    waiting.delete(id);
    if (
      event.type === "Stop" &&
      !event.aborted &&
      !event.backgroundTasks &&
      effects.every(({ type }) => type !== "continue")
    ) {
      const open = openTodos(context.state).length;
      const text =
        open > 0 ? `The agent needs you: it stopped with ${open} of its todos open.` : "The agent has finished.";
      const idle = (): void => {
        waiting.delete(id);
        announce(text, context).catch((error) => context.log.failure("notification", error));
      };
      waiting.set(id, setTimeout(idle, IDLE_MS).unref());
    }
    return undefined;
  },
};
