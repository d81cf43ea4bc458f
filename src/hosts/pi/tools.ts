// pi's tools, by what they do.
import { homedir } from "node:os";
import type { InputPatch } from "../../pipeline/effects.js";
import type { ToolAction, ToolCall, ToolResult } from "../../pipeline/events.js";
import { fileToolAction, typedPath } from "../payloads/file-tools.js";
import { withPatch } from "../payloads/patched-input.js";
import { type Fields, mcpOrOther, stringOf } from "../payloads/tool-input.js";

function actionOf(name: string, args: Fields, cwd: string, home: string): ToolAction {
  const pathOf = (value: unknown): string => typedPath(value, cwd, home);
  switch (name) {
    case "bash":
    case "powershell":
      return { kind: "shell", command: stringOf(args.command) ?? "", language: name };
    case "grep":
    case "find": {
      const path = args.path ? pathOf(args.path) : undefined;
      return { kind: "search", tool: name === "grep" ? name : "glob", pattern: stringOf(args.pattern) ?? "", path };
    }
    default:
      return fileToolAction(name, args, pathOf) ?? mcpOrOther(name);
  }
}

export const callOf = (tool: Pick<ToolCall, "id" | "name" | "args">, cwd: string, home = homedir()): ToolCall => ({
  ...tool,
  ...actionOf(tool.name, tool.args, cwd, home),
});

/** A command that was stopped or timed out has failed without an exit code. */
export function resultOf(call: ToolCall, output: string, failed: boolean): ToolResult {
  if (call.kind !== "shell") return { call, output, failed };
  const code = failed ? /Command exited with code (\d+)$/m.exec(output)?.[1] : "0";
  return { call, output, failed, exitCode: code === undefined ? undefined : Number(code) };
}

export function patchedInput({ name, args }: ToolCall, { edit, ...patch }: InputPatch): Fields {
  const names = { path: "path", after: "content" };
  if (name !== "edit" || !edit) return withPatch(args, { ...patch, edit }, names);
  return { ...withPatch(args, patch, names), edits: [{ oldText: edit.before, newText: edit.after }] };
}
