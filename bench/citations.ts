// Replays a git history: cites random lines at one commit, checks them at later ones, and compares with `git blame`.
// Usage: npx tsx bench/citations.ts REPOSITORY [--citations 150] [--seed 1] [--verbose]
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import type { Citation } from "../src/model/citation.js";
import { checkCitations } from "../src/recall/citations/check.js";
import { citeCode } from "../src/recall/citations/cite.js";
import { hashOf, splitLines } from "../src/recall/citations/code.js";

const SOURCE = /\.([cm]?[jt]sx?|py|go|rs|rb|java|kt|c|h|cc|cpp|cs|php|swift|sh)$/;
const SIZES = [1, 3, 5, 10, 20, 40];
/** The history is cut into this many steps, and a citation is checked this many steps after it was made. */
const STEPS = 11;
const AGES = [1, 4];

interface Sample {
  citation: Citation;
  /** The cited lines that are not blank. */
  lines: { number: number; text: string }[];
}

/** For each line that is not blank, in each file: the `path:line` that it had at the older commit, if any. */
type Origins = (string | undefined)[][];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    citations: { type: "string", default: "150" },
    seed: { type: "string", default: "1" },
    verbose: { type: "boolean", default: false },
  },
});
if (!positionals[0]) throw new Error("usage: npx tsx bench/citations.ts REPOSITORY [--citations N] [--seed N]");

const root = mkdtempSync(join(tmpdir(), "cortex-bench-"));
const git = (...args: string[]): string =>
  execFileSync("git", ["-c", "core.quotePath=false", ...args], { cwd: root, encoding: "utf8", maxBuffer: 1 << 28 });
const linesOf = (path: string): string[] => splitLines(readFileSync(join(root, path), "utf8"));
const sources = (listing: string): string[] => listing.split("\n").filter((path) => SOURCE.test(path));

let drawn = 0;
const pick = <T>(items: readonly T[]): T =>
  items[Math.floor((Math.imul(hashOf(`${drawn++} ${values.seed}`), 0x9e3779b1) >>> 0) * 2 ** -32 * items.length)] as T;

function sampleCitations(paths: readonly string[]): Sample[] {
  const starts = paths.flatMap((path) => {
    const text = linesOf(path);
    // Nobody cites a lone bracket.
    return text.flatMap((line, index) => (/\w\w/.test(line) ? [{ path, text, from: index + 1 }] : []));
  });
  return Array.from({ length: starts.length > 0 ? Number(values.citations) : 0 }, () => {
    const { path, text, from } = pick(starts);
    const to = Math.min(text.length, from + pick(SIZES) - 1);
    const lines = text.slice(from - 1, to).map((line, index) => ({ number: from + index, text: line }));
    const [citation] = citeCode(root, [`${path}:${from}-${to}`]) as [Citation];
    return { citation, lines: lines.filter((line) => line.text.trim()) };
  });
}

/** Blames a commit that goes from `older` to `newer` in one step, so that a change that was undone is none. */
function blame(older: string, newer: string, paths: readonly string[]): Origins {
  const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"];
  const step = git(...identity, "commit-tree", "-p", older, "-m", "step", `${newer}^{tree}`).trim();
  return paths.map((path) => {
    const output = git("blame", "-w", "-M", "-C", "--line-porcelain", `${older}..${step}`, "--", path);
    return [...output.matchAll(/^(\w{40,}) (\d+) .*\n(?:.*\n)*?filename (.*)\n\t([^\n]*)/gm)]
      .filter(([, , , , text]) => text?.trim())
      .map(([, commit, line, file]) => (commit === older ? `${file}:${line}` : undefined));
  });
}

/** The truth: blame traces one unbroken run of today's lines to the cited ones. */
function isUnchanged({ citation, lines }: Sample, origins: Origins): boolean {
  const wanted = lines.map(({ number }) => `${citation.path}:${number}`);
  return origins.some((file) =>
    file.some((origin, at) => origin === wanted[0] && wanted.every((each, index) => file[at + index] === each)),
  );
}

function hasSameLines({ citation, lines }: Sample, present: ReadonlySet<string>): boolean {
  const text = present.has(citation.path) ? linesOf(citation.path) : [];
  return lines.every((line) => text[line.number - 1] === line.text);
}

const results: { unchanged: boolean; cortex: boolean; baseline: boolean }[] = [];
const times = { first: [] as number[], again: [] as number[] };

async function timedCheck(citation: Citation, into: number[]): Promise<string> {
  const start = performance.now();
  const freshness = await checkCitations(root, [citation]);
  into.push(performance.now() - start);
  return freshness;
}

async function replay(older: string, newer: string): Promise<void> {
  // Only files that change are cited, since any method is right about the others.
  const changed = (filter: string): string[] =>
    sources(git("diff", "--name-only", "--no-renames", `--diff-filter=${filter}`, older, newer));
  git("checkout", "--quiet", "--detach", older);
  const samples = sampleCitations(changed("MD"));
  git("checkout", "--quiet", "--detach", newer);
  const present = changed("MA");
  const origins = blame(older, newer, present);
  // Verdicts on a file that was written a moment ago are not cached.
  await sleep(100);
  for (const sample of samples) {
    const { citation, lines } = sample;
    const freshness = await timedCheck(citation, times.first);
    await timedCheck(citation, times.again);
    const unchanged = isUnchanged(sample, origins);
    results.push({ unchanged, cortex: freshness === "fresh", baseline: hasSameLines(sample, new Set(present)) });
    if (values.verbose && unchanged !== (freshness === "fresh")) {
      const where = `${citation.path}:${citation.from}-${citation.to}`;
      console.log(`${older.slice(0, 7)}..${newer.slice(0, 7)} ${where} ${freshness}: ${lines[0]?.text.trim()}`);
    }
  }
}

function report(): void {
  const rate = (method: "cortex" | "baseline", unchanged: boolean): string => {
    const cases = results.filter((result) => result.unchanged === unchanged);
    const wrong = cases.filter((result) => result[method] !== unchanged).length;
    return `${((100 * wrong) / cases.length).toFixed(2)}% (${wrong}/${cases.length})`;
  };
  console.table({
    Cortex: { "false stale": rate("cortex", true), "missed stale": rate("cortex", false) },
    "same lines": { "false stale": rate("baseline", true), "missed stale": rate("baseline", false) },
  });
  for (const [name, all] of Object.entries(times)) {
    all.sort((a, b) => a - b);
    const at = (share: number): string => (all[Math.floor((all.length - 1) * share)] ?? Number.NaN).toFixed(2);
    console.log(`${name} check: p50 ${at(0.5)} ms, p95 ${at(0.95)} ms, max ${at(1)} ms`);
  }
}

try {
  git("clone", "--quiet", "--shared", resolve(positionals[0]), ".");
  const history = git("rev-list", "--first-parent", "--reverse", "HEAD").trim().split("\n");
  if (history.length < 2) throw new Error("the repository needs at least two commits");
  const steps = Math.min(STEPS, history.length - 1);
  const commitAt = (step: number): string => history[Math.round((step * (history.length - 1)) / steps)] as string;
  for (const age of AGES) {
    for (let step = 0; step + age <= steps; step += age) await replay(commitAt(step), commitAt(step + age));
  }
  report();
} finally {
  rmSync(root, { recursive: true, force: true });
}
