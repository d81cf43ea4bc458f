import type { Hook } from "../../pipeline/hook.js";

const DESCRIPTION = `Keep the todo list for work of several steps. Each call replaces the whole list.
- Make each todo small enough for one to three tool calls, and split any that is larger.
- Say where, how, why and what should result: "src/login.ts: reject expired tokens in verify(), so that old links fail with 401".
- Keep one todo in_progress, and mark it completed as soon as its result is checked.
- Mark a todo cancelled when it is no longer needed.`;

export const todoDescriptionOverride: Hook = {
  name: "todo-description-override",
  tier: "core",
  profile: "strict",
  summary:
    "Describes the todo tool so that it asks for small todos that name a place, a method, a reason and a result.",
  needs: ["ToolDefinition:replaceOutput"],
  on: {
    ToolDefinition: ({ kind }) => (kind === "todo" ? { type: "replaceOutput", output: DESCRIPTION } : undefined),
  },
};
