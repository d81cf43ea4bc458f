// The comment checker's alarms on real open-source files, each treated as if an agent had just written all of it.
// Nobody narrated an edit there, so every alarm is counted as false. The baseline flags every plain comment.
// Usage: npx tsx bench/comment-checker.ts [--list] [FOLDER]
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { commentsIn } from "../src/features/comments/extract.js";
import { faultOf } from "../src/features/comments/judge.js";

const FILES_PER_PACKAGE = 10;
const MAX_BYTES = 200_000;
const { values, positionals } = parseArgs({ options: { list: { type: "boolean" } }, allowPositionals: true });
const [top = "node_modules"] = positionals;
const digest = (text: string): string => createHash("sha1").update(text).digest("hex");

const packages = readdirSync(top)
  .filter((name) => !name.startsWith(".") && statSync(join(top, name)).isDirectory())
  .flatMap((name) => (name.startsWith("@") ? readdirSync(join(top, name)).map((inner) => join(name, inner)) : name));

/** The same files on every run, and no more of a large package than of a small one. */
function sampleOf(name: string): string[] {
  return readdirSync(join(top, name), { recursive: true, encoding: "utf8" })
    .filter((file) => /(?<!\.d|\.min)\.([cm]?[jt]s|py|c|cpp|sh)$/.test(file) && !file.includes("node_modules"))
    .map((file) => ({ path: join(top, name, file), rank: digest(file) }))
    .sort((a, b) => a.rank.localeCompare(b.rank))
    .slice(0, FILES_PER_PACKAGE)
    .map(({ path }) => path)
    .filter((path) => statSync(path).isFile() && statSync(path).size <= MAX_BYTES);
}

const counts = { files: 0, lines: 0, comments: 0, "narrates the change": 0, "restates the code": 0 };
// Packages ship one source in several builds.
const seen = new Set<string>();
const samples = packages.map(sampleOf).filter((files) => files.length > 0);
for (const path of samples.flat()) {
  const text = readFileSync(path, "utf8");
  counts.files++;
  counts.lines += text.split("\n").length;
  for (const comment of commentsIn(path, text)) {
    if (seen.has(comment.text + comment.code)) continue;
    seen.add(comment.text + comment.code);
    counts.comments++;
    const fault = faultOf(comment);
    if (fault) counts[fault]++;
    if (fault && values.list)
      console.log(
        `${fault}: ${comment.text.slice(0, 100)}\n    ${comment.code.slice(0, 100)}  (${path}:${comment.line})`,
      );
  }
}

const share = (alarms: number): string => `${alarms} (${((100 * alarms) / counts.comments).toFixed(2)}%)`;
console.log(`${counts.files} files of ${samples.length} packages, ${counts.lines} lines`);
console.log(`baseline, every distinct comment that is not a doc comment: ${share(counts.comments)}`);
console.log(`narrates the change: ${share(counts["narrates the change"])}`);
console.log(`restates the code: ${share(counts["restates the code"])}`);
