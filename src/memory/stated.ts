// Memories in the user's own words. They are personal until the user shares them.
import { BLANK_STATE, type Memory, type MemoryState, type SavedMemory } from "../model/memory.js";
import { USER_SCOPE } from "../scope/id.js";
import { activeMemoriesWith } from "../store/memories.js";
import { latestShortPrompts, type SourceRow } from "../store/sources.js";
import { CortexError } from "../system/errors.js";
import { oneLine } from "../text/clip.js";
import { redact } from "../text/redact.js";
import type { Target } from "./ids.js";
import { EXPERIENCE_TOPIC, MEMORIES } from "./kinds/memory.js";
import type { Ledger, ScopeWrite } from "./ledger.js";
import { getMemory, updateMemory } from "./memories.js";
import { fingerprintOf, stateOf, toMemory } from "./memory.js";
import { put } from "./revisions.js";

const STATED_TAG = "stated";
const TITLE_BYTES = 120;
const MAX_EVIDENCE = 8;
const EARLIER_PROMPTS = { limit: 1000, maxChars: 1200 };

/** Whether this machine's user said it. One that was shared is not told apart from a teammate's, so it does not count. */
export const isStated = ({ personal, origin, tags }: Pick<MemoryState, "personal" | "origin" | "tags">): boolean =>
  personal && origin === "auto" && tags.includes(STATED_TAG);

interface Stated extends Pick<MemoryState, "content" | "type"> {
  /** The prompts that say it. Those of a memory in the user's own scope stay in their project's. */
  evidence: string[];
  title?: string;
  topic_key?: string;
  session_id?: string;
}

/** Saying it again adds the new prompt to the memory that is there, which also renews its date. */
export async function saveStated(write: ScopeWrite, { session_id, ...said }: Stated): Promise<SavedMemory> {
  const content = redact(said.content);
  const title = said.title ?? oneLine(content, TITLE_BYTES);
  const state: MemoryState = {
    ...BLANK_STATE,
    ...said,
    title,
    content,
    personal: true,
    origin: "auto",
    tags: [STATED_TAG],
  };
  const view = (row: Parameters<typeof toMemory>[2], status: SavedMemory["status"]): SavedMemory => ({
    ...toMemory(write.store, write.scope.scope_id, row),
    status,
  });
  for (const personal of [1, 0]) {
    const match = { column: "fingerprint", value: fingerprintOf(state), personal } as const;
    const [twin] = await activeMemoriesWith(write.db, write.scope.id, match, { superseded: false });
    if (!twin) continue;
    const before = stateOf(twin);
    if (!isStated(before)) return view(twin, "duplicate");
    const evidence = [...new Set([...before.evidence, ...said.evidence])].slice(-MAX_EVIDENCE);
    return view(await put(write, MEMORIES, twin, { state: { ...before, evidence }, reason: "update" }), "duplicate");
  }
  return view(await put(write, MEMORIES, { session_id }, { state }), "created");
}

/** Lets a personal memory sync with its scope. */
export async function shareMemory(ledger: Ledger, target: Target): Promise<Memory> {
  const { scope_id, topic_key, personal } = await getMemory(ledger, target);
  if (personal && topic_key.startsWith(EXPERIENCE_TOPIC))
    throw new CortexError(
      "validation",
      'this is an approved experience; share its candidate, which "cortex review list --status approved" shows',
    );
  if (scope_id === USER_SCOPE)
    throw new CortexError("validation", 'a global memory is never shared; save it in the project with "cortex save"');
  return updateMemory(ledger, target, { personal: false });
}

/** The latest prompts of the scope's other sessions that are short enough to have been typed. */
export function earlierPrompts(
  ledger: Ledger,
  scopeId: string,
  sessionId: string,
): Promise<Pick<SourceRow, "source_id" | "content">[]> {
  return ledger.read(scopeId, async (db, scope) =>
    scope ? latestShortPrompts(db, scope.id, { ...EARLIER_PROMPTS, outside: sessionId }) : [],
  );
}
