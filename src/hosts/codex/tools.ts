// Codex's tools in neutral terms. In code mode, hooks see the same calls from inside the model's script.
import { resolve } from "node:path";
import type { ToolAction } from "../../pipeline/events.js";
import { parsePatch } from "../../pipeline/patch.js";
import type { ToolDialect } from "../hook-protocol/dispatch.js";
import type { Payload } from "../hook-protocol/payload.js";
import {
  fieldsOf,
  listOf,
  mcpOrOther,
  numberOf,
  questionsOf,
  stringOf,
  textOfBlocks,
  todosOf,
} from "../payloads/tool-input.js";
import { findInTranscript } from "../payloads/transcript-tail.js";

function actionOf({ tool_name: name = "", tool_input, cwd, session_cwd = cwd }: Payload): ToolAction {
  const args = fieldsOf(tool_input);
  const text = (field: string): string => stringOf(args[field]) ?? "";
  // A namespace is joined to its tool's name with no separator.
  switch (name.replace(/^(collaboration|multi_agent_v1)/, "")) {
    case "Bash":
      return { kind: "shell", command: text("command"), cwd: cwd === session_cwd ? undefined : cwd };
    case "apply_patch":
      return { kind: "change", changes: parsePatch(text("command"), cwd) };
    case "view_image":
      return { kind: "read", path: resolve(cwd, text("path")) };
    case "update_plan":
      return { kind: "todo" };
    case "spawn_agent":
    case "followup_task":
      return {
        kind: "task",
        prompt: text("message"),
        agent: stringOf(args.agent_type),
        description: stringOf(args.task_name),
        model: stringOf(args.model),
        background: true,
      };
    case "request_user_input":
    case "request_user_input_async":
      return { kind: "question", questions: questionsOf(args.questions) };
    default:
      return mcpOrOther(name);
  }
}

/** The payload has a command's output but not its exit code. */
function exitCodeOf(callId: string, transcript: string | undefined): number | undefined {
  return findInTranscript(transcript, { marker: `"id":${JSON.stringify(callId)}` }, (entry) =>
    numberOf(fieldsOf(fieldsOf(entry.payload).item).exit_code),
  );
}

export const codexTools: ToolDialect = {
  actionOf,

  resultOf(call, { tool_response: response, transcript_path }) {
    if (typeof response === "string") {
      if (call.kind === "change") return { output: response, failed: /^Exit code: [1-9]/.test(response) };
      const exitCode = call.kind === "shell" ? exitCodeOf(call.id, transcript_path) : undefined;
      return { output: response, failed: Boolean(exitCode), exitCode };
    }
    const { content, isError } = fieldsOf(response);
    if (!Array.isArray(content)) return { output: JSON.stringify(response) ?? "", failed: false };
    const images = listOf(content).flatMap(({ type, mimeType, data }) =>
      type === "image" ? { mime: stringOf(mimeType) ?? "", base64: stringOf(data) ?? "" } : [],
    );
    return { output: textOfBlocks(content), failed: isError === true, images: images.length > 0 ? images : undefined };
  },

  todosOf: ({ args }) => ({ todos: todosOf(args.plan, "step") }),
};
