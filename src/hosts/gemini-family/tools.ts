// The tools of Gemini CLI and Qwen Code in neutral terms. Where their names differ, neither uses the other's.
import { resolve } from "node:path";
import type { Todo, ToolAction, ToolResult } from "../../pipeline/events.js";
import type { ToolDialect } from "../hook-protocol/dispatch.js";
import type { Payload } from "../hook-protocol/payload.js";
import { fieldsOf, listOf, mcpOrOther, numberOf, questionsOf, statusOf, stringOf } from "../payloads/tool-input.js";
import { textsOf } from "./text.js";

function actionOf({ tool_name: name = "", tool_input, cwd }: Payload): ToolAction {
  const args = fieldsOf(tool_input);
  const text = (field: string): string => stringOf(args[field]) ?? "";
  const named = text("dir_path") || text("directory") || text("path");
  const folder = named ? resolve(cwd, named) : undefined;
  const path = resolve(cwd, text("file_path") || text("notebook_path"));
  const change = (op: "write" | "modify", before: string, after: string): ToolAction => ({
    kind: "change",
    changes: [{ path, op, edits: [{ before, after }] }],
  });
  switch (name) {
    case "run_shell_command":
    case "monitor":
      return { kind: "shell", command: text("command"), cwd: folder };
    case "read_file": {
      // Gemini CLI names the first and last line; Qwen Code counts the lines to skip and to read.
      const [skipped, last] = [numberOf(args.offset), numberOf(args.end_line)];
      const offset = skipped ? skipped + 1 : numberOf(args.start_line);
      return { kind: "read", path, offset, limit: last ? last - (offset ?? 1) + 1 : numberOf(args.limit) };
    }
    case "write_file":
      return change("write", "", text("content"));
    case "replace":
    case "edit":
      // With nothing to replace, it creates the file.
      return change(text("old_string") ? "modify" : "write", text("old_string"), text("new_string"));
    case "notebook_edit":
      return change("modify", "", text("new_source"));
    case "grep_search":
    case "glob":
      return { kind: "search", tool: name === "glob" ? name : "grep", pattern: text("pattern"), path: folder };
    case "web_fetch":
      // Gemini CLI takes the address from a sentence.
      return { kind: "fetch", url: text("url") || (/https?:\/\/\S+/.exec(text("prompt"))?.[0] ?? "") };
    case "write_todos":
    case "todo_write":
      return { kind: "todo" };
    case "invoke_agent":
    case "agent":
      return {
        kind: "task",
        prompt: text("prompt"),
        agent: stringOf(args.agent_name ?? args.subagent_type),
        description: stringOf(args.description),
        background: typeof args.run_in_background === "boolean" ? args.run_in_background : undefined,
      };
    case "ask_user":
    case "ask_user_question":
      return { kind: "question", questions: questionsOf(args.questions) };
    default:
      return mcpOrOther(name);
  }
}

/** The lines that both hosts put after a command's output. Gemini CLI leaves out those that have nothing to say. */
const TRAILER =
  /(?:\nError: \(none\))?(?:\nExit Code: (\S+))?(?:\nSignal: (.+))?(?:\nBackground PIDs: .+)?(?:\nProcess Group PGID: .+)(?=\n|$)/g;
const OUTPUT = /^(?:Command: .*?\nDirectory: [^\n]*\n)?Output: /s;

function commandResult(report: string, failed: boolean, shown = ""): Omit<ToolResult, "call"> {
  const trailer = [...report.matchAll(TRAILER)].at(-1);
  // A command that was cancelled, or sent to the background, has no exit code.
  if (!trailer) return { output: report, failed };
  const [, code = "0", signal = "(none)"] = trailer;
  const output = report
    .slice(0, trailer.index)
    .replace(OUTPUT, "")
    .replace(/^\(empty\)$/, "");
  // After a success Gemini CLI names no exit code, so a last line of that form may be the command's own.
  if (!report.startsWith("Command: ") && shown === `${output}\nExit Code: ${code}`)
    return { output: shown, failed, exitCode: 0 };
  if (signal !== "(none)" || !/^\d+$/.test(code)) return { output, failed: true };
  return { output, failed: failed || code !== "0", exitCode: Number(code) };
}

const unwrapped = (text: string): string =>
  /^<untrusted_context>\n(.*)\n<\/untrusted_context>$/s.exec(text)?.[1] ?? text;

export const familyTools: ToolDialect = {
  actionOf,

  resultOf(call, { tool_response, error: thrown }) {
    const { llmContent, returnDisplay, error } = fieldsOf(tool_response);
    const failure = thrown ?? stringOf(fieldsOf(error).message);
    const output = failure ?? textsOf(llmContent).map(unwrapped).join("\n");
    const failed = failure !== undefined;
    return call.kind === "shell" ? commandResult(output, failed, stringOf(returnDisplay)) : { output, failed };
  },

  todosOf: ({ args }) => ({
    todos: listOf(args.todos).map(
      ({ content, description, status }): Todo => ({
        text: stringOf(content ?? description) ?? "",
        status: status === "cancelled" || status === "blocked" ? status : (statusOf(status) ?? "pending"),
      }),
    ),
  }),
};
