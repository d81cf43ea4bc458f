import { type Memory, type MemoryState, memoryStateSchema, syncedMemoryStateSchema } from "../../model/memory.js";
import { changed } from "../../store/changes.js";
import { indexCitations } from "../../store/citations.js";
import { linksAt, supersededBy } from "../../store/links.js";
import { activeMemoriesWith, crowdedTopics, lastPersonalRevisions, type MemoryRow } from "../../store/memories.js";
import { idsOf, uuidsOf } from "../../store/rows.js";
import { erase } from "../erase.js";
import { ENDED } from "../heads.js";
import type { ScopeWrite } from "../ledger.js";
import { fingerprintOf, stateOf, toMemory } from "../memory.js";
import { makePersonal, purgeTeamCopies } from "../personal.js";
import { type Recallable, refsOf, reproject } from "../projection.js";
import type { RevisedKind } from "./kind.js";
import { LINKS } from "./link.js";

/** Followed by a candidate's UUID, the topic key of the memory that an approved experience is recalled through. */
export const EXPERIENCE_TOPIC = "experience/";
const EXPERIENCE_KEY = new RegExp(`^${EXPERIENCE_TOPIC}([0-9a-f-]{36})$`);

/** What someone chose to keep. */
export const MEMORIES: RevisedKind<MemoryState, MemoryRow, Memory> & { table: "memories" } = {
  name: "memory",
  table: "memories",
  local: { column: "personal", value: 1 },
  holdsText: true,
  state: { stored: memoryStateSchema.strict(), synced: syncedMemoryStateSchema },
  rank: ({ state }) => (state.personal ? ENDED + 1 : state.retired ? ENDED : 0),
  title: (row) => row.title,
  view: toMemory,
  versionOf: (row) => ({ state: stateOf(row) }),

  columns: ({ state: { retired, ...state } }, at) => ({
    ...state,
    personal: Number(state.personal),
    tags: JSON.stringify(state.tags),
    citations: JSON.stringify(state.citations),
    evidence: JSON.stringify(state.evidence),
    fingerprint: fingerprintOf(state),
    retired_at: retired ? at : null,
  }),

  references: (state, visit) => ({
    ...state,
    topic_key: state.topic_key.replace(EXPERIENCE_KEY, (_key, uuid) => EXPERIENCE_TOPIC + visit("candidate", uuid)),
    evidence: state.evidence.map((id) => visit("source", id)),
  }),

  // The memory of an approved experience carries a reviewer's word, so only a reviewer may make or reword it.
  needsReview({ state }, before) {
    if (!EXPERIENCE_KEY.test(state.topic_key)) return undefined;
    const same = (["topic_key", "title", "content"] as const).every((field) => state[field] === before?.state[field]);
    return same ? undefined : "the memory of an approved experience";
  },

  retiring: ({ state }) => (state.retired ? undefined : { state: { ...state, retired: true } }),
  isRetired: ({ state }) => state.retired,

  personalCopy({ state }, left) {
    // The text of an experience's first revision is its candidate's, which is still there.
    const isKept = left
      ? left.state.title === state.title && left.state.content === state.content
      : EXPERIENCE_KEY.test(state.topic_key);
    return isKept ? undefined : { state: { ...state, personal: true, retired: false, topic_key: "" } };
  },

  twins: {
    identity: (row) => row.topic_key,
    async find(db, scopeKey, topics) {
      const groups: MemoryRow[][] = [];
      for (const value of await crowdedTopics(db, scopeKey, topics)) {
        const match = { column: "topic_key", value, personal: 0 } as const;
        groups.push(await activeMemoriesWith(db, scopeKey, match, { superseded: false }));
      }
      return groups;
    },
    end: ({ state }) => ({ state: { ...state, retired: true } }),
  },

  editing: async (write, head, { state }) => (state.personal && !head.personal ? makePersonal(write, head) : head),

  async moved(write, moves) {
    const { db, scope, projection } = write;
    const added: Recallable[] = [];
    const stale: number[] = [];
    for (const { before, after } of moves) {
      await indexCitations(db, after, { isNew: !before });
      if (!before) {
        if (!after.retired_at) added.push({ kind: "memory", row: after });
        continue;
      }
      stale.push(after.id);
      // Retiring a correction lets recall see what it corrected, and restoring it hides that again.
      if (!before.retired_at !== !after.retired_at) stale.push(...(await supersededBy(db, after.id)));
      // Its links were kept back while it was personal.
      if (before.personal && !after.personal) await write.log(changed("link", "put", await linksAt(db, after.id)));
    }
    if (added.length > 0) await projection.add(db, scope.id, added);
    await reproject(write, stale);
  },

  async erasing(write, rows) {
    const { db, scope, projection } = write;
    // Each replica drops the links itself. If their tombstones spread, they would outlast a purge that is refused.
    const here: ScopeWrite = {
      ...write,
      log: (changes) => write.log(changes.map((each) => ({ ...each, reach: "local" }))),
    };
    for (const { id } of rows) await erase(here, LINKS, await linksAt(db, id));
    await projection.remove(db, scope.id, refsOf("memory", idsOf(rows)), { erase: true });
  },

  erased: (write, rows) => purgeTeamCopies(write, uuidsOf(rows), (copies) => erase(write, MEMORIES, copies)),

  // A memory that is shared after being personal brings none of its past with it.
  async withheld(db, rows) {
    const edited = rows.filter((row) => row.revision > 1 || row.rivals);
    const personalThrough = await lastPersonalRevisions(db, idsOf(edited));
    return (rowId, revision) => revision <= (personalThrough.get(rowId) ?? 0);
  },
};
