import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { Citation } from "../../model/citation.js";
import type { Freshness } from "../types.js";
import { type Anchor, hasMostOf, hasMovedTo, isEditedIn, isIntactIn, parseAnchor, resembles } from "./anchor.js";
import { pathWithin, readCode, stateOf } from "./files.js";
import { destinationsOf, outlineOf, type Survey, surveyOf } from "./survey.js";

/** What one file says about a citation. */
interface Verdict {
  path: string;
  stamp: string | undefined;
  freshness: Freshness;
  /** No other file can change the answer. */
  final: boolean;
}

/** The last verdicts of the cited file, and of the file that the code was last found in. */
interface Trail {
  anchor: Anchor | undefined;
  cited?: Verdict;
  moved?: Verdict;
  /** When either was last seen to change, by `performance.now()`. */
  changedAt: number;
  /** The result of the last search of the project. It is reused until the project's files are listed again. */
  search?: { surveyedAt: number; done: Promise<void> };
}

/** How long a check waits for the search of a large project. The search goes on, for the next check. */
const PATIENCE_MS = 500;

const trails = new LRUCache<string, Trail>({ max: 5000 });

function trailOf(root: string, citation: Citation): Trail {
  const key = `${root}\0${citation.path}\0${citation.anchor}`;
  const trail = trails.get(key) ?? { anchor: parseAnchor(citation.anchor), changedAt: 0 };
  trails.set(key, trail);
  return trail;
}

function judge(root: string, path: string, anchor: Anchor, last?: Verdict): Verdict {
  const state = stateOf(root, path);
  const stamp = state ? state.stamp : "absent";
  if (last && stamp !== undefined && stamp === last.stamp) return last;
  const verdict = (freshness: Freshness, final = false): Verdict => ({ path, stamp, freshness, final });
  const file = state && readCode(root, path);
  if (!file) return verdict("missing");
  if (isIntactIn(file, anchor)) return verdict("fresh", true);
  // If most of the code is still in this file, it was edited here. An intact copy elsewhere does not make it fresh.
  return verdict(isEditedIn(file, anchor) ? "stale" : "missing", hasMostOf(file, anchor));
}

async function searchElsewhere(survey: Survey, anchor: Anchor, cited: Verdict): Promise<Verdict | undefined> {
  let edited: Verdict | undefined;
  for await (const { path, outline } of destinationsOf(survey, cited.path)) {
    if (hasMovedTo(outline, anchor) || (cited.freshness === "missing" && !edited && resembles(outline, anchor))) {
      const verdict = judge(survey.root, path, anchor);
      if (verdict.freshness === "fresh") return verdict;
      if (verdict.freshness === "stale") edited = verdict;
    }
  }
  return edited;
}

async function checkCitation(root: string, citation: Citation): Promise<Freshness> {
  // Citations arrive by sync and import too, so the path may be anything.
  if (pathWithin(root, citation.path) === undefined) return "missing";
  const trail = trailOf(root, citation);
  const { anchor } = trail;
  if (!anchor) return readCode(root, citation.path) ? "stale" : "missing";

  const cited = judge(root, citation.path, anchor, trail.cited);
  if (cited !== trail.cited) trail.changedAt = performance.now();
  trail.cited = cited;
  if (cited.final) return cited.freshness;

  const moved = trail.moved && judge(root, trail.moved.path, anchor, trail.moved);
  if (moved !== trail.moved) trail.changedAt = performance.now();
  trail.moved = moved;
  if (moved?.freshness === "fresh") return "fresh";

  // Lets the checks that began together look at their files first, so that one survey serves them all.
  await Promise.resolve();
  const survey = surveyOf(root, trail.changedAt);
  if (trail.search?.surveyedAt !== survey.startedAt) {
    const done = searchElsewhere(survey, anchor, cited).then((found) => {
      trail.moved = found;
    });
    trail.search = { surveyedAt: survey.startedAt, done };
  }
  const { done } = trail.search;
  await Promise.race([
    done,
    sleep(PATIENCE_MS, undefined, { ref: false }).then(() => (survey.large ? undefined : done)),
  ]);
  return trail.moved && trail.moved.freshness !== "missing" ? trail.moved.freshness : cited.freshness;
}

/** The worst state of the cited code in the working tree at `root`. Reads nothing outside it, and never rejects. */
export async function checkCitations(root: string, citations: readonly Citation[]): Promise<Freshness> {
  const states = await Promise.all(citations.map((citation) => checkCitation(root, citation)));
  return (["missing", "stale"] as const).find((state) => states.includes(state)) ?? "fresh";
}

/** The file that has the cited code now, edited or not. */
export async function whereCodeIs(root: string, citation: Citation): Promise<string | undefined> {
  if ((await checkCitation(root, citation)) === "missing") return undefined;
  const { cited, moved } = trailOf(root, citation);
  return !cited?.final && moved && moved.freshness !== "missing" ? moved.path : citation.path;
}

/** A test for whether the file at `path` is where cited code went. It searches nothing, and reads that file once. */
export function isDestination(root: string, path: string): (citation: Citation) => boolean {
  const outline = outlineOf(root, path, stateOf(root, path)?.stamp);
  const present = new Set(outline.hashes);
  return (citation) => {
    const { anchor } = trailOf(root, citation);
    if (!anchor || ![anchor.first, ...anchor.lines].some((hash) => present.has(hash))) return false;
    return hasMovedTo(outline, anchor) || resembles(outline, anchor);
  };
}
