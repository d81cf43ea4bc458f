import { distance } from "fastest-levenshtein";

/** The scopes among `others` that `id` may have been meant as, nearest first. */
export function lookAlikes(id: string, others: readonly string[]): string[] {
  const wanted = id.trim().toLowerCase();
  // Two edits would make every short id resemble every other.
  const tolerance = wanted.length < 6 ? 1 : 2;
  return others
    .filter((other) => other !== id)
    .map((other) => ({ other, edits: editsBetween(wanted, other.trim().toLowerCase(), tolerance) }))
    .filter(({ edits }) => edits <= tolerance)
    .sort((a, b) => a.edits - b.edits)
    .map(({ other }) => other);
}

function editsBetween(a: string, b: string, tolerance: number): number {
  // Older clients and other tools name a project by the last part of its remote.
  if (isRepositoryName(a, b) || isRepositoryName(b, a)) return tolerance;
  // An SSH alias, another port or a mirror changes only the host.
  if (a !== b && pathOf(a) !== undefined && pathOf(a) === pathOf(b)) return tolerance;
  return Math.abs(a.length - b.length) > tolerance ? Number.POSITIVE_INFINITY : distance(a, b);
}

const pathOf = (id: string): string | undefined => /^git:[^/]+\/(.+\/.+)/.exec(id)?.[1];

const isRepositoryName = (name: string, id: string): boolean => id.startsWith("git:") && id.endsWith(`/${name}`);
