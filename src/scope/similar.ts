import { distance } from "fastest-levenshtein";

/** The scopes among `others` that `id` may have been meant as, nearest first. */
export function lookAlikes(id: string, others: readonly string[]): string[] {
  // Two edits would make every short id resemble every other.
  const tolerance = id.trim().length < 6 ? 1 : 2;
  return others
    .filter((other) => other !== id)
    .map((other) => ({ other, edits: editsBetween(id, other, tolerance) }))
    .filter(({ edits }) => edits <= tolerance)
    .sort((a, b) => a.edits - b.edits)
    .map(({ other }) => other);
}

/** Words and numbers, in lower case: `serviceB-2` is `service`, `b` and `2`. */
const partsOf = (id: string): string[] =>
  (id.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").match(/\p{L}+|\p{N}+/gu) ?? []).map((part) => part.toLowerCase());

/** Ids that differ only in a number or a short tag, such as `service-a` and `service-b`, are different on purpose. */
function areSiblings(first: string, second: string): boolean {
  const [a, b] = [partsOf(first), partsOf(second)];
  if (a.join("") === b.join("")) return false;
  // Nobody types an id that comes from a remote, so there `api` is no slip for `app`.
  const longestTag = first.startsWith("git:") && second.startsWith("git:") ? 3 : 2;
  const differing = [...a.filter((part) => !b.includes(part)), ...b.filter((part) => !a.includes(part))];
  return differing.every((part) => /^\d+$/.test(part) || (part.length <= longestTag && /^[a-z]+$/.test(part)));
}

function editsBetween(first: string, second: string, tolerance: number): number {
  const [a, b] = [first.trim().toLowerCase(), second.trim().toLowerCase()];
  // Older clients and other tools name a project by the last part of its remote.
  if (isRepositoryName(a, b) || isRepositoryName(b, a)) return tolerance;
  // An SSH alias, another port or a mirror changes only the host.
  if (a !== b && pathOf(a) !== undefined && pathOf(a) === pathOf(b)) return tolerance;
  const edits = Math.abs(a.length - b.length) > tolerance ? Number.POSITIVE_INFINITY : distance(a, b);
  return edits <= tolerance && areSiblings(first, second) ? Number.POSITIVE_INFINITY : edits;
}

const pathOf = (id: string): string | undefined => /^git:[^/]+\/(.+\/.+)/.exec(id)?.[1];

const isRepositoryName = (name: string, id: string): boolean => id.startsWith("git:") && id.endsWith(`/${name}`);
