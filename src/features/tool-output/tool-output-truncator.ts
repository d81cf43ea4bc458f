import { outputsFolder } from "../../config/paths.js";
import type { Config } from "../../config/schema.js";
import type { Session, ToolCall } from "../../pipeline/events.js";
import { type Hook, write } from "../../pipeline/hook.js";
import { contains } from "../../system/real-path.js";
import { newOutputPath, pruneOutputs, saveOutput } from "./saved-outputs.js";

const CHARS_PER_TOKEN = 4;
const MAX_FETCH_TOKENS = 10_000;
/** Even a full context gets the first and last lines, and the file's name. */
const MIN_TOKENS = 250;
const NOTE_CHARS = 150;
const BULKY_KINDS = new Set(["shell", "search", "fetch", "mcp"]);
const BULKY_NAMES = /^(lsp|ast_grep|interactive_bash|skill_mcp|websearch|codesearch)/i;

function budgetChars(call: ToolCall, { usage }: Session, { truncation }: Config): number {
  const left = usage?.limit && usage.tokens ? (usage.limit - usage.tokens) / 2 : Number.POSITIVE_INFINITY;
  const ceiling = Math.min(truncation.max_tokens, call.kind === "fetch" ? MAX_FETCH_TOKENS : Number.POSITIVE_INFINITY);
  return Math.max(Math.floor(Math.min(ceiling, left)), MIN_TOKENS) * CHARS_PER_TOKEN;
}

function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

/** Keeps a head and a tail of whole lines. If a long line would cost half of either, it is cut in the middle. */
function shortened(output: string, budget: number, path = ""): string {
  const half = Math.max(Math.floor((budget - NOTE_CHARS - path.length) / 2), 1);
  const lineEnd = output.lastIndexOf("\n", half - 1) + 1;
  const from = lineEnd > half / 2 ? lineEnd : half;
  const lineStart = output.indexOf("\n", output.length - half) + 1;
  const to = lineStart > 0 && output.length - lineStart > half / 2 ? lineStart : output.length - half;
  const span = `lines ${lineAt(output, from)}-${lineAt(output, to - 1)}, ${to - from} characters`;
  const way = path ? `The whole output is in ${path}; search it or read a range` : "Ask for less to see them";
  const note = `[Cortex left out ${span}. ${way}.]`;
  return `${output.slice(0, from).replace(/\n$/, "")}\n${note}\n${output.slice(to)}`.toWellFormed();
}

export const toolOutputTruncator: Hook = {
  name: "tool-output-truncator",
  tier: "core",
  summary:
    "Cuts a long result to its head and tail, within `truncation.max_tokens` and half of the context that is left, and names a file that holds all of it.",
  stage: "rewrite",
  needs: ["PostToolUse:replaceOutput"],
  limits: ({ caveats }) => caveats.longOutput,
  protects: "one large result can fill the context window",
  on: {
    SessionStart: (_event, { paths }) => write(() => pruneOutputs(outputsFolder(paths))),

    PostToolUse({ call, session, output, failed }, { host, config, paths, keeps, scopeId }) {
      const budget = budgetChars(call, session, config);
      if (output.length <= budget || (failed && !host.traits.replacesFailedOutput)) return;
      if (!config.truncation.all_tools && !BULKY_KINDS.has(call.kind) && !BULKY_NAMES.test(call.name)) return;
      if (call.kind === "read" && contains(outputsFolder(paths), call.path)) return;
      if (!(call.kind === "task" ? keeps.replies : keeps.work))
        return { type: "replaceOutput", output: shortened(output, budget) };
      const path = newOutputPath(paths, scopeId ?? "", session.id);
      const effect = { type: "replaceOutput", output: shortened(output, budget, path) } as const;
      // If the file cannot be written, the hook fails and the output stays whole.
      return [effect, write(() => saveOutput(path, output))];
    },
  },
};
