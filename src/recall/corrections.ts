import { timeOf } from "./index/segment.js";
import { addSignal, byScore } from "./rank.js";
import type { Found } from "./retrieve.js";
import { eachToken } from "./text/terms.js";

const CORRECTS =
  /\b(?:correction|no longer|not anymore|scratch that|I was wrong|from now on|(?:switched|moved|changed|migrated|renamed)(?: \S+){0,4} (?:to|from)|instead of)\b|(?:^|[.!]\s)(?:actually|update|no)[,:]|更正|改为|改成|不再/i;
/** The share of words that two texts have in common when one restates the other. */
const RESTATES = 0.75;
const COMPARED_CHARACTERS = 1000;
/** Only the best items are compared with each other. */
const COMPARED = 8;

const vocabularies = new WeakMap<Found, Set<number>>();

function vocabularyOf(found: Found): Set<number> {
  const known = vocabularies.get(found);
  if (known) return known;
  const terms = new Set<number>();
  // Around the match: long items with the same start may differ just there.
  const start = Math.max(0, (found.reading?.focus ?? 0) - COMPARED_CHARACTERS / 2);
  eachToken(found.item.row.content.slice(start, start + COMPARED_CHARACTERS), ({ words }) => {
    for (const word of words) terms.add(word.term);
  });
  vocabularies.set(found, terms);
  return terms;
}

/** The share of the two items' distinct words that both have. */
export function overlap(a: Found, b: Found): number {
  const [first, second] = [vocabularyOf(a), vocabularyOf(b)];
  let shared = 0;
  for (const term of first) if (second.has(term)) shared++;
  return shared / (first.size + second.size - shared || 1);
}

const isLater = (a: Found, b: Found): boolean =>
  timeOf(a.item) === timeOf(b.item) ? a.doc > b.doc : timeOf(a.item) > timeOf(b.item);

function corrects(later: Found, earlier: Found): boolean {
  if (!later.reading || !earlier.reading) return false;
  const matchesAsWell = (later.signals.words ?? 0) >= 0.6 * (earlier.signals.words ?? 1);
  if (!matchesAsWell) return false;
  // Nearly every report of coding work says that something was "changed to" something, and so does many a request.
  const mayCorrect = !later.inWork || later.states;
  if (mayCorrect && CORRECTS.test(later.item.row.content.slice(0, 300))) return overlap(later, earlier) >= 0.2;
  const sameMatches = earlier.reading.strength.every((value, index) => value <= (later.reading?.strength[index] ?? 0));
  // A memory is not put behind a turn that merely repeats it.
  const demotesMemory = earlier.item.kind === "memory" && later.item.kind === "source";
  return sameMatches && !demotesMemory && overlap(later, earlier) >= RESTATES;
}

/**
 * Puts a correction just ahead of what it corrects: an item that says it is one, a later restatement, or the later of
 * two memories that are linked as contradicting each other.
 */
export function preferCorrections(found: Found[], links: readonly { from_row: number; to_row: number }[]): void {
  const isMemory = ({ item }: Found, row: number): boolean => item.kind === "memory" && item.row.id === row;
  const linked = (a: Found, b: Found): boolean =>
    links.some(
      ({ from_row: from, to_row: to }) =>
        (isMemory(a, from) && isMemory(b, to)) || (isMemory(a, to) && isMemory(b, from)),
    );
  const oldestFirst = found
    .filter((each, place) => place < COMPARED || (links.length > 0 && each.item.kind === "memory"))
    .sort((a, b) => (isLater(a, b) ? 1 : -1));
  oldestFirst.forEach((later, place) => {
    const corrected = oldestFirst
      .slice(0, place)
      .filter((earlier) => earlier.score >= later.score && (linked(later, earlier) || corrects(later, earlier)));
    if (corrected.length === 0) return;
    addSignal(later, "correction", Math.max(...corrected.map(({ score }) => score)) - later.score + 0.001);
    later.evidence = Math.max(later.evidence ?? 0, ...corrected.map(({ evidence }) => evidence ?? 0));
  });
  found.sort(byScore);
}
