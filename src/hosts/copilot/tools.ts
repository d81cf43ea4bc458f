// Copilot's tools in neutral terms. Its transcripts have its own names for them, and its hooks have Claude Code's.

import { resolve } from "node:path";
import type { InputPatch } from "../../pipeline/effects.js";
import type { ToolAction, ToolCall, ToolResult } from "../../pipeline/events.js";
import { parsePatch } from "../../pipeline/patch.js";
import { agentName } from "../payloads/agent-name.js";
import { withPatch } from "../payloads/patched-input.js";
import { type Fields, fieldsOf, numberOf, stringOf } from "../payloads/tool-input.js";
import { AGENT_PREFIX } from "./profile.js";

/** One tool may view, create and edit, and a patch is called `Edit` too, so the arguments decide. */
function fileAction(input: unknown, cwd: string): ToolAction {
  const args = fieldsOf(input);
  const patch = stringOf(input) ?? stringOf(args.input) ?? stringOf(args.patch);
  if (patch !== undefined && args.path === undefined) return { kind: "change", changes: parsePatch(patch, cwd) };
  const path = resolve(cwd, stringOf(args.path) ?? "");
  if (args.command === "view") return readAction(args, path);
  const whole = stringOf(args.file_text);
  const edit = { before: stringOf(args.old_str) ?? "", after: whole ?? stringOf(args.new_str) ?? "" };
  return { kind: "change", changes: [{ path, op: whole === undefined ? "modify" : "write", edits: [edit] }] };
}

function readAction({ view_range }: Fields, path: string): ToolAction {
  const [offset, last = -1] = Array.isArray(view_range) ? view_range.map(numberOf) : [];
  return { kind: "read", path, offset, limit: offset && last >= offset ? last - offset + 1 : undefined };
}

/** An MCP tool is `SERVER-TOOL`, and either part may have dashes of its own. No built-in tool has one. */
function mcpAction(name: string, servers: () => string[]): ToolAction {
  if (!name.includes("-")) return { kind: "other" };
  const known = servers().filter((server) => name.startsWith(`${server}-`));
  const server = known.sort((a, b) => b.length - a.length)[0] ?? name.slice(0, name.lastIndexOf("-"));
  return { kind: "mcp", server, tool: name.slice(server.length + 1) };
}

export function actionOf(name: string, input: unknown, cwd: string, servers = (): string[] => []): ToolAction {
  const args = fieldsOf(input);
  const text = (field: string): string => stringOf(args[field]) ?? "";
  switch (name.toLowerCase()) {
    // A hook hears of either shell as `Bash`.
    case "bash":
      return { kind: "shell", command: text("command") };
    case "powershell":
      return { kind: "shell", command: text("command"), language: "powershell" };
    case "read":
    case "view":
      return readAction(args, resolve(cwd, text("path")));
    case "write":
    case "create":
    case "edit":
    case "apply_patch":
    case "str_replace_editor":
      return fileAction(input, cwd);
    case "grep":
    case "rg":
    case "glob": {
      const path = stringOf([args.paths ?? args.path].flat()[0]);
      const tool = name.toLowerCase() === "glob" ? "glob" : "grep";
      return { kind: "search", tool, pattern: text("pattern"), path: path && resolve(cwd, path) };
    }
    case "webfetch":
    case "web_fetch":
      return { kind: "fetch", url: text("url") };
    case "agent":
    case "task":
      return {
        kind: "task",
        prompt: text("prompt"),
        agent: agentName(AGENT_PREFIX, stringOf(args.agent_type)),
        description: stringOf(args.description),
        model: stringOf(args.model),
        background: args.mode === "background",
      };
    case "askuserquestion":
    case "ask_user": {
      const options = [args.choices].flat().flatMap((label) => (typeof label === "string" ? { label } : []));
      return { kind: "question", questions: [{ question: text("question") || text("message"), options }] };
    }
    default:
      return mcpAction(name, servers);
  }
}

const ENDED = /\n?<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>\s*$/;

/** Copilot reports a command as a success whatever its exit code, which it puts after the output. */
export function resultOf(call: ToolCall, text: string): Omit<ToolResult, "call"> {
  const ended = call.kind === "shell" ? ENDED.exec(text.slice(-200)) : null;
  if (!ended) return { output: text, failed: false };
  const exitCode = Number(ended[1]);
  return { output: text.slice(0, text.length - ended[0].length), failed: exitCode !== 0, exitCode };
}

interface Shells {
  get(shellId: string): Fields | undefined;
  set(shellId: string, args: Fields): unknown;
  delete(shellId: string): unknown;
}

/**
 * A slow command returns before its end, and the model reads on with `read_bash`. The read that sees the end stands for
 * the command. `running` is kept between the calls of a session.
 */
export function finishing(
  call: { name: string; input: unknown },
  text: string,
  running: Shells,
): { name: string; input: unknown } {
  const [args, tail] = [fieldsOf(call.input), text.slice(-400)];
  if (/^(bash|powershell)$/i.test(call.name) && !ENDED.test(tail)) {
    const shellId = /<command [^<>]*shellId: ([^\s>]+)/.exec(tail)?.[1];
    if (shellId) running.set(shellId, args);
  }
  const started = /^read_(bash|powershell)$/.test(call.name) && ENDED.test(tail) && running.get(String(args.shellId));
  if (!started) return call;
  running.delete(String(args.shellId));
  return { name: "bash", input: started };
}

export function patchedInput({ args }: ToolCall, patch: InputPatch): Fields {
  const edit = "file_text" in args ? { after: "file_text" } : { before: "old_str", after: "new_str" };
  return withPatch(args, { ...patch, questions: undefined }, { path: "path", ...edit });
}
