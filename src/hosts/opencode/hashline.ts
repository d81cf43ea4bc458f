import { dirname, join, relative, resolve, sep } from "node:path";
import type { z } from "zod";
import {
  HASHLINE_DESCRIPTION,
  hashlineChanges,
  hashlineInput,
  type PlannedEdit,
  planEdit,
} from "../../features/hashline/tool.js";
import type { ToolAction } from "../../pipeline/events.js";
import { contains } from "../../system/real-path.js";
import { defineTool, type ToolContext, type ToolResult } from "./extension.js";

const action = (args: Record<string, unknown>, cwd: string): ToolAction | undefined =>
  "oldString" in args ? undefined : { kind: "change", changes: hashlineChanges(args, cwd) };

/**
 * The host's own edit tool makes the change wherever it can, since only that runs the formatter and the diagnostics.
 * A move or a deletion is made here, after asking for the same permissions with the same patterns.
 */
async function run(args: Omit<z.output<typeof hashlineInput>, "edits">, context: ToolContext): Promise<ToolResult> {
  const { session, worktree, ask, signal } = context;
  // Outside a repository, OpenCode's worktree is the root of the file system.
  const project = worktree === sep ? [session.cwd] : [session.cwd, worktree];
  const paths = [args.filePath, args.rename].flatMap((path) => (path ? resolve(session.cwd, path) : []));
  const askForOtherFolders = async (): Promise<void> => {
    for (const filepath of paths.filter((path) => !project.some((folder) => contains(folder, path)))) {
      const parentDir = dirname(filepath);
      const patterns = [join(parentDir, "*")];
      await ask({ permission: "external_directory", patterns, always: patterns, metadata: { filepath, parentDir } });
    }
  };
  let plan: PlannedEdit;
  try {
    plan = planEdit(args, session.cwd);
  } catch (error) {
    // A refusal may quote the file.
    await askForOtherFolders();
    throw error;
  }
  const { path, diff, additions, deletions } = plan;
  const patterns = paths.map((changed) => relative(worktree, changed));
  const metadata = { diff, filediff: { file: path, patch: diff, additions, deletions }, diagnostics: {} };
  const replacement = plan.asReplacement();
  if (replacement) {
    // The first line says only that it worked. Diagnostics follow it.
    const [, ...remarks] = (await context.edit({ path, ...replacement })).split("\n");
    return { title: patterns[0], output: [plan.report(), ...remarks].join("\n"), metadata };
  }
  await askForOtherFolders();
  await ask({ permission: "edit", patterns, always: ["*"], metadata: { filepath: path, diff } });
  signal.throwIfAborted();
  return { title: patterns[0], output: plan.write(), metadata };
}

export const HASHLINE_TOOLS = [
  defineTool({
    name: "edit",
    description: HASHLINE_DESCRIPTION,
    input: hashlineInput,
    described: hashlineInput.omit({ rename: true, delete: true }),
    action,
    run,
  }),
  defineTool({
    name: "move_file",
    description: "Move a file to `rename`, or delete it.",
    input: hashlineInput.omit({ edits: true }),
    action,
    run,
  }),
];
