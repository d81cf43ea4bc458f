// Traces and the activity log name what was given to a model by id and revision. Its text is looked up when they are
// read, so they hold no copy that a purge would have to find.
import { type Given, type GivenText, givenHandle } from "../model/activity.js";
import { memoryById } from "../store/memories.js";
import { type HeadRow, revisionsOf } from "../store/revisions.js";
import { rowOfKind } from "../store/rows.js";
import { sourceById } from "../store/sources.js";
import { oneLine } from "../text/clip.js";
import { handoffNow } from "./handoff-view.js";
import { HANDOFFS } from "./kinds/handoff.js";
import type { Db, Ledger } from "./ledger.js";

const MAX_TEXT_BYTES = 500;
const MAX_REVISIONS = 1000;

const headOf = (db: Db, { kind, id }: Given): Promise<HeadRow | undefined> =>
  kind === "memory" ? memoryById(db, id) : rowOfKind(db, HANDOFFS, id);

const historyOf = (db: Db, { kind }: Given, head: HeadRow) =>
  revisionsOf(db, kind === "memory" ? "memories" : "records", head.id, MAX_REVISIONS);

/** Adds the revision that each item had at `time`. */
export function withRevisions({ store }: Ledger, items: readonly Given[], time: string): Promise<Given[]> {
  return store.read(async (db) => {
    const found: Given[] = [];
    for (const item of items) {
      const head = item.kind === "source" ? undefined : await headOf(db, item);
      const versions = head && head.updated_at > time ? await historyOf(db, item, head) : [];
      const revision = (versions.find(({ created_at }) => created_at <= time) ?? head)?.revision;
      found.push({ ...item, revision });
    }
    return found;
  });
}

async function textOf(db: Db, item: Given): Promise<string | undefined> {
  if (item.kind === "source") return (await sourceById(db, item.id))?.content;
  const head = await headOf(db, item);
  if (!head) return undefined;
  // A checkpoint keeps only its latest revisions, and all of them have one objective.
  const history = await historyOf(db, item, head);
  const state = JSON.parse((history.find(({ revision }) => revision === item.revision) ?? history[0])?.state ?? "{}");
  if (item.kind !== "memory") return (await handoffNow(db, head.scope_key, state)).objective;
  return state.content?.startsWith(state.title.replace(/…$/, "")) ? state.content : `${state.title}: ${state.content}`;
}

/** The items, each with the start of what it said at that revision. */
export function withTexts({ store }: Ledger, items: readonly Given[]): Promise<GivenText[]> {
  return store.read(async (db) => {
    const found: GivenText[] = [];
    for (const item of items) {
      const text = await textOf(db, item);
      found.push({ ...item, text: text === undefined ? null : oneLine(text, MAX_TEXT_BYTES) });
    }
    return found;
  });
}

export function describeGiven(item: Given & Partial<GivenText>): string {
  const name = `${givenHandle(item)}${item.revision ? ` (revision ${item.revision})` : ""}`;
  return item.text === undefined ? name : `${name}: ${oneLine(item.text ?? "(erased)", 160)}`;
}
