// OpenCode's own `task` does the foreground work, with two more arguments that the delegation hook applies. Its
// background mode is experimental and has no queue, output or cancel, so these three tools stand beside it.
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { roleOf } from "../../features/agents/roles.js";
import { CortexError } from "../../system/errors.js";
import { type BackgroundTask, isUnfinished, MAX_UNFINISHED, TaskQueue } from "./delegation-queue.js";
import { type ContributedTool, defineTool, type Transcript } from "./extension.js";
import { parseModel } from "./protocol.js";
import { actionOf } from "./tools.js";

const MAX_WAIT_MS = 600_000;

export const TASK_SCHEMA = {
  type: "object",
  properties: {
    description: { type: "string", description: "The task in 3-5 words" },
    prompt: { type: "string", description: "All that the agent needs to know" },
    subagent_type: { type: "string", description: "The agent; required without category" },
    category: { type: "string", description: "Runs sisyphus-junior with a preset, such as quick, deep or writing" },
    load_skills: { type: "array", items: { type: "string" }, description: "Skills that the agent loads first" },
    task_id: { type: "string", description: "Continues that earlier task, with its context" },
  },
  required: ["description", "prompt"],
};

const start = defineTool({
  name: "background_task",
  description:
    "As task, but returns an id at once. You get one notice when all have ended or one fails, so do not poll.",
  input: z.object({
    description: z.string(),
    prompt: z.string(),
    subagent_type: z.string().optional(),
    category: z.string().optional(),
    load_skills: z.array(z.string()).optional(),
    task_id: z.string().optional(),
  }),
  action: (args, cwd) => actionOf("task", { ...args, background: true }, cwd),
  async run({ description, prompt, subagent_type: agent, task_id }, { session, project: { config }, sessions, ask }) {
    if (!agent) throw new CortexError("validation", "Invalid arguments: give subagent_type or category.");
    const queue = TaskQueue.of(session.id);
    if (queue.unfinished.some(({ id }) => id === task_id)) {
      throw new CortexError("conflict", `${task_id} has not ended. Wait for it, or cancel it first.`);
    }
    if (queue.unfinished.length >= MAX_UNFINISHED) {
      throw new CortexError("conflict", `${MAX_UNFINISHED} background tasks are unfinished. Wait for some of them.`);
    }
    await ask({
      permission: "task",
      patterns: [agent],
      always: ["*"],
      metadata: { description, subagent_type: agent },
    });

    const parent = session.subagent ?? session.id;
    // As OpenCode's `task` does for an agent that has no rule of its own for them.
    const withheld = roleOf(config, agent) ? [] : ["task", "todowrite"];
    const permission = withheld.map((name) => ({ permission: name, pattern: "*", action: "deny" as const }));
    const id =
      task_id || (await sessions.create({ parent, agent, title: `${description} (@${agent} subagent)`, permission }));
    const inherit = parseModel(session.model ?? "");
    const settings = { limit: config.delegation.max_concurrency, silenceMs: config.babysitting.timeout_ms };
    const { state } = queue.add(parent, { session: id, text: prompt, agent, inherit }, sessions, settings);
    // Requests are served in order, so after this one OpenCode counts the task and `opencode run` stays for it.
    await sessions.read(id);
    return { title: description, output: `Task ${id} is ${state}.`, metadata: { sessionId: id, background: true } };
  },
});

/** The queue is lost with the runtime, and the transcript is not. */
function report(id: string, task: BackgroundTask | undefined, { busy, messages }: Transcript): string {
  const replies = messages.slice(messages.findLastIndex(({ role }) => role === "user") + 1);
  const text = replies.findLast((reply) => reply.text !== "")?.text ?? "(no reply)";
  const error = task?.error ?? replies.at(-1)?.error;
  if (task?.state === "queued") return `Task ${id} is queued.`;
  if (task ? task.state === "running" : busy) {
    const tools = replies.flatMap((reply) => reply.tools);
    return `Task ${id} is running. Its latest tools: ${tools.slice(-5).join(", ") || "none"}. Its latest words:\n${text}`;
  }
  if (task?.state === "cancelled") return `Task ${id} was cancelled. Its last words:\n${text}`;
  if (error) return `Task ${id} failed: ${error}`;
  return messages.length > 0 ? `Task ${id} is completed:\n${text}` : `Task ${id} never started. Delegate it again.`;
}

const output = defineTool({
  name: "background_output",
  description: "A background task's state and result. block waits for its end, at most timeout ms.",
  input: z.object({
    task_id: z.string(),
    block: z.boolean().optional(),
    timeout: z.number().default(60_000),
  }),
  async run({ task_id, block, timeout }, { session, sessions, signal }) {
    const task = TaskQueue.of(session.id).find(task_id);
    if (block && task) {
      const waited = Math.min(Math.max(timeout, 0), MAX_WAIT_MS);
      await Promise.race([task.over, sleep(waited, undefined, { signal, ref: false })]);
    }
    return report(task_id, task, await sessions.read(task_id));
  },
});

const cancel = defineTool({
  name: "background_cancel",
  description: "Cancel one background task, or all.",
  input: z.object({ task_id: z.string().optional(), all: z.boolean().optional() }),
  async run({ task_id, all }, { session, sessions }) {
    if (!task_id && !all) throw new CortexError("validation", "Give task_id, or all: true.");
    const queue = TaskQueue.of(session.id);
    const known = task_id ? queue.find(task_id) : undefined;
    if (known && !isUnfinished(known)) return `Task ${task_id} has already ended.`;
    const ids = task_id ? [task_id] : queue.unfinished.map(({ id }) => id);
    await queue.cancel(ids, sessions);
    return ids.length > 0 ? `Cancelled ${ids.join(", ")}.` : "No background task is unfinished.";
  },
});

export const BACKGROUND_TOOLS: ContributedTool[] = [start, output, cancel];
