// A checkpoint points to its prompt and reply, and to the written handoff whose work it goes on with. Their texts are
// put in here, when it is read. So a purged prompt is gone from every checkpoint, and what the hooks gather for a
// written handoff stays on this machine until someone writes that handoff again.
import { type Handoff, type HandoffState, UNFINISHED } from "../model/handoff.js";
import { machineId } from "../store/machine.js";
import { checkpointsContinuing } from "../store/records.js";
import { rowsByUuid } from "../store/rows.js";
import { sourcesBySourceId } from "../store/sources.js";
import type { Db } from "../store/store.js";
import { clipBytes } from "../text/clip.js";
import type { Reading } from "./kinds/kind.js";

export const NO_OBJECTIVE = "(not recorded)";
const MAX_OBJECTIVE_BYTES = 2000;
const MAX_REPLY_BYTES = 4000;

async function sourceText(db: Db, scopeKey: number, sourceId?: string): Promise<string | undefined> {
  const [row] = sourceId ? await sourcesBySourceId(db, scopeKey, [sourceId]) : [];
  return row?.hidden_at ? undefined : row?.content;
}

/** A long reply says at its end what remains, so it loses its middle. */
function bothEnds(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const end = Buffer.from(text).subarray(-maxBytes / 2);
  return `${clipBytes(text, maxBytes / 2)} … ${end.toString().replace(/^\uFFFD+/, "")}`;
}

/** The state with the texts that it points to. */
export async function handoffNow<State extends HandoffState>(
  db: Db,
  scopeKey: number,
  state: State,
): Promise<State & { reply?: string }> {
  const [earlier] = state.continues ? await rowsByUuid(db, "records", [state.continues]) : [];
  const request = await sourceText(db, scopeKey, state.request_source);
  const objective: string =
    state.objective ||
    (request && clipBytes(request, MAX_OBJECTIVE_BYTES)) ||
    (earlier?.scope_key === scopeKey && !earlier.hidden_at && JSON.parse(earlier.state).objective) ||
    NO_OBJECTIVE;
  const reply = await sourceText(db, scopeKey, state.reply_source);
  return { ...state, objective, ...(reply && { reply: bothEnds(reply, MAX_REPLY_BYTES) }) };
}

/** A handoff as it stands: a written one shows how far the sessions that took it up have got since. */
export async function completeHandoff(
  db: Db,
  scopeKey: number,
  handoff: Handoff,
  { past, writer }: Reading,
): Promise<Handoff> {
  if (past) return handoffNow(db, scopeKey, handoff);
  const { automatic, status, uuid, updated_at } = handoff;
  const isOwn = automatic || handoff.owner === (writer?.writer_id ?? (await machineId(db)) ?? "");
  const view = { ...handoff, ...(!isOwn && { from_elsewhere: true }) };
  const [later] = !automatic && UNFINISHED.includes(status) ? await checkpointsContinuing(db, scopeKey, uuid) : [];
  if (!later || later.updated_at <= updated_at) return handoffNow(db, scopeKey, view);
  const { todos, tests, files, reply_source }: HandoffState = JSON.parse(later.state);
  // The session that wrote the handoff ends its turn too, but only one that came after it can have finished the work.
  const looks_finished = later.status === "closed" && later.created_at > updated_at;
  return handoffNow(db, scopeKey, { ...view, todos, tests, files, reply_source, looks_finished });
}
