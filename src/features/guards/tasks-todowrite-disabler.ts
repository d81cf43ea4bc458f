import type { Hook } from "../../pipeline/hook.js";

const WHOLE_LIST_TOOL = /^(todowrite|todoread|update_plan)$/i;

export const tasksTodowriteDisabler: Hook = {
  name: "tasks-todowrite-disabler",
  tier: "core",
  summary: "Refuses the whole-list todo tool and points to the task tools, so that work is tracked in one place.",
  stage: "guard",
  needs: ["PreToolUse:block"],
  optIn: { key: "task_system", enabled: (config) => config.task_system },
  limits: ({ traits }) => !traits.taskTools && "the host has no task tools: bring your own MCP server",
  guard: true,
  standsDown: ({ traits }) => traits.chat && "the host has no such todo tool",
  on: {
    PreToolUse({ call }, { host }) {
      if (!WHOLE_LIST_TOOL.test(call.name)) return;
      const tools = host.traits.taskTools || "the tools that create, update, list and get tasks";
      return { type: "block", reason: `${call.name} is off here (task_system). Track your work with ${tools}.` };
    },
  },
};
