// Rows cite a source by its `source_id`, which the caller chose, so two scopes or two replicas may use one id for
// different texts. When they meet, one source is renamed, and whatever cites it has to follow.

import { headsCitingSources, historiesIn, updateRevision } from "../store/revisions.js";
import { updateRow } from "../store/rows.js";
import type { Db } from "../store/store.js";
import type { RevisedKind } from "./kinds/kind.js";
import { REVISED_KINDS } from "./kinds/registry.js";
import { headColumns } from "./revisions.js";

export function sourcesCitedBy(kind: RevisedKind, state: object): string[] {
  const cited = new Set<string>();
  kind.references(state, (target, id) => {
    if (target === "source") cited.add(id);
    return id;
  });
  return [...cited];
}

/** `renamed` has the new ids by the old ones. */
export const withRenamedSources = (kind: RevisedKind, state: object, renamed: Map<string, string>): object =>
  kind.references(state, (target, id) => (target === "source" ? (renamed.get(id) ?? id) : id));

/** The `source_id`s that the scope's rows give as evidence now. */
export async function citedSourceIds(db: Db, scopeKey: number): Promise<Set<string>> {
  const cited = new Set<string>();
  for (const kind of REVISED_KINDS) {
    for (const head of await headsCitingSources(db, kind, scopeKey)) {
      for (const id of sourcesCitedBy(kind, kind.versionOf(head).state)) cited.add(id);
    }
  }
  return cited;
}

/**
 * Rewrites the scope's revisions in place, old ones too. That is no edit, and is not logged: each still cites the same
 * text, and every replica has its own names for the sources.
 */
export async function followRenamedSources(db: Db, scopeKey: number, renamed: Map<string, string>): Promise<void> {
  for (const kind of renamed.size > 0 ? REVISED_KINDS : []) {
    for await (const { heads, revisions } of historiesIn(db, kind, scopeKey)) {
      for (const revision of revisions) {
        const state = JSON.stringify(withRenamedSources(kind, JSON.parse(revision.state), renamed));
        if (state === revision.state) continue;
        await updateRevision(db, kind.table, revision.id, { state });
        const head = heads.find(({ revision_uuid }) => revision_uuid === revision.uuid);
        if (head) await updateRow(db, kind.table, head, headColumns(kind, { ...revision, state }));
      }
    }
  }
}
