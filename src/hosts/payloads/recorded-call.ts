// How an importer turns a tool call in its host's transcript into actions.
import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { LRUCache } from "lru-cache";
import { worktreeIn } from "../../importers/transcripts/scope.js";
import type { Occasion, RecordedCall } from "../../importers/transcripts/turns.js";
import { actionsOf } from "../../pipeline/actions/actions.js";
import type { ToolResult } from "../../pipeline/events.js";
import { findCheckout } from "../../scope/checkout.js";

const checkoutRoots = new LRUCache<string, { root?: string }>({
  max: 1024,
  ttl: 30_000,
  memoMethod(folder) {
    const checkout = existsSync(folder) ? findCheckout(folder) : undefined;
    return { root: checkout?.git && checkout.root };
  },
});

/** Where a recorded call ran. It is never relative to where the import runs. */
export const folderOf = ({ where }: Pick<Occasion, "where">, cwd?: string): string =>
  cwd && isAbsolute(cwd) ? cwd : resolve("/", where.directory);

/**
 * The call's actions, or nothing. `result` is what the host's adapter would put in a `PostToolUse` event, and `cwd`
 * is from `folderOf`. For a project that is gone, paths are relative to the folder in which the session began.
 */
export function recordedCall(occasion: Occasion, result: ToolResult, cwd = folderOf(occasion)): RecordedCall[] {
  if (result.call.kind !== "shell" && result.call.kind !== "change") return [];
  const start = folderOf(occasion);
  const root = checkoutRoots.memo(cwd).root ?? worktreeIn(cwd)?.worktree ?? checkoutRoots.memo(start).root ?? start;
  const made = actionsOf(result, { cwd, root });
  return made ? [{ ...occasion, ...made }] : [];
}
