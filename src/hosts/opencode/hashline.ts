import { dirname, join, relative, resolve, sep } from "node:path";
import { HASHLINE_DESCRIPTION, hashlineChanges, hashlineInput, planEdit } from "../../features/hashline/tool.js";
import { contains } from "../../system/real-path.js";
import { defineTool } from "./extension.js";

/** Asks for the same permissions, with the same patterns, as the tool that it replaces. */
export const editTool = defineTool({
  name: "edit",
  description: HASHLINE_DESCRIPTION,
  input: hashlineInput,
  action: (args, cwd) => ({ kind: "change", changes: hashlineChanges(args, cwd) }),
  async run(args, { session, worktree, ask, signal }) {
    // Outside a repository, OpenCode's worktree is the root of the file system.
    const project = worktree === sep ? [session.cwd] : [session.cwd, worktree];
    const paths = [args.filePath, args.rename].flatMap((path) => (path ? resolve(session.cwd, path) : []));
    // Before planning, whose refusals quote the file.
    for (const filepath of paths.filter((path) => !project.some((folder) => contains(folder, path)))) {
      const parentDir = dirname(filepath);
      const patterns = [join(parentDir, "*")];
      await ask({ permission: "external_directory", patterns, always: patterns, metadata: { filepath, parentDir } });
    }
    const { path, diff, additions, deletions, write } = planEdit(args, session.cwd);
    const patterns = paths.map((changed) => relative(worktree, changed));
    await ask({ permission: "edit", patterns, always: ["*"], metadata: { filepath: path, diff } });
    signal.throwIfAborted();
    const filediff = { file: path, patch: diff, additions, deletions };
    return { title: patterns[0], output: write(), metadata: { diff, filediff, diagnostics: {} } };
  },
});
