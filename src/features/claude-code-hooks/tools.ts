// Another host's tool calls as Claude Code's, and a hook's changes to them on the way back.

import { isDeepStrictEqual } from "node:util";
import type { InputPatch } from "../../pipeline/effects.js";
import type { FileChange, ToolCall } from "../../pipeline/events.js";
import { parseShell } from "../../shell/parse.js";
import { slashedPath } from "../../system/real-path.js";
import { globMatcher, wildcardMatcher } from "../../text/glob.js";

export interface ClaudeTool {
  name: string;
  input: Record<string, unknown>;
}

const OTHER_NAMES: Record<string, string> = { websearch: "WebSearch", web_search: "WebSearch", skill: "Skill" };

function changeAsTool({ op, edits }: FileChange, file_path: string): ClaudeTool {
  const joined = (side: "before" | "after"): string => edits.map((edit) => edit[side]).join("\n");
  if (op === "write") return { name: "Write", input: { file_path, content: joined("after") } };
  return { name: "Edit", input: { file_path, old_string: joined("before"), new_string: joined("after") } };
}

/** A patch is one call for each file: beforehand every path that it touches, afterwards every one that it left. */
export function claudeTools(call: ToolCall, done: boolean): ClaudeTool[] {
  const one = (name: string, input: ClaudeTool["input"]): ClaudeTool[] => [{ name, input }];
  switch (call.kind) {
    case "change":
      return call.changes.flatMap((change) => {
        const { op, path, movedTo } = change;
        const paths = done ? (op === "delete" ? [] : [movedTo ?? path]) : [path, ...(movedTo ? [movedTo] : [])];
        return paths.map((touched) => changeAsTool(change, touched));
      });
    case "shell":
      return one("Bash", { command: call.command, description: call.args.description });
    case "read":
      return one("Read", { file_path: call.path, offset: call.offset, limit: call.limit });
    case "search":
      return one(call.tool === "grep" ? "Grep" : "Glob", { pattern: call.pattern, path: call.path });
    case "fetch":
      return one("WebFetch", { url: call.url });
    case "task":
      return one("Agent", {
        prompt: call.prompt,
        description: call.description,
        subagent_type: call.agent,
        model: call.model,
      });
    case "todo":
      return one("TodoWrite", call.args);
    case "question":
      return one("AskUserQuestion", { questions: call.questions });
    case "mcp":
      return one(`mcp__${call.server}__${call.tool}`, call.args);
    case "other":
      return one(OTHER_NAMES[call.name] ?? call.name, call.args);
  }
}

/** Claude Code's matchers still take the earlier name of `Agent`. */
export const namesOf = ({ name }: ClaudeTool): string[] => (name === "Agent" ? [name, "Task"] : [name]);

function commandMatches(pattern: string, command: string, cwd: string): boolean {
  // `git *` and `git:*` both mean `git` alone or with any arguments.
  const prefix = pattern.replace(/[ :]\*$/, "");
  const forms = (prefix === pattern ? [pattern] : [prefix, `${prefix} *`]).map(wildcardMatcher);
  const matches = (text: string): boolean => forms.some((form) => form(text));
  const { commands, problem } = parseShell(command, cwd);
  // What cannot be known in advance might match.
  if (problem || matches(command)) return true;
  return commands.some(({ program, argv }) => program === undefined || matches(argv.map(({ text }) => text).join(" ")));
}

/** Whether a hook's `if`, such as `Bash(git *)` or `Edit(*.ts)`, lets it run. A rule that is not understood does. */
export function ruleMatches(rule: string, tool: ClaudeTool, root: string): boolean {
  const [, name = "", pattern] = /^([^(]*)(?:\((.*)\))?$/s.exec(rule.trim()) ?? [];
  const names = tool.name === "Write" ? ["Write", "Edit"] : namesOf(tool);
  if (name.includes("*") || name === "") return true;
  if (!names.includes(name) && !tool.name.startsWith(`${name}__`)) return false;
  const { command, file_path } = tool.input;
  if (!pattern || pattern.startsWith("~")) return true;
  if (tool.name === "Bash") return commandMatches(pattern, String(command), root);
  if (typeof file_path !== "string") return true;
  if (pattern.startsWith("//")) return globMatcher(pattern.slice(1))(file_path);
  const glob = /^\.?\//.test(pattern) ? pattern.replace(/^\.?\//, "") : `**/${pattern}`;
  return globMatcher(glob)(slashedPath(root, file_path));
}

const NEUTRAL_NAMES: Record<string, "command" | "path" | "url" | "prompt" | "model"> = {
  command: "command",
  file_path: "path",
  path: "path",
  url: "url",
  prompt: "prompt",
  model: "model",
};

/** `updatedInput` as a patch of `call`: empty when it changes nothing, `undefined` when no patch can express it. */
export function patchFor(call: ToolCall, { input }: ClaudeTool, updated: ClaudeTool["input"]): InputPatch | undefined {
  const changed = Object.keys(updated).filter(
    (key) => key !== "description" && !isDeepStrictEqual(updated[key], input[key]),
  );
  if (changed.length === 0) return {};
  if (call.kind === "mcp" || call.kind === "other") return { args: updated };
  if (call.kind === "change" && (call.changes.length !== 1 || call.changes[0]?.edits.length !== 1)) return undefined;
  const patch: InputPatch = {};
  for (const key of changed) {
    const [value, neutral] = [updated[key], NEUTRAL_NAMES[key]];
    if (typeof value !== "string" || !(key in input)) return undefined;
    if (neutral) patch[neutral] = value;
    else if (call.kind === "change") {
      const { old_string = "", new_string, content } = { ...input, ...updated };
      patch.edit = { before: String(old_string), after: String(new_string ?? content) };
    } else return undefined;
  }
  return patch;
}
