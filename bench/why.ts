// Checks `cortex why PATH:LINE` against `git blame`. Two of every three commits of a repository are recorded as an
// agent's edits, and the third stands for a person's work, whose lines must stay unknown.
// Usage: npx tsx bench/why.ts REPOSITORY [COMMITS] [LINES]
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { actionSources } from "../src/memory/actions.js";
import { storeSources } from "../src/memory/sources.js";
import { editAction } from "../src/pipeline/actions/edit.js";
import { why } from "../src/recall/why/why.js";
import { openCortex } from "../src/runtime/cortex.js";

const [repository = ".", commitCount = "150", lineCount = "300"] = process.argv.slice(2);
const root = realpathSync(repository);
const git = (...args: string[]): string =>
  execFileSync("git", args, { cwd: root, encoding: "utf8", maxBuffer: 1 << 28 });
const home = mkdtempSync(join(tmpdir(), "cortex-bench-"));
const cortex = await openCortex({ HOME: home, CORTEX_HOME: join(home, "cortex") });

const side = (hunk: string, sign: string): string =>
  hunk
    .split("\n")
    .flatMap((line) => (line.startsWith(sign) ? line.slice(1) : []))
    .join("\n");

/** One edit for each file of a commit. Renames are left to git, as when a person makes them. */
function editsOf(commit: string) {
  return git("show", "--format=", "-U0", "-M", commit)
    .split(/^diff --git /m)
    .flatMap((patch) => {
      const path = /^\+\+\+ b\/(.*)/m.exec(patch)?.[1] ?? /^--- a\/(.*)/m.exec(patch)?.[1];
      const edits = patch
        .split(/^@@.*\n/m)
        .slice(1)
        .map((hunk) => ({ before: side(hunk, "-"), after: side(hunk, "+") }));
      const op = patch.includes("\nnew file mode") ? "write" : "modify";
      return path ? editAction({ path: join(root, path), op, edits }, root) : [];
    });
}

const recorded = new Set<string>();
const commits = git("log", "--reverse", "--no-merges", `-${commitCount}`, "--format=%H %ct").trim().split("\n");
for (const [index, entry] of commits.entries()) {
  const [commit = "", seconds] = entry.split(" ");
  if (index % 3 === 2) continue;
  recorded.add(commit);
  const occurred_at = new Date(Number(seconds) * 1000).toISOString();
  const rows = actionSources(commit, { key: commit, actions: editsOf(commit) });
  await cortex.ledger.write("bench", (write) =>
    storeSources(
      write,
      rows.map((row) => ({ ...row, uuid: randomUUID(), occurred_at })),
    ),
  );
}

const tally = { agent: { right: 0, unknown: 0, other: 0 }, person: { unknown: 0, claimed: 0 } };
const files = git("ls-files", "*.ts", "*.js", "*.py", "*.go", "*.rs").trim().split("\n");
const step = Math.max(1, Math.floor((files.length * 3) / Number(lineCount)));
for (const path of files.filter((_, index) => index % step === 0)) {
  const blamed = [
    ...git("blame", "-w", "-M", "-C", "-l", "-s", "--root", "--", path).matchAll(/^(\w+) .*?(\d+)\) (.*\w.*)$/gm),
  ];
  for (const share of [0.25, 0.5, 0.75]) {
    const [, commit = "", line, text] = blamed[Math.floor(blamed.length * share)] ?? [];
    if (!line) continue;
    const answer = (await why(cortex.ledger, "bench", { place: `${path}:${line}`, root })).sessions[0]?.session_id;
    if (recorded.has(commit)) tally.agent[answer === commit ? "right" : answer ? "other" : "unknown"]++;
    else tally.person[answer ? "claimed" : "unknown"]++;
    if (answer && answer !== commit)
      console.error(`${path}:${line} blame ${commit.slice(0, 7)}, why ${answer.slice(0, 7)}: ${text?.trim()}`);
  }
}
console.log(tally);
await cortex.close();
rmSync(home, { recursive: true });
