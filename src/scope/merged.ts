// Whether a checkout contains the work of a branch.
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { attempt } from "../system/errors.js";
import { readUserFile } from "../system/files.js";
import type { Checkout } from "./checkout.js";
import { askGit, commitOfBranch, type GitPosition } from "./git.js";

/** These never end, so what counts is the commit of that moment and not where they stand now. */
export const TRUNK = /^(?:main|master|trunk|develop|dev|next|release[/-].*)$/;
/** A squash that met conflicts keeps most of the branch's changed lines, but not all. */
const SQUASHED_SHARE = 0.9;
const MAX_PATHS = 200;
const LIMITS = { timeout: 10_000, maxBuffer: 32 * 1024 * 1024 };
const PATCH = ["-U0", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--no-prefix"];
const COMMIT = /^[0-9a-f]{7,64}$/;

/** Where a branch stood when this checkout last left it. That outlasts the branch. */
function lastTipOf({ git }: Checkout, branch: string): string | undefined {
  const log = git && attempt(() => readUserFile(join(git.dir, "logs/HEAD")));
  const at = log?.lastIndexOf(`\tcheckout: moving from ${branch} to `) ?? -1;
  return log && at >= 0 ? log.slice(log.lastIndexOf("\n", at) + 1, at).split(" ")[0] : undefined;
}

/** Each added or removed line with its file, and each file that is new, gone or binary. */
function changesIn(patch: string): Set<string> {
  const changes = new Set<string>();
  let file = "";
  for (const line of patch.split("\n")) {
    if (line.startsWith("diff --git ")) file = line;
    else if (/^(?:[-+](?!-- |\+\+ )\s*\S|Binary files |(?:new|deleted) file )/.test(line))
      changes.add(`${file}\n${line}`);
  }
  return changes;
}

/** A squash, a rebase and a cherry-pick make other commits of the same changes, so the changes are compared. */
async function holds(root: string, head: string, tip: string): Promise<boolean | undefined> {
  const git = (...args: string[]) => askGit(root, ["--literal-pathspecs", ...args], LIMITS);
  const base = (await git("merge-base", head, tip))?.trim();
  if (!base) return undefined;
  if (base.startsWith(tip)) return true;
  if (base === head) return false;
  const [names, own] = await Promise.all([
    git("diff", "--name-only", "--no-renames", "-z", base, tip),
    git("diff", ...PATCH, base, tip),
  ]);
  if (names === undefined || own === undefined) return undefined;
  const paths = names.split("\0").filter(Boolean);
  const wanted = [...changesIn(own)];
  if (wanted.length === 0) return false;
  const limit = paths.length > MAX_PATHS ? [] : paths;
  const since = await git(
    "log",
    "-p",
    ...PATCH,
    "--format=",
    "--no-show-signature",
    `${base}..${head}`,
    "--",
    ...limit,
  );
  if (since === undefined) return undefined;
  const made = changesIn(since);
  return wanted.filter((change) => made.has(change)).length >= SQUASHED_SHARE * wanted.length;
}

// Two commits settle the answer for good, but git may have lacked one of them, or time.
const answers = new LRUCache<string, Promise<boolean | undefined>>({ max: 512, ttl: 10 * 60_000 });

/** Whether the checkout, now at `head`, has the work that was done at `then`. `undefined` when git cannot tell. */
export function containsWork(
  checkout: Checkout,
  head: GitPosition,
  then: GitPosition & { branch: string },
): Promise<boolean | undefined> {
  const { branch, commit } = then;
  if (branch === head.branch) return Promise.resolve(true);
  // A commit is recorded before the work on it, so on a topic branch the tip tells where that work went.
  const tip = TRUNK.test(branch) ? commit : (commitOfBranch(checkout, branch) ?? lastTipOf(checkout, branch) ?? commit);
  if (!tip || !head.commit || !COMMIT.test(tip) || !COMMIT.test(head.commit)) return Promise.resolve(undefined);
  const key = [checkout.repository, head.commit, tip].join();
  const answer = answers.get(key) ?? holds(checkout.root, head.commit, tip);
  answers.set(key, answer, { noUpdateTTL: true });
  return answer;
}
