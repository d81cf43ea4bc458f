// The commands and patches of a rollout. Newer versions record an item for each, also for those that a script of the
// model ran. Older ones have only the model's call and the text that it got back.
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { FileChange, ToolAction, ToolCall, ToolResult } from "../../pipeline/events.js";
import { parsePatch } from "../../pipeline/patch.js";
import { attempt } from "../../system/errors.js";
import { shellWord } from "../../text/shell-word.js";
import { type Fields, fieldsOf, numberOf, stringOf, textOfBlocks } from "../payloads/tool-input.js";

const parsed = (text: unknown): Fields => fieldsOf(attempt(() => JSON.parse(stringOf(text) ?? "")));
const callOf = (id: unknown, action: ToolAction): ToolCall => ({ ...action, id: String(id), name: "", args: {} });

/** A command is a line, or the arguments of a program, which is mostly a shell with that line. */
function commandAction(command: unknown, folder: unknown, cwd: string): ToolAction {
  const named = stringOf(folder) ?? "";
  const where = resolve(cwd, attempt(() => fileURLToPath(named)) ?? named);
  if (!Array.isArray(command)) return { kind: "shell", command: stringOf(command) ?? "", cwd: where };
  const words = command.map(String);
  if (words[0] === "apply_patch") return { kind: "change", changes: parsePatch(words[1] ?? "", where) };
  const isLine = /^-(?:l?c|Command)$/.test(words.at(-2) ?? "") && /sh(?:ell)?(?:\.exe)?$/.test(words[0] ?? "");
  return { kind: "shell", command: isLine ? (words.at(-1) as string) : words.map(shellWord).join(" "), cwd: where };
}

function fileChange(path: string, change: Fields, cwd: string): FileChange {
  const { type, content, unified_diff, move_path } = change;
  const place = {
    path: resolve(cwd, path),
    movedTo: typeof move_path === "string" ? resolve(cwd, move_path) : undefined,
  };
  if (type === "add") return { ...place, op: "write", edits: [{ before: "", after: stringOf(content) ?? "" }] };
  if (type === "delete") return { ...place, op: "delete", edits: [] };
  // The hunks of a diff read like those of a patch.
  const hunks = (stringOf(unified_diff) ?? "").replace(/^--- .*\n\+\+\+ .*\n/, "");
  return { ...place, op: "modify", edits: parsePatch(`*** Update File: x\n${hunks}`, cwd)[0]?.edits ?? [] };
}

function resultOfItem(item: Fields, cwd: string): ToolResult | undefined {
  const id = item.call_id ?? item.id;
  if (item.type === "FileChange" || item.type === "patch_apply_end") {
    const changes = Object.entries(fieldsOf(item.changes)).map(([path, each]) => fileChange(path, fieldsOf(each), cwd));
    const failed = item.status !== "completed" && item.success !== true;
    return changes.length > 0 ? { call: callOf(id, { kind: "change", changes }), output: "", failed } : undefined;
  }
  // A command that the user ran with `!` is not the agent's, and no hook sees it.
  if ((item.type !== "CommandExecution" && item.type !== "exec_command_end") || item.source === "user_shell")
    return undefined;
  const exitCode = item.status === "declined" ? undefined : numberOf(item.exit_code);
  const call = callOf(id, commandAction(item.command, item.cwd, cwd));
  return { call, output: stringOf(item.aggregated_output) ?? "", failed: exitCode !== 0, exitCode };
}

function actionOfCall({ type, name, arguments: json, input, action }: Fields, cwd: string): ToolAction {
  if (type === "local_shell_call")
    return commandAction(fieldsOf(action).command, fieldsOf(action).working_directory, cwd);
  const args = parsed(json);
  if (name === "apply_patch") return { kind: "change", changes: parsePatch(stringOf(input ?? args.input) ?? "", cwd) };
  const isShell = /^(?:shell|shell_command|exec_command|container\.exec)$/.test(String(name));
  return isShell ? commandAction(args.cmd ?? args.command, args.workdir, cwd) : { kind: "other" };
}

/** The model gets JSON, or a head with the status and then the output. */
function readOutput(given: unknown): { output: string; exitCode?: number; process?: string } {
  const text = stringOf(given) ?? stringOf(fieldsOf(given).content) ?? textOfBlocks(given);
  const { output, metadata } = text.startsWith("{") ? parsed(text) : ({} as Fields);
  if (typeof output === "string") return { output, exitCode: numberOf(fieldsOf(metadata).exit_code) };
  const [, head = "", rest = text] = /^(.*?)^Output:\n?(.*)/ms.exec(text) ?? [];
  const code = /^(?:Exit code:|Process exited with code) (-?\d+)/m.exec(head)?.[1];
  const process = /^Process running with session ID (\d+)/m.exec(head)?.[1];
  return { output: rest, exitCode: code === undefined ? undefined : Number(code), process };
}

interface Started {
  call: ToolCall;
  output: string;
}

export class RolloutCalls {
  /** By the id of the call whose output is awaited, which for a long command is a later call that polls it. */
  private readonly open = new Map<unknown, Started>();
  private readonly running = new Map<string, Started>();
  private readonly finished = new Set<string>();

  /** The call that this line finishes, the first time that any line says so. */
  read(type: string, payload: Fields, cwd: string): ToolResult | undefined {
    const result =
      type === "event_msg"
        ? resultOfItem(payload.type === "item_completed" ? fieldsOf(payload.item) : payload, cwd)
        : type === "response_item" && this.follow(payload, cwd);
    if (!result || this.finished.has(result.call.id)) return undefined;
    this.finished.add(result.call.id);
    return result;
  }

  private follow(payload: Fields, cwd: string): ToolResult | undefined {
    const { type, call_id } = payload;
    if (/_call$/.test(String(type))) {
      const polled = payload.name === "write_stdin" && this.running.get(String(parsed(payload.arguments).session_id));
      this.open.set(call_id, polled || { call: callOf(call_id, actionOfCall(payload, cwd)), output: "" });
      this.finished.delete(String(call_id));
    }
    const started = /_call_output$/.test(String(type)) && this.open.get(call_id);
    if (!started) return undefined;
    this.open.delete(call_id);
    const { call } = started;
    const { output, exitCode, process } = readOutput(payload.output);
    started.output += output;
    if (process) return void this.running.set(process, started);
    const succeeded = exitCode === 0 || (call.kind === "change" && /^Success\. /m.test(output));
    return { call, output: started.output, failed: !succeeded, exitCode };
  }
}
