import { landingsAmong, pathsNamedIn } from "../../pipeline/call-places.js";
import type { Session, ToolCall } from "../../pipeline/events.js";
import type { HookContext } from "../../pipeline/hook.js";
import type { SimpleCommand } from "../../shell/parse.js";
import { attempt } from "../../system/errors.js";
import { realPath } from "../../system/real-path.js";
import { scriptOf, writtenBy } from "./call-reading.js";

export interface RulePlace {
  scopeId: string;
  /** What the rules' paths are relative to. */
  root: string;
  /** For another repository than the session's: the commands that land in it, which alone answer to its rules. */
  commands?: ReadonlySet<SimpleCommand>;
}

/** Whose rules a call answers to: the session's project's, and those of each repository that it lands in. */
export function rulePlaces(
  call: ToolCall,
  { cwd }: Session,
  { scopeId, root, project, projects, paths }: Pick<HookContext, "scopeId" | "root" | "project" | "projects" | "paths">,
): RulePlace[] {
  // A scope that cannot be resolved turns memory off, but not the folder's rules.
  const own = scopeId ?? projects.ofFolder(root).scope.scope_id;
  const reached = [
    { path: cwd },
    ...pathsNamedIn(scriptOf(call, cwd).commands, cwd, paths.userHome),
    ...writtenBy(call, cwd, root, paths.userHome).flatMap(({ path }) => [
      { path },
      { path: attempt(() => realPath(path)) ?? path },
    ]),
  ];
  const others = landingsAmong(reached).flatMap(({ checkout, commands }): RulePlace | [] => {
    if (checkout.root === root) return [];
    if (checkout.repository === project.checkout.repository) return { scopeId: own, root: checkout.root };
    return { scopeId: projects.ofFolder(checkout.root).scope.scope_id, root: checkout.root, commands };
  });
  return [{ scopeId: own, root }, ...others];
}
