// OpenCode's tools, by what they do. Where a tool or an argument has two names, the second is OpenCode 2's.
import { resolve } from "node:path";
import { z } from "zod";
import { hashlineAction } from "../../features/hashline/tool.js";
import type { InputPatch } from "../../pipeline/effects.js";
import type { FileChange, Question, Todo, ToolAction } from "../../pipeline/events.js";
import { parsePatch } from "../../pipeline/patch.js";

type Args = Record<string, unknown>;

// Hooks run before OpenCode checks the arguments, so these take whatever the model sent.
const text = (value: unknown): string => (typeof value === "string" ? value : "");
const maybe = (value: unknown): string | undefined => text(value) || undefined;
const count = (value: unknown): number | undefined => Number(value) || undefined;

const questionsSchema: z.ZodType<Question[]> = z
  .array(
    z.looseObject({
      question: z.string(),
      options: z.array(z.looseObject({ label: z.string(), description: z.string().optional() })).default([]),
    }),
  )
  .catch([]);

const todosSchema = z.array(
  z.object({
    id: z.string().optional(),
    content: z.string(),
    status: z.enum(["pending", "in_progress", "completed", "cancelled", "blocked"]).catch("pending"),
  }),
);

const change = (path: string, op: FileChange["op"], before: string, after: string): ToolAction => ({
  kind: "change",
  changes: [{ path, op, edits: [{ before, after }] }],
});

/** OpenCode joins a server's name and its tool's with `_`, after replacing what a tool name may not hold. */
function mcpAction(name: string, servers: readonly string[]): ToolAction {
  const prefix = (server: string): string => `${server.replace(/[^\w-]/g, "_")}_`;
  const [server] = servers.filter((known) => name.startsWith(prefix(known))).sort((a, b) => b.length - a.length);
  return server ? { kind: "mcp", server, tool: name.slice(prefix(server).length) } : { kind: "other" };
}

export function actionOf(name: string, args: Args, cwd: string, servers: readonly string[] = []): ToolAction {
  const path = resolve(cwd, text(args.filePath ?? args.path));
  const folder = (value: unknown): string | undefined => maybe(value) && resolve(cwd, text(value));
  switch (name) {
    case "read":
      return { kind: "read", path, offset: count(args.offset), limit: count(args.limit) };
    case "write":
      return change(path, "write", "", text(args.content));
    case "edit":
      return change(path, args.oldString === "" ? "write" : "modify", text(args.oldString), text(args.newString));
    case "apply_patch":
    case "patch":
      return { kind: "change", changes: parsePatch(text(args.patchText), cwd) };
    case "bash":
    case "shell":
      return { kind: "shell", command: text(args.command), cwd: folder(args.workdir) };
    case "grep":
    case "glob":
      return { kind: "search", tool: name, pattern: text(args.pattern), path: folder(args.path) };
    case "webfetch":
      return { kind: "fetch", url: text(args.url) };
    case "task":
    case "subagent":
      return {
        kind: "task",
        prompt: text(args.prompt),
        agent: maybe(args.subagent_type ?? args.agent),
        model: maybe(args.model),
        description: maybe(args.description),
        background: args.background === true,
      };
    case "todowrite":
      return { kind: "todo" };
    case "question":
      return { kind: "question", questions: questionsSchema.parse(args.questions) };
    default: {
      const action = mcpAction(name, servers);
      return (action.kind === "mcp" && hashlineAction(action.tool, args, cwd)) || action;
    }
  }
}

/** The arguments that a rewrite changes. */
export function argsOf(name: string, args: Args, { path, edit, args: own, ...rest }: InputPatch): Args {
  const questions = rest.questions?.map((question, index) => ({ ...(args.questions as Args[])[index], ...question }));
  return {
    ...rest,
    ...own,
    ...(name === "subagent" && own?.subagent_type !== undefined && { agent: own.subagent_type }),
    ...(questions && { questions }),
    ...(path !== undefined && { ["filePath" in args ? "filePath" : "path"]: path }),
    ...(edit && name === "write" && { content: edit.after }),
    ...(edit && "oldString" in args && { oldString: edit.before, newString: edit.after }),
  };
}

export function todosOf(args: Args): Todo[] | undefined {
  return todosSchema.safeParse(args.todos).data?.map(({ content, ...todo }) => ({ ...todo, text: content }));
}

const TASK_RESULT =
  /(<(?:task_result|subagent [^>]*)>\n?)([\s\S]*?)(\n?<\/(?:task_result|subagent)>\s*(?:<\/task>\s*)?)$/;

/** The sub-agent's own words in the output of `task`. */
export const taskResultOf = (output: string): string => TASK_RESULT.exec(output)?.[2] ?? output;

export const withTaskResult = (output: string, result: string): string =>
  TASK_RESULT.test(output) ? output.replace(TASK_RESULT, (_all, open, _old, close) => open + result + close) : result;
