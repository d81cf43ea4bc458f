// Replicas that edit at once give a row several leaves: revisions that no other follows. Which leaf is the head
// depends on the set of revisions alone, never on a clock or on the order of their arrival, so all replicas agree.
import { isDeepStrictEqual } from "node:util";

export interface Node {
  uuid: string;
  revision: number;
  parent_uuid: string | null;
  settles: string | null;
}

/** A leaf of higher rank wins, however often the other was edited. Two leaves that `say` the same are no conflict. */
export type Weigh<Content> = (content: Content) => { rank: number; says: unknown };

/** From this rank on, a revision takes its row out of use. */
export const ENDED = 2;
/** A revision of this rank gives way to any rival, without a conflict. */
export const YIELDS = -1;

/** A head's columns about the other leaves: their UUIDs, and 1 if a person has to choose between them. */
export interface Rivalry {
  rivals: string | null;
  contested: number;
}

const listOf = (nodes: readonly { uuid: string }[]): string | null =>
  nodes.length > 0 ? JSON.stringify(nodes.map(({ uuid }) => uuid).sort()) : null;

export const rivalsOf = (head?: Pick<Rivalry, "rivals">): string[] => JSON.parse(head?.rivals ?? "[]");

function rivalry<Content>(head: Content, rivals: readonly (Content & Node)[], weigh: Weigh<Content>): Rivalry {
  const disputes = (rival: Content): boolean => {
    const [a, b] = [weigh(head), weigh(rival)];
    const lower = Math.min(a.rank, b.rank);
    return lower > YIELDS && lower < ENDED && !isDeepStrictEqual(a.says, b.says);
  };
  return { rivals: listOf(rivals), contested: Number(rivals.some(disputes)) };
}

/** A revision counts as followed only by one with a higher number, so even a forged cycle has a leaf. */
export function leavesOf<Each extends Node>(revisions: readonly Each[]): Each[] {
  const followedAt = new Map<string | null, number>();
  for (const { revision, parent_uuid, settles } of revisions) {
    for (const uuid of [parent_uuid, ...JSON.parse(settles ?? "[]")]) {
      followedAt.set(uuid, Math.max(revision, followedAt.get(uuid) ?? 0));
    }
  }
  return revisions.filter(({ uuid, revision }) => (followedAt.get(uuid) ?? 0) <= revision);
}

/** By rank, then by number, then by UUID. */
export function elect<Leaf extends Node>(leaves: readonly Leaf[], weigh: Weigh<Leaf>): Rivalry & { head: Leaf } {
  const [head, ...rivals] = leaves.toSorted(
    (a, b) => weigh(b).rank - weigh(a).rank || b.revision - a.revision || (a.uuid < b.uuid ? 1 : -1),
  ) as [Leaf, ...Leaf[]];
  return { head, ...rivalry(head, rivals, weigh) };
}

/**
 * Places a new revision on top of a head, so that `elect` would choose it. An ordinary edit leaves a conflict open:
 * it settles only the rivals that say nothing new, or that would outrank it.
 */
export function follow<Content>(
  head: (Content & { revision: number }) | undefined,
  rivals: readonly (Content & Node)[],
  next: Content,
  weigh: Weigh<Content>,
  settleAll: boolean,
): Rivalry & Pick<Node, "revision" | "settles"> {
  const staysOpen = (rival: Content): boolean => {
    const [theirs, ours] = [weigh(rival), weigh(next)];
    const known = [ours.says, head && weigh(head).says].some((says) => isDeepStrictEqual(says, theirs.says));
    return !settleAll && !known && ours.rank < ENDED && theirs.rank <= ours.rank;
  };
  const open = rivals.filter(staysOpen);
  return {
    revision: Math.max(head?.revision ?? 0, ...rivals.map(({ revision }) => revision)) + 1,
    settles: listOf(rivals.filter((rival) => !open.includes(rival))),
    ...rivalry(next, open, weigh),
  };
}
