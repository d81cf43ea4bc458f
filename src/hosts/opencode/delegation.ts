// OpenCode's own `task` does the foreground work, with two more arguments that the delegation hook applies. Its
// background mode is experimental and has no queue, output or cancel, so these three tools stand beside it.

import { z } from "zod";
import { roleOf } from "../../features/agents/roles.js";
import { type Conversation, cancelTasks, startTask, taskReport } from "../../features/delegation/background-tasks.js";
import { BACKGROUND_TOOL } from "../../features/delegation/task-request.js";
import { CortexError } from "../../system/errors.js";
import { type ContributedTool, defineTool, type ToolContext } from "./extension.js";
import { parseModel } from "./model-name.js";
import { actionOf } from "./tools.js";

const conversationOf = ({ session, project, sessions, useMainState }: ToolContext): Conversation => ({
  id: session.id,
  config: project.config,
  sessions,
  useMainState,
});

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
  name: BACKGROUND_TOOL,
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
  async run({ description, prompt: text, subagent_type: agent, task_id: resumes }, context) {
    if (!agent) throw new CortexError("validation", "Invalid arguments: give subagent_type or category.");
    const { callId, session, project, sessions, ask } = context;
    const { subagent, status } = await startTask(conversationOf(context), {
      callId,
      parent: session.subagent,
      agent,
      description,
      resumes,
      async prepare() {
        const metadata = { description, subagent_type: agent };
        await ask({ permission: "task", patterns: [agent], always: ["*"], metadata });
        // OpenCode's own `task` withholds these tools from an agent that has no rule for them. Cortex's agents have one.
        const withheld = roleOf(project.config, agent) ? [] : ["task", "todowrite"];
        const permission = withheld.map((name) => ({ permission: name, pattern: "*", action: "deny" as const }));
        const title = `${description} (@${agent} subagent)`;
        return resumes || sessions.create({ parent: session.subagent ?? session.id, agent, title, permission });
      },
      prompt: (id) => sessions.prompt({ session: id, text, agent, inherit: parseModel(session.model ?? "") }),
    });
    // The plugin serves requests in order. Once it has answered this one it has the prompt, so `opencode run` stays.
    await sessions.read(subagent);
    const metadata = { sessionId: subagent, background: true };
    return { title: description, output: `Task ${subagent} is ${status}.`, metadata };
  },
});

const output = defineTool({
  name: "background_output",
  description: "A background task's state and result. block waits for its end, at most timeout ms.",
  input: z.object({
    task_id: z.string(),
    block: z.boolean().optional(),
    timeout: z.number().default(60_000),
  }),
  run: ({ task_id, block, timeout }, context) =>
    taskReport(conversationOf(context), task_id, block ? timeout : 0, context.signal),
});

const cancel = defineTool({
  name: "background_cancel",
  description: "Cancel one background task, or all.",
  input: z.object({ task_id: z.string().optional(), all: z.boolean().optional() }),
  async run({ task_id, all }, context) {
    if (!task_id && !all) throw new CortexError("validation", "Give task_id, or all: true.");
    const ids = await cancelTasks(conversationOf(context), task_id);
    if (ids.length > 0) return `Cancelled ${ids.join(", ")}.`;
    return task_id ? `Task ${task_id} has already ended.` : "No background task is unfinished.";
  },
});

export const BACKGROUND_TOOLS: ContributedTool[] = [start, output, cancel];
