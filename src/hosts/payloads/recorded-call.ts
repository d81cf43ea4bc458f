// How an importer turns a tool call in its host's transcript into actions.

import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { LRUCache } from "lru-cache";
import { maskedSoFar } from "../../importers/transcripts/masked.js";
import type { Occasion, RecordedCall } from "../../importers/transcripts/turns.js";
import { actionsOf } from "../../pipeline/actions/actions.js";
import { secretsOfCall } from "../../pipeline/actions/call-secrets.js";
import type { ToolResult } from "../../pipeline/events.js";
import { findCheckout } from "../../scope/checkout.js";
import type { GitPosition } from "../../scope/git.js";
import { contains } from "../../system/real-path.js";
import { redactingNow } from "../../text/redact.js";

/** Hosts and their users keep worktrees in `.TOOL/worktrees/NAME` or `.worktrees/NAME`, below the repository. */
const NESTED_WORKTREE = /^.+?\/\.(?:[\w-]+\/)?worktrees\/[^/]+/;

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
  const masked = maskedSoFar(occasion.session_id, secretsOfCall(result.call, result.output));
  if (result.call.kind !== "shell" && result.call.kind !== "change") return [];
  const start = folderOf(occasion);
  const worktree = NESTED_WORKTREE.exec(cwd)?.[0];
  const entered = worktree && !contains(worktree, start) ? worktree : undefined;
  const root = checkoutRoots.memo(cwd).root ?? entered ?? checkoutRoots.memo(start).root ?? start;
  const made = redactingNow(masked, () => actionsOf(result, { cwd, root }));
  return made ? [{ ...occasion, ...made }] : [];
}

/** For a host that records the branch and commit only at a session's start: what they are after a call. */
export function positionAfter({ call, output }: ToolResult, { branch, commit }: GitPosition): GitPosition {
  if (
    call.kind !== "shell" ||
    !/\bgit\b.* (?:checkout|switch|commit|merge|pull|rebase|reset|revert|cherry-pick)\b/.test(call.command)
  ) {
    return { branch, commit };
  }
  const made = [...output.matchAll(/^\[(\S+) (?:\S+ )?([0-9a-f]{7,64})\] /gm)].at(-1);
  const switched = [...output.matchAll(/^Switched to (?:a new )?branch '(.+)'/gm)].at(-1);
  return { branch: switched?.[1] ?? branch, commit: made?.[2] };
}
