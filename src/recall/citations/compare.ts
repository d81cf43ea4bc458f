// Cited code then and now, for a person to judge. A citation holds no text, so the old lines come from git.
import type { Citation } from "../../model/citation.js";
import type { CitedCode, Excerpt } from "../../model/curating.js";
import { askGit } from "../../scope/git.js";
import { attempt } from "../../system/errors.js";
import { redact } from "../../text/redact.js";
import { type Anchor, copiesIn, likeliestSpan, parseAnchor } from "./anchor.js";
import { whereCodeIs } from "./check.js";
import { type Code, parseCode, splitLines } from "./code.js";
import { MAX_FILE_BYTES, pathWithin, readProjectFile } from "./files.js";

/** How many of a file's versions are tried, the nearest in time to the memory first. */
const MAX_VERSIONS = 40;
const LIMITS = { timeout: 10_000, maxBuffer: MAX_FILE_BYTES };

function excerptOf(path: string, text: string, { numbers }: Code, start: number, size: number): Excerpt {
  const [from, to] = [numbers[start] as number, numbers[start + size - 1] as number];
  const lines = splitLines(text).slice(from - 1, to);
  return { path, from, to, text: redact(lines.join("\n")) };
}

/** The index of the first line that is not blank from line `number` on. */
function indexAt({ numbers }: Code, number: number): number {
  const index = numbers.findIndex((each) => each >= number);
  return index < 0 ? numbers.length : index;
}

async function asCited(root: string, { path, from }: Citation, anchor: Anchor, times: number[]) {
  const log = await askGit(root, ["--literal-pathspecs", "log", "--all", "--format=%H %ct", "--", path], LIMITS);
  const versions = splitLines(log ?? "").map((line) => {
    const [commit = "", seconds] = line.split(" ");
    return { commit, distance: Math.min(...times.map((time) => Math.abs(time - Number(seconds) * 1000))) };
  });
  for (const { commit } of versions.sort((a, b) => a.distance - b.distance).slice(0, MAX_VERSIONS)) {
    const text = (await askGit(root, ["cat-file", "blob", `${commit}:${path}`], LIMITS)) ?? "";
    const file = parseCode(text);
    const near = indexAt(file, from);
    const [start] = copiesIn(file, anchor).sort((a, b) => Math.abs(a - near) - Math.abs(b - near));
    if (start !== undefined) return { ...excerptOf(path, text, file, start, anchor.size), commit };
  }
  return undefined;
}

async function asItIs(root: string, citation: Citation, anchor: Anchor | undefined): Promise<Excerpt | undefined> {
  const path = await whereCodeIs(root, citation);
  const text = (path && attempt(() => readProjectFile(root, path).text)) ?? "";
  const file = parseCode(text);
  if (!path || file.lines.length === 0) return undefined;
  const near = Math.min(indexAt(file, citation.from), file.lines.length - 1);
  const { start, size } = anchor
    ? likeliestSpan(file, anchor, near)
    : { start: near, size: Math.max(1, indexAt(file, citation.to + 1) - near) };
  return excerptOf(path, text, file, start, size);
}

/** `times` are those at which the citation may have been made. */
export async function thenAndNow(root: string, citation: Citation, times: readonly string[]): Promise<CitedCode> {
  if (pathWithin(root, citation.path) === undefined) return {};
  const anchor = parseAnchor(citation.anchor);
  const cited = anchor && (await asCited(root, citation, anchor, times.map(Date.parse)));
  return { cited, now: await asItIs(root, citation, anchor) };
}
