import { createHash } from "node:crypto";
import { z } from "zod";
import { type Code, depthsOf, hashOf, type Outline, wordsOf } from "./code.js";
import { skeletonOf, withoutOwnNames } from "./names.js";

const NEIGHBOURS = 3;
const MARKS = 12;
/** With fewer characters than this, the same text in another file is likely to be chance. */
const DISTINCTIVE_LENGTH = 24;
/** Stands for the line before the first and the line after the last. */
const EDGE = 0;

const hashes = z.array(z.uint32()).max(64);

/** A stored format: later releases may add optional fields, and must keep reading these. It holds no text. */
const anchorSchema = z.object({
  v: z.literal(1),
  /** The number of cited lines that are not blank, the first one's hash, and a digest of them all. */
  size: z.int().min(1),
  first: z.uint32(),
  digest: z.string(),
  /** Indentation has meaning in this language, so the digests cover how the lines nest. */
  nested: z.boolean(),
  distinctive: z.boolean(),
  /** The neighbouring lines, nearest first. */
  before: hashes,
  after: hashes,
  /** How often the file held these lines, and the most neighbours that another copy shared with the cited one. */
  copies: z.int().min(1),
  rival: z.int().min(0),
  /** Samples of the lines and words that were nowhere else in the file. */
  lines: hashes,
  words: hashes,
  /** For a single line, its first half, if no other line in the file began that way. */
  opening: z.object({ length: z.int().min(1), hash: z.uint32() }).optional(),
  /** The first line's skeleton and a digest without the code's own names, if that was unique in the file. */
  shape: z.object({ first: z.uint32(), digest: z.string() }).optional(),
});

export type Anchor = z.infer<typeof anchorSchema>;
type Span = Pick<Anchor, "size" | "nested">;

/** `undefined` for one that is damaged, or in a later release's format. */
export function parseAnchor(stored: string): Anchor | undefined {
  try {
    return anchorSchema.parse(JSON.parse(stored));
  } catch {
    return undefined;
  }
}

function digestAt(file: Outline, start: number, span: Span, content: string): string {
  const depths = span.nested ? depthsOf(file.indents.subarray(start, start + span.size)) : [];
  return createHash("sha256").update(`${content}\n${depths}`).digest("base64url").slice(0, 11);
}

const exactDigest = (file: Outline, start: number, span: Span): string =>
  digestAt(file, start, span, file.hashes.subarray(start, start + span.size).join());

function shapeDigest(file: Code, start: number, span: Span): string | undefined {
  const shape = withoutOwnNames(file.lines.slice(start, start + span.size));
  return shape && digestAt(file, start, span, shape);
}

/** Where `matches` holds, among the lines that hash to `first`. Gives up on a file that repeats one line without end. */
function startsOf(lines: Uint32Array, first: number, size: number, matches: (start: number) => boolean): number[] {
  const starts: number[] = [];
  let budget = 200_000;
  for (let at = lines.indexOf(first); at >= 0 && at + size <= lines.length; at = lines.indexOf(first, at + 1)) {
    if (matches(at)) starts.push(at);
    budget -= size + 10;
    if (budget < 0) break;
  }
  return starts;
}

/** Where the file has exactly the cited lines. */
export function copiesIn(file: Outline, anchor: Span & Pick<Anchor, "first" | "digest">): number[] {
  return startsOf(file.hashes, anchor.first, anchor.size, (at) => exactDigest(file, at, anchor) === anchor.digest);
}

function shapesIn(file: Code, span: Span, shape: NonNullable<Anchor["shape"]>): number[] {
  const skeletons = new Uint32Array(file.lines.map((line) => hashOf(skeletonOf(line))));
  return startsOf(skeletons, shape.first, span.size, (at) => shapeDigest(file, at, span) === shape.digest);
}

function neighboursAt(file: Outline, start: number, size: number): Pick<Anchor, "before" | "after"> {
  const before = [...file.hashes.subarray(Math.max(0, start - NEIGHBOURS), start)].reverse();
  const after = [...file.hashes.subarray(start + size, start + size + NEIGHBOURS)];
  return { before: [...before, EDGE].slice(0, NEIGHBOURS), after: [...after, EDGE].slice(0, NEIGHBOURS) };
}

function sharedNeighbours(file: Outline, start: number, anchor: Pick<Anchor, "size" | "before" | "after">): number {
  const { before, after } = neighboursAt(file, start, anchor.size);
  return (
    anchor.before.filter((hash) => before.includes(hash)).length +
    anchor.after.filter((hash) => after.includes(hash)).length
  );
}

/** Sorting by hash spreads the sample over the lines and hides their order. */
function sample(inside: Iterable<number>, outside: Iterable<number>): number[] {
  const common = new Set(outside);
  return [...new Set(inside)]
    .filter((hash) => !common.has(hash))
    .sort((a, b) => a - b)
    .slice(0, MARKS);
}

/** Only 16 bits, so that a hash does not single out the word that it came from. */
const shortHash = (text: string): number => hashOf(text) >>> 16;
const wordHashes = (lines: readonly string[]): number[] => Array.from(wordsOf(lines), shortHash);

function hasOpening(lines: readonly string[], opening: Anchor["opening"]): boolean {
  return opening !== undefined && lines.some((line) => shortHash(line.slice(0, opening.length)) === opening.hash);
}

/** The anchor of `size` lines of `file` from index `start`, as it is stored. */
export function makeAnchor(file: Code, start: number, size: number, nested: boolean): string {
  const span = { size, nested };
  const cited = file.lines.slice(start, start + size);
  const firstLine = cited[0] as string;
  const rest = file.lines.toSpliced(start, size);
  const exact = { ...span, first: file.hashes[start] as number, digest: exactDigest(file, start, span) };
  const neighbours = neighboursAt(file, start, size);
  const others = copiesIn(file, exact).filter((at) => at !== start);
  const digest = shapeDigest(file, start, span);
  const shape = digest ? { first: hashOf(skeletonOf(firstLine)), digest } : undefined;
  const half = firstLine.slice(0, Math.ceil(firstLine.length / 2));
  const opening = { length: half.length, hash: shortHash(half) };
  const anchor: Anchor = {
    v: 1,
    ...exact,
    distinctive: cited.join("").length >= DISTINCTIVE_LENGTH,
    ...neighbours,
    copies: others.length + 1,
    rival: Math.max(0, ...others.map((at) => sharedNeighbours(file, at, { size, ...neighbours }))),
    lines: sample(cited.map(hashOf), rest.map(hashOf)),
    words: sample(wordHashes(cited), wordHashes(rest)),
    opening: size === 1 && !hasOpening(rest, opening) ? opening : undefined,
    shape: shape && shapesIn(file, span, shape).length === 1 ? shape : undefined,
  };
  return JSON.stringify(anchor);
}

/** Whether the file that was cited still has the code, as it was or with its own names changed. */
export function isIntactIn(file: Code, anchor: Anchor): boolean {
  const copies = copiesIn(file, anchor);
  if (copies.length >= anchor.copies) return true;
  // A copy has gone, and only the neighbours can tell whether it was the cited one.
  if (copies.some((at) => sharedNeighbours(file, at, anchor) > anchor.rival)) return true;
  if (!anchor.shape) return false;
  return shapesIn(file, anchor, anchor.shape).some((at) => sharedNeighbours(file, at, anchor) > 0);
}

/** Whether another file has the code. Lines that could be anywhere must have brought their neighbours along. */
export function hasMovedTo(file: Outline, anchor: Anchor): boolean {
  const unmistakable = anchor.distinctive && anchor.copies === 1;
  const most = Math.floor((anchor.before.length + anchor.after.length) / 2) + 1;
  return copiesIn(file, anchor).some((at) => unmistakable || sharedNeighbours(file, at, anchor) >= most);
}

const countIn = (file: Outline, wanted: readonly number[]): number =>
  wanted.filter((hash) => file.hashes.includes(hash)).length;

/** Whether at least half of the code's own lines are in the file, or half of its only line. */
export function hasMostOf(file: Code, anchor: Anchor): boolean {
  if (hasOpening(file.lines, anchor.opening)) return true;
  return anchor.lines.length > 0 && countIn(file, anchor.lines) * 2 >= anchor.lines.length;
}

/** Whether another file looks like the one that was cited: it has most of the code's lines and their neighbours. */
export function resembles(file: Outline, anchor: Anchor): boolean {
  const wanted = [...new Set([...anchor.lines, ...anchor.before, ...anchor.after])].filter((hash) => hash !== EDGE);
  return countIn(file, wanted) >= Math.max(2, wanted.length * 0.6);
}

/** Whether other lines, not many more, now stand between the code's neighbours. */
function isReplacedIn(file: Outline, anchor: Anchor): boolean {
  if (anchor.before[0] === EDGE && anchor.after[0] === EDGE) return false;
  const lines = [EDGE, ...file.hashes, EDGE];
  const runs = (at: number, step: number, run: number[]): boolean =>
    run.slice(0, 2).every((hash, index) => lines[at + index * step] === hash);
  return lines.some((_, at) => {
    if (!runs(at, -1, anchor.before)) return false;
    for (let gap = 0; gap <= anchor.size * 2 + 2 && at + gap < lines.length; gap++) {
      if (runs(at + 1 + gap, 1, anchor.after)) return gap > 0;
    }
    return false;
  });
}

/** For code that is not intact: whether it was edited in this file rather than taken out. */
export function isEditedIn(file: Code, anchor: Anchor): boolean {
  const words = new Set(wordHashes(file.lines));
  const kept = countIn(file, anchor.lines) + anchor.words.filter((hash) => words.has(hash)).length;
  const marks = anchor.lines.length + anchor.words.length;
  return (kept > 0 && kept * 2 >= marks) || hasMostOf(file, anchor) || isReplacedIn(file, anchor);
}

/** The lines that most likely stand in the place of edited code. Of two places that are as likely, the one by `near`. */
export function likeliestSpan({ hashes }: Outline, anchor: Anchor, near: number): { start: number; size: number } {
  const run = (at: number, step: number, wanted: readonly number[]): number =>
    [...wanted, -1].findIndex((hash, index) => (hashes[at + index * step] ?? EDGE) !== hash);
  const best = (count: number, score: (at: number) => number, usual: number): number =>
    Array.from({ length: count }, (_, at) => ({
      at,
      score: score(at) - Math.abs(at - usual) / (count + usual),
    })).reduce((a, b) => (b.score > a.score ? b : a)).at;
  const own = anchor.lines.map((hash) => hashes.indexOf(hash));
  const start = best(
    hashes.length,
    (at) =>
      run(at - 1, -1, anchor.before) +
      (hashes[at] === anchor.first ? 2 : 0) +
      own.filter((line) => line >= at && line < at + anchor.size * 2).length +
      run(at + anchor.size, 1, anchor.after) / 2,
    near,
  );
  const longest = Math.min(hashes.length - start, anchor.size * 2 + 10);
  return { start, size: 1 + best(longest, (more) => run(start + 1 + more, 1, anchor.after), anchor.size - 1) };
}
