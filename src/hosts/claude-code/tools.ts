// Claude Code's tools in neutral terms, and back. Their shapes are in the package's sdk-tools.d.ts.

import { resolve } from "node:path";
import type { InputPatch } from "../../pipeline/effects.js";
import type { FileChange, ToolAction, ToolCall } from "../../pipeline/events.js";
import type { ToolDialect } from "../hook-protocol/dispatch.js";
import type { Payload } from "../hook-protocol/payload.js";
import { agentName } from "../payloads/agent-name.js";
import { withPatch } from "../payloads/patched-input.js";
import {
  type Fields,
  fieldsOf,
  listOf,
  mcpOrOther,
  numberOf,
  questionsOf,
  statusOf,
  stringOf,
  todosOf,
} from "../payloads/tool-input.js";
import { appliedBy } from "./applied.js";
import { outputOf } from "./output.js";
import { AGENT_PREFIX } from "./profile.js";

function actionOf({ tool_name: name = "", tool_input, tool_response, cwd, mcp_server }: Payload): ToolAction {
  const args = fieldsOf(tool_input);
  const text = (field: string): string => stringOf(args[field]) ?? "";
  const path = (field: string): string => resolve(cwd, text(field));
  const change = (field: string, op: FileChange["op"], edits: FileChange["edits"]): ToolAction => ({
    kind: "change",
    changes: [{ path: path(field), op, edits, ...appliedBy(tool_response) }],
  });
  switch (name) {
    case "Bash":
    case "PowerShell":
      return { kind: "shell", command: text("command"), language: name === "Bash" ? "bash" : "powershell" };
    case "Read":
      return { kind: "read", path: path("file_path"), offset: numberOf(args.offset), limit: numberOf(args.limit) };
    case "Write":
      return change("file_path", "write", [{ before: "", after: text("content") }]);
    case "Edit":
      return change("file_path", "modify", [{ before: text("old_string"), after: text("new_string") }]);
    case "MultiEdit": {
      const edits = listOf(args.edits).map(({ old_string, new_string }) => ({
        before: stringOf(old_string) ?? "",
        after: stringOf(new_string) ?? "",
      }));
      return change("file_path", "modify", edits);
    }
    case "NotebookEdit":
      return change("notebook_path", "modify", [{ before: "", after: text("new_source") }]);
    case "Grep":
    case "Glob":
      return {
        kind: "search",
        tool: name === "Grep" ? "grep" : "glob",
        pattern: text("pattern"),
        path: text("path") ? path("path") : undefined,
      };
    case "WebFetch":
      return { kind: "fetch", url: text("url") };
    case "Agent":
      return {
        kind: "task",
        prompt: text("prompt"),
        agent: agentName(AGENT_PREFIX, stringOf(args.subagent_type)),
        description: stringOf(args.description),
        model: stringOf(args.model),
        background: typeof args.run_in_background === "boolean" ? args.run_in_background : undefined,
      };
    case "TodoWrite":
    case "TaskCreate":
    case "TaskUpdate":
      return { kind: "todo" };
    case "AskUserQuestion":
      return { kind: "question", questions: questionsOf(args.questions) };
  }
  const action = mcpOrOther(name);
  // A plugin's server is `plugin:PLUGIN:SERVER`.
  return action.kind === "mcp"
    ? { ...action, server: mcp_server?.name?.replace(/^plugin:[^:]+:/, "") ?? action.server }
    : action;
}

export const claudeCodeTools: ToolDialect = {
  // The end of a background task arrives as a prompt.
  hostPrompts: /^\s*<task-notification>/,
  actionOf,

  resultOf(call, { hook_event_name, tool_response, error = "" }) {
    if (hook_event_name === "PostToolUseFailure") {
      const exitCode = call.kind === "shell" ? /^Exit code (\d+)/.exec(error)?.[1] : undefined;
      return { output: error, failed: true, exitCode: exitCode ? Number(exitCode) : undefined };
    }
    const { text, images } = outputOf(call, tool_response);
    const response = fieldsOf(tool_response);
    const subagent = call.kind === "task" ? stringOf(response.agentId) : undefined;
    // A command that still runs has no status yet, and one such as `grep` may end with 1 and count as a success.
    const isOpen = response.backgroundTaskId || response.interrupted || response.returnCodeInterpretation;
    const exitCode = call.kind === "shell" && !isOpen ? 0 : undefined;
    return { output: text, images, subagent, exitCode, failed: call.kind === "todo" && response.success === false };
  },

  todosOf({ name, args }, { tool_response }) {
    if (name === "TodoWrite") return { todos: todosOf(args.todos, "content") };
    const created = name === "TaskCreate";
    const id = stringOf(created ? fieldsOf(fieldsOf(tool_response).task).id : args.taskId);
    const text = stringOf(args.subject);
    const status = created ? "pending" : statusOf(args.status);
    if (id === undefined) return undefined;
    return { item: { id, ...(text && { text }), ...(status && { status }) }, deleted: args.status === "deleted" };
  },
};

const PATH_FIELDS: Record<string, string> = { NotebookEdit: "notebook_path", Grep: "path", Glob: "path" };

/** The call's whole input, as Claude Code wants it, with a patch applied. */
export function patchedInput({ name, args }: ToolCall, patch: InputPatch): Fields {
  return withPatch(args, patch, {
    path: PATH_FIELDS[name] ?? "file_path",
    before: name === "Edit" ? "old_string" : undefined,
    after: name === "Write" ? "content" : name === "Edit" ? "new_string" : "new_source",
  });
}
